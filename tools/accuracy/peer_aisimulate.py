"""Runs NVIDIA's AISimulate on the measured deployments, and prints a JSON line for each row.

A row gives AISimulate what it gives Orrery: the layout, the limits, the formats, the acceptance
length and the spread of lengths. The measured columns are never read.
"""

import argparse
import csv
import json
import os
import random
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from aisimulate.config.cli import CorePredictionConfig
from aisimulate.predict import run_prediction
from aisimulate.runner import EngineReplayRunnerFactory
from aisimulate.sweeper.replay import ReplayOutputRequirements
from aisimulate_core.sdk.common import DefaultHFModels

Row = dict[str, str]
Keys = dict[str, Any]

HARDWARE = {
    "H100": "h100_sxm",
    "H200": "h200_sxm",
    "B200": "b200_sxm",
    "B300": "b300_sxm",
    "GB200": "gb200",
    "GB300": "gb300",
    "L40S": "l40s",
    "RTXPRO6000": "rtx_pro_6000_server",
}
# Each engine's own limits of sequences and of tokens in a step, for a row that names none.
LIMITS = {"vllm": (1024, 8192), "sglang": (2048, 8192), "trtllm": (2048, 8192)}
# AISimulate's own description of a checkpoint knows which matrices are quantised. These go by other
# names there.
CHECKPOINTS = {
    ("deepseek-ai--DeepSeek-R1", "fp8"): "deepseek-ai/DeepSeek-R1",
    ("deepseek-ai--DeepSeek-R1", "nvfp4"): "nvidia/DeepSeek-V3.1-NVFP4",
    ("meta-llama--Llama-3.1-70B-Instruct", "fp8"): "nvidia/Llama-3.1-70B-Instruct-FP8",
    ("nvidia--Qwen3-235B-A22B-NVFP4", "nvfp4"): "nvidia/Qwen3-235B-A22B-NVFP4",
    ("Qwen--Qwen3-235B-A22B", "fp8"): "Qwen/Qwen3-235B-A22B-FP8",
    ("Qwen--Qwen3-32B", "fp8"): "Qwen/Qwen3-32B-FP8",
}
FORMATS = {"fp8": "fp8", "nvfp4": "nvfp4", "int4": "int4_wo"}
# Tried in turn. Its defaults use measured kernel tables only. Where they have a gap, it may
# estimate, and take attention in BF16, for which it has more tables; then use its next engine
# release; then attention in FP8.
ESTIMATES = {"database_mode": "HYBRID", "fmha_quant_mode": "bfloat16"}
ATTEMPTS: dict[str, Keys] = {
    "default": {},
    "estimates": ESTIMATES,
    "next release": {**ESTIMATES, "backend_version": "next"},
    "FP8 attention": {**ESTIMATES, "fmha_quant_mode": "fp8"},
}
HASH_BLOCK_TOKENS = 512


class Refused(Exception):
    """AISimulate has no way to say what the row ran."""


def model_keys(row: Row, data: Path, scratch: Path) -> Keys:
    config, dtype = data / row["model_config_file"], row["weight_dtype"]
    known = CHECKPOINTS.get((config.stem, dtype), row["model"])
    if known in DefaultHFModels:
        return {"model": known}
    # A folder, since any other name would be looked up on the network.
    folder = scratch / config.stem
    folder.mkdir(exist_ok=True)
    shutil.copyfile(config, folder / "config.json")
    mode = (
        "fp8_block" if dtype == "fp8" and row["model"].startswith("Qwen/") else FORMATS.get(dtype)
    )
    return {"model": str(folder), "gemm_quant_mode": mode, "moe_quant_mode": mode}


