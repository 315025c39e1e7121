"""Turns a row of measured runs into a topology, and runs it as the row's client ran the server.

A prediction reads no measured column, and not duration_s. The recipes' flags go to Orrery as a
launch line, so that it reads them with its own tables.
"""
import csv
import functools
import hashlib
import json
import math
import os
import random
import re
import shlex
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any

Row = dict[str, str]
Keys = dict[str, Any]

ROOT = Path(__file__).resolve().parents[2]
FIGURES = ("mean_tpot_ms", "mean_ttft_ms", "output_throughput")

MACHINES = {"A100": "a100-sxm-80gb", "H100": "h100-sxm", "H200": "h200-sxm",
            "RTX4090": "rtx-4090", "RTXPRO6000": "rtx-pro-6000"}
PROGRAMS = {"vllm": "vllm serve", "sglang": "sglang serve", "trtllm": "trtllm-serve",
            "atom": "python -m atom.entrypoints.openai_server"}
POLICIES = {"random": "random", "load": "least-outstanding", "nginx": "least-outstanding",
            "prefix-precise": "prefix-aware", "prefix-estimated": "prefix-aware"}
# From the support matrix in Dynamo's documentation: the engines in each of its releases.
DYNAMO = {
    "0.6": {"vllm": "0.11.0", "sglang": "0.5.3", "trtllm": "1.1.0rc5"},
    "0.7": {"vllm": "0.11.0", "sglang": "0.5.4", "trtllm": "1.2.0rc3"},
    "0.8": {"vllm": "0.12.0", "sglang": "0.5.6", "trtllm": "1.2.0rc6"},
    "0.9": {"vllm": "0.14.1", "sglang": "0.5.8", "trtllm": "1.3.0rc3"},
    "1.0": {"vllm": "0.16.0", "sglang": "0.5.9", "trtllm": "1.3.0rc5"},
    "1.1": {"vllm": "0.19.0", "sglang": "0.5.10", "trtllm": "1.3.0rc11"},
    "1.2": {"vllm": "0.20.1", "sglang": "0.5.11", "trtllm": "1.3.0rc14"},
    "1.3": {"vllm": "0.23.0", "sglang": "0.5.14", "trtllm": "1.3.0rc19"},
}
# For a row with neither a release nor a date: the middle of the year that the runs cover.
USUAL_MONTH = "2026-02"
# Longer than any stage takes to drain.
STAGE_GAP_S = 3600


class Refused(Exception):
    """Orrery cannot express or run the row."""


def read_table(path: Path) -> list[Row]:
    with path.open(newline="", encoding="utf-8-sig") as table:
        return list(csv.DictReader(table, restval=""))


def read_runs(data_folder: Path) -> list[Row]:
    return read_table(data_folder / "deployments/runs.csv")


def read_points(data_folder: Path) -> list[Row]:
    """The rows of serving/points.csv, with the columns of runs.csv that `topology` needs."""
    rows = read_table(data_folder / "serving/points.csv")
    for row in rows:
        row["block_size"] = "64" if "block size 64" in row["notes"] else ""
        # Where InferenceMAX does not state its count, Little's law shows the larger of its two.
        if row["source"] == "inferencemax" and not row["num_requests"]:
            row["num_requests"] = str(50 * int(row["concurrency"]))
    return rows


def count(row: Row, column: str, otherwise: int = 0) -> int:
    return round(float(row[column])) if row.get(column) else otherwise


@functools.cache
def recipes(data_folder: Path) -> dict[str, Row]:
    return {row["recipe_id"]: row for row in read_table(data_folder / "deployments/recipes.csv")}


def launch_line(engine: str, recipe: str) -> str:
    """A recipe is `flag=value ... | env NAME=value ...`, and its values are not quoted."""
    flags, _, variables = recipe.partition("| env ")
    words: list[str] = []
    for piece in flags.split():
        is_open = bool(words) and sum(map(words[-1].count, "{[")) > sum(map(words[-1].count, "}]"))
        if is_open or (words and not re.match(r"[a-z][\w.-]*(=|$)", piece)):
            words[-1] += " " + piece
        else:
            words.append("--" + piece)
    return shlex.join([*variables.split(), *PROGRAMS[engine].split(), *words])