def worker(row: Row, prefix: str, has_experts: bool) -> Keys:
    def number(key: str) -> int:
        return int(row[prefix + key] or 0)

    tp, dp, ep = number("tp"), number("dp"), number("ep")
    sequences, tokens = number("max_num_seqs"), number("max_num_batched_tokens")
    if row["engine"] == "sglang":  # Its limits are for all ranks together, and -1 turns chunks off.
        sequences = -(-sequences // dp)
        tokens = tokens // dp if tokens >= 0 else max(16384, int(row["input_len"]))
    usual_sequences, usual_tokens = LIMITS[row["engine"]]
    fraction = row[
        prefix + ("kv_free_fraction" if row["engine"] == "trtllm" else "gpu_memory_utilization")
    ]
    experts = {"moe_expert": ep, "moe_tensor": tp * dp // ep} if has_experts else {}
    return {
        "parallelism": {
            "replicas": number("replicas"),
            "tensor": tp,
            "pipeline": number("pp"),
            "attention_data": dp,
            **experts,
        },
        "scheduler": {
            "max_sequences": sequences or usual_sequences,
            "max_batched_tokens": tokens or max(usual_tokens, int(row["input_len"])),
        },
        "kv_cache": {
            "prefix_caching": row["prefix_caching"] != "false",
            "capacity": {"memory_fraction": float(fraction) if fraction else None},
        },
    }


def engine(row: Row, data: Path, scratch: Path) -> Keys:
    if row["gpu"] not in HARDWARE or row["engine"] not in LIMITS:
        raise Refused(f"it has no {row['engine']} on {row['gpu']}")
    config = json.loads((data / row["model_config_file"]).read_text())
    has_experts = any(
        "experts" in key and value for key, value in config.get("text_config", config).items()
    )
    keys: Keys = {
        **model_keys(row, data, scratch),
        "hardware": HARDWARE[row["gpu"]],
        "backend": row["engine"],
        "kvcache_quant_mode": {"fp8": "fp8", "bf16": "bfloat16"}.get(row["kv_dtype"]),
    }
    if row["length_dist"] != "sharegpt":
        keys["context_length"] = int(row["input_len"]) + int(row["output_len"]) + 200
    if row["spec_method"]:
        if not row["acceptance_length"]:
            raise Refused("the acceptance length is not known")
        keys.update(
            nextn=int(row["spec_tokens"]), nextn_accepted=float(row["acceptance_length"]) - 1
        )
    if not row["prefill_replicas"]:
        return {
            **keys,
            "mode": "aggregated",
            "workers": {"aggregated": worker(row, "", has_experts)},
        }
    # KV moves over NVLink in an NVL72 rack, and over a 400 Gb/s adapter elsewhere.
    return {
        **keys,
        "mode": "disaggregated",
        "kv_transfer": {"bandwidth_gb_per_second": 900.0 if row["gpu"].startswith("GB") else 50.0},
        "workers": {
            "prefill": worker(row, "prefill_", has_experts),
            "decode": worker(row, "", has_experts),
        },
    }


def length(row: Row, side: str, rng: random.Random) -> int:
    if (
        row["length_dist"] == "sharegpt"
    ):  # The spread is assumed: a coefficient of variation of 0.9.
        return max(2, round(int(row[side + "_len"]) * rng.lognormvariate(-0.297, 0.770)))
    low, high = int(row[side + "_min"]), int(row[side + "_max"])
    if row[side + "_mean"]:  # A few draws from a wide range: keep the mean that was drawn.
        mean = float(row[side + "_mean"])
        half = min(mean - 2, high - mean)
        low, high = round(mean - half), round(mean + half)
    return rng.randint(low, high)


def traffic(row: Row, scratch: Path) -> Keys:
    """A trace, since AISimulate's synthetic requests all have one length."""
    if row["prefixes"]:
        raise Refused("its built-in stack has no such router")
    if row["request_rate"] and row["concurrency"]:
        raise Refused("it takes a rate or a concurrency, not both")
    rng, path, rate = random.Random(0), scratch / "trace.jsonl", float(row["request_rate"] or 0)
    count, now_s, block = int(row["num_requests"] or 10 * int(row["concurrency"])), 0.0, 0
    with path.open("w") as trace:
        for _ in range(count):
            prompt = length(row, "input", rng)
            ids = range(block, block - (-prompt // HASH_BLOCK_TOKENS))
            print(
                json.dumps(
                    {
                        "timestamp": now_s * 1000,
                        "input_length": prompt,
                        "hash_ids": list(ids),
                        "output_length": length(row, "output", rng),
                    }
                ),
                file=trace,
            )
            block = ids.stop
            if rate:
                now_s += 1 / rate if row["arrivals"] == "constant" else rng.expovariate(rate)
    load = (
        {"type": "concurrency", "concurrency": int(row["concurrency"])}
        if row["concurrency"]
        else {"type": "trace_timestamps"}
    )
    return {
        "source": {"type": "trace", "paths": [str(path)], "block_size": HASH_BLOCK_TOKENS},
        "load": load,
    }


def predict(row: Row, data: Path, scratch: Path) -> Keys:
    deployment, load, failures = engine(row, data, scratch), traffic(row, scratch), []
    for attempt, settings in ATTEMPTS.items():
        keys = {"engine": {**deployment, **settings}, "traffic": load}
        try:
            summary = run_prediction(
                CorePredictionConfig.model_validate(keys),
                stack="engine",
                runner_factory=EngineReplayRunnerFactory(),
                output_requirements=ReplayOutputRequirements(),
            ).summary
        except Exception as error:  # It has no one type for what it cannot run.
            failures.append(" ".join(str(error).split()))
            continue
        if summary["completed_requests"] < summary["num_requests"]:
            raise Refused("requests did not complete")
        return {
            "mean_tpot_ms": summary["mean_tpot_ms"],
            "mean_ttft_ms": summary["mean_ttft_ms"],
            "mean_e2el_ms": summary["mean_e2e_latency_ms"],
            "output_throughput": summary["output_throughput_tok_s"],
            "attempt": attempt,
        }
    raise Refused("; ".join(dict.fromkeys(failures)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds deployments/runs.csv")
    parser.add_argument(
        "--after", type=Path, help="leave out the rows that this earlier output has"
    )
    parser.add_argument(
        "--most-requests",
        type=int,
        default=sys.maxsize,
        help="leave out the rows with more, each of which takes it minutes",
    )
    args = parser.parse_args()
    with (args.data / "deployments/runs.csv").open() as table:
        rows = list(csv.DictReader(table))
    random.Random(0).shuffle(rows)  # A run that is stopped early is still a fair sample.
    done = (
        {json.loads(line)["id"] for line in args.after.read_text().splitlines()}
        if args.after
        else set()
    )
    # What AISimulate prints goes to standard error, and leaves the output to the JSON lines.
    with os.fdopen(os.dup(1), "w") as out, tempfile.TemporaryDirectory() as scratch:
        os.dup2(sys.stderr.fileno(), 1)
        for row in rows:
            if row["id"] in done or int(row["num_requests"] or 0) > args.most_requests:
                continue
            try:
                figures = predict(row, args.data.resolve(), Path(scratch))
            except Refused as why:
                figures = {"refused": str(why)}
            print(json.dumps({"id": row["id"], **figures}), file=out, flush=True)


if __name__ == "__main__":
    main()