@functools.cache
def release_months(engine: str) -> list[tuple[str, str]]:
    """Each month with a release of the engine, and that release, in order of time."""
    text = (ROOT / "configs/releases.yaml").read_text().split(f"\n{engine}:")[1].split("}")[0]
    return sorted(((month, version) for version, month in re.findall(r'"(.+?)": ([\d-]+)', text)),
                  key=lambda release: release[0])


def release(row: Row) -> Keys:
    """The engine's release and, for a build that is no release, its month."""
    tag, engine = row["engine_version"], row["engine"]
    bundle = re.match(r"dynamo-v?(\d+\.\d+)", tag)
    if bundle and engine in DYNAMO.get(bundle[1], {}):
        return {"engine_version": DYNAMO[bundle[1]][engine]}
    version = re.match(r"v?(\d+\.\d+(\.\d+)?(rc\d+)?)", tag)
    built = re.search(r"(?<!\d)(20\d\d)(\d\d)\d\d", tag + " " + row.get("image", ""))
    month = f"{built[1]}-{built[2]}" if built else row.get("date", "")[:7] or USUAL_MONTH
    if version and not built and "-git" not in tag:
        return {"engine_version": version[1]}
    releases = release_months(engine)
    # The month's first release is the likeliest to have been out on an unknown day of it.
    likeliest = [name for when, name in releases if when == month][:1]
    earlier = [name for when, name in releases if when < month] or [releases[0][1]]
    return {"engine_version": version[1] if version else (likeliest or earlier)[-1],
            "engine_month": month}


@functools.cache
def is_quantised(config: Path) -> bool:
    return ('"quantization_config"' in config.read_text()
            or config.with_suffix(".hf_quant_config.json").exists())


def longest_request(row: Row) -> int:
    if row["length_dist"] in ("sharegpt", "trace"):
        return 32768
    return sum(max(count(row, side + "_len"), count(row, side + "_max"))
               for side in ("input", "output"))


def layout(row: Row, prefix: str) -> Keys:
    tp, dp, ep = (count(row, prefix + column, 1) for column in ("tp", "dp", "ep"))
    return {"replicas": count(row, prefix + "replicas", 1), "tensor_parallel_size": tp,
            "pipeline_parallel_size": count(row, prefix + "pp", 1), "data_parallel_size": dp,
            "enable_expert_parallel": ep > 1,
            "expert_parallel_size": ep if 1 < ep < tp * dp else None}


def limits(row: Row, prefix: str) -> Keys:
    """What the columns say. They win over the recipe, whose values may be a script's variables."""
    def value(column: str) -> Any:
        return json.loads(row[column]) if row.get(column) else None

    ranks = count(row, prefix + "dp", 1) if row["engine"] == "sglang" else 1
    seqs = count(row, prefix + "max_num_seqs")
    budget = count(row, prefix + "max_num_batched_tokens")
    is_unstated = not budget and not row.get("recipe_id")
    if is_unstated and row["id"].startswith("aic") and row["engine"] != "sglang":
        # The budget that aiconfigurator's own generator gives a benchmark.
        budget = count(row, "input_len") + count(row, "concurrency") + 1500
    elif is_unstated and row["engine"] == "trtllm":
        # It does not chunk prompts, so the unstated budget held one beside the running requests.
        budget = max(8192, count(row, "input_len") + count(row, "concurrency", 2048))
    block = count(row, "block_size", 16)
    return {"max_num_seqs": max(1, seqs // ranks) if seqs else None,
            "max_num_batched_tokens": max(1, budget // ranks) if budget > 0 else None,
            "enable_chunked_prefill": False if budget < 0 else None,
            "gpu_memory_utilization": value(prefix + "gpu_memory_utilization"),
            "kv_cache_free_gpu_memory_fraction": value(prefix + "kv_free_fraction"),
            "async_scheduling": value(prefix + "async_scheduling"),
            "enable_prefix_caching": value("prefix_caching"),
            "stream_interval": None if prefix else value("stream_interval"),
            "block_size": block if row.get("block_size") or row["kv_tokens"] else None,
            "num_gpu_blocks_override": count(row, "kv_tokens") // block or None,
            # The server started, so only whether the requests fit is of interest.
            "max_model_len": longest_request(row) + 256}


def pool(row: Row, data_folder: Path, role: str | None) -> Keys:
    if row["engine"] not in PROGRAMS:
        raise Refused("no engine " + row["engine"])
    prefix = "prefill_" if role == "prefill" else ""
    keys: Keys = {"engine": row["engine"], **release(row), "role": role, **layout(row, prefix),
                  **limits(row, prefix),
                  "kv_cache_dtype": row["kv_dtype"] if row["kv_dtype"] != "auto" else None}
    if row["weight_dtype"] != "bf16" and (row["config_match"] != "exact" or not is_quantised(
            data_folder / row["model_config_file"])):
        keys["quantization"] = row["weight_dtype"]
        # NVIDIA's ModelOpt checkpoints ask for an FP8 cache, and a sibling's config does not.
        if row["weight_dtype"] == "nvfp4" or row["weight_dtype"] == "fp8" and (
                row["model"].startswith("nvidia/")
                or row["engine"] == "trtllm" and row["config_match"] == "exact"):
            keys["kv_cache_dtype"] = keys["kv_cache_dtype"] or "fp8"
    # Up to 0.11, vLLM's images for NVIDIA's GPUs sampled with FlashInfer.
    if row["engine"] == "vllm" and not row["gpu"].startswith("MI") and re.match(
            r"0\.(\d|1[01])\b", keys["engine_version"]):
        keys["use_flashinfer_sampler"] = True
    recipe = recipes(data_folder).get(row["recipe_id"], {}) if row.get("recipe_id") else {}
    flags = recipe.get(prefix + "flags", "")
    if flags:
        keys.update(launch=launch_line(row["engine"], flags), unmodelled=["*"])
    if row.get("spec_method") and (role != "prefill" or "speculative" in flags):
        if not row["acceptance_length"]:
            raise Refused("the acceptance length is not known")
        keys["speculative"] = {"num_speculative_tokens": count(row, "spec_tokens"),
                               "acceptance_length": float(row["acceptance_length"])}
    return {key: value for key, value in keys.items() if value is not None and value != ""}


def staged_trace(row: Row, scratch: Path) -> Keys:
    """A fixed set of prompts, sent in turn. Earlier stages warm the caches, and each one drains."""
    length, shared = count(row, "input_len"), count(row, "prefix_tokens")
    block, rate = math.gcd(length, shared), float(row["request_rate"])
    stages = [tuple(map(float, stage.split("x"))) for stage in row["earlier_stages"].split()]
    stages.append((rate, count(row, "num_requests") / rate))
    dice = random.Random(0)
    prompts = list(range(count(row, "distinct_prompts")))
    dice.shuffle(prompts)
    prefixes = count(row, "prefixes")
    blocks = [[(prompt % prefixes if at < shared else prefixes + prompt) * length + at
               for at in range(0, length, block)] for prompt in prompts]
    lines: list[str] = []
    for stage, (rate, seconds) in enumerate(stages):
        sent = range(round(rate * seconds))
        times = (sorted(dice.uniform(0, seconds) for _ in sent) if row["arrivals"] == "poisson"
                 else [index / rate for index in sent])
        for time in times:
            lines.append(f'{{"timestamp":{round((stage * STAGE_GAP_S + time) * 1000)},'
                         f'"input_length":{length},"output_length":{count(row, "output_len")},'
                         f'"hash_ids":{blocks[len(lines) % len(blocks)]}}}\n')
    text = "".join(lines)
    path = scratch.resolve() / f"stages-{hashlib.sha256(text.encode()).hexdigest()[:16]}.jsonl"
    if not path.exists():
        # Rows are read side by side, and several share a trace.
        scratch.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=scratch, delete=False) as unfinished:
            unfinished.write(text)
        os.replace(unfinished.name, path)
    return {"trace": str(path), "hash_block_size": block}


def lengths(row: Row, side: str) -> Any:
    if row["length_dist"] == "sharegpt":  # Only the mean is known, so the spread is assumed.
        return {"mean": count(row, side + "_len"), "cv": 0.9}
    if row.get(side + "_mean"):  # A few draws from a wide range: keep the mean that was drawn.
        mean = float(row[side + "_mean"])
        reach = min(mean - 2, count(row, side + "_max") - mean)
        return {"min": round(mean - reach), "max": round(mean + reach)}
    if row[side + "_min"]:
        return {"min": count(row, side + "_min"), "max": count(row, side + "_max")}
    return count(row, side + "_len")


def traffic(row: Row, data_folder: Path, scratch: Path) -> Keys:
    if row.get("prefixes"):
        return staged_trace(row, scratch)
    if row.get("trace_file"):
        return {"trace": str(data_folder / row["trace_file"]), "time_unit": "s", "columns": {
            "time": "queued_s", "input_tokens": "input_len", "output_tokens": "output_len"}}
    keys = {"requests": count(row, "num_requests", 10 * count(row, "concurrency")),
            "input_tokens": lengths(row, "input"), "output_tokens": lengths(row, "output")}
    if row["concurrency"]:
        keys["concurrency"] = count(row, "concurrency")
    if row.get("request_rate"):
        keys.update(rate=float(row["request_rate"]),
                    burstiness="inf" if row["arrivals"] == "constant" else 1)
    return keys


def topology(row: Row, data_folder: Path, scratch: Path) -> Keys:
    """With absolute paths. A trace that it needs is kept in `scratch`. Raises Refused."""
    data_folder = data_folder.resolve()
    config = data_folder / row["model_config_file"]
    if not config.is_file():
        raise Refused("no config.json")
    gpu = row["gpu"].split("-")[0]
    roles = ("prefill", "decode") if row.get("prefill_replicas") else (None,)
    return {"model": str(config), "machine": MACHINES.get(gpu, gpu.lower()),
            "engines": {role or "main": pool(row, data_folder, role) for role in roles},
            "router": {"policy": POLICIES.get(row.get("router", ""), "round-robin")},
            "traffic": traffic(row, data_folder, scratch)}


def last_stage(requests: list[Row], sent: int) -> Keys:
    """The figures of the requests that were sent last, with the time that they took to drain."""
    stage = sorted(requests, key=lambda request: float(request["arrival_s"]))[-sent:]
    end = max(float(request["arrival_s"]) + float(request["e2el_ms"]) / 1000 for request in stage)
    tokens = sum(int(request["output_tokens"]) for request in stage)
    return {"mean_tpot_ms": statistics.fmean(float(request["tpot_ms"]) for request in stage),
            "mean_ttft_ms": statistics.fmean(float(request["ttft_ms"]) for request in stage),
            "output_throughput": tokens / (end - float(stage[0]["arrival_s"]))}


def run(document: Keys, row: Row, orrery: Path) -> Keys:
    """The run's summary, with FIGURES as the row's client would have them. Raises Refused."""
    with tempfile.TemporaryDirectory() as folder:
        path, out = Path(folder, "topology.json"), Path(folder, "out")
        path.write_text(json.dumps(document))
        is_staged = bool(row.get("earlier_stages"))
        done = subprocess.run([str(orrery), "run", str(path), "--json", "--threads", "1",
                               *(["--out", str(out)] if is_staged else [])],
                              capture_output=True, text=True, check=False)
        summary: Keys = json.loads(done.stdout) if done.stdout.startswith("{") else {}
        if "completed" not in summary:
            errors = re.findall(r"error: (?:\S+:\d+: )?(.*)", done.stderr)
            raise Refused("; ".join(errors) or f"orrery ended with status {done.returncode}")
        if summary["failed"]:
            raise Refused("requests failed: " + ", ".join(summary["failures"]))
        if is_staged:
            figures = last_stage(read_table(out / "requests.csv"), count(row, "num_requests"))
            # A range is a pair of factors around its figure.
            for name, ends in (summary.get("expected_range") or {}).items():
                if ends and name in figures:
                    ends[:] = [end * figures[name] / summary[name] for end in ends]
            summary.update(figures)
        return summary
