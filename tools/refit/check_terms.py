"""The terms that `orrery` reports, against rows of the kernel tables.

Usage: check_terms.py ORRERY DATA_FOLDER [ROWS_IN_A_CELL]

Unlike the fit, this sees what a user sees: the shipped constants under the default engine, with the
router in `mlp.experts`. Each row becomes a model of one layer. Exits with 1 if a target is missed.
"""

import collections
import csv
import gzip
import json
import pathlib
import random
import statistics
import subprocess
import sys
import tempfile

TARGET = 0.15
ROWS_IN_A_CELL = int(sys.argv[3]) if len(sys.argv) > 3 else 100
WIDTHS = (1, 2, 4, 8, 16, 32, 64)
MACHINES = {
    "h100_sxm": "h100-sxm",
    "h200_sxm": "h200-sxm",
    "b200_sxm": "b200",
    "b300_sxm": "b300",
    "gb200": "gb200",
    "gb300": "gb300",
    "a100_sxm": "a100-sxm-80gb",
    "l40s": "l40s",
}
FORMATS = {
    "bfloat16": {},
    "fp8": {"quantization": "fp8"},
    "fp8_block": {"quantization": "fp8", "scales": {"bits": 32, "inputs": 128, "outputs": 128}},
    "nvfp4": {"quantization": "nvfp4"},
    "int4_wo": {"quantization": "int4", "weight_only": True},
    "w4a16_mxfp4": {"quantization": "mxfp4", "weight_only": True},
    "w4a8_mxfp4_mxfp8": {"quantization": "mxfp4", "weight_only": True},
}


def read_rows(paths):
    for path in sorted(paths):
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt") as file:
            for row in csv.DictReader(file):
                yield {key: int(text) if text.isdigit() else text for key, text in row.items()}


def run_orrery(command, topology, *flags):
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump(topology, file)
        file.flush()
        done = subprocess.run(
            [sys.argv[1], *command, file.name, "--json", *flags],
            capture_output=True,
            text=True,
            check=False,
        )
    if done.returncode != 0:
        sys.exit(f"{json.dumps(topology)}\n{done.stderr}")
    return json.loads(done.stdout)


def one_layer(dtype, hidden, width, experts, active):
    return {
        "schema_version": 1,
        "name": "layer",
        "layers": 1,
        "hidden_size": hidden,
        "attention_heads": 64,
        "kv_heads": 64,
        "head_dim": 128,
        "gated_mlp": True,
        "vocab_size": 1024,
        "tied_embeddings": False,
        "max_context_tokens": 131072,
        "dtype": "bfloat16",
        **FORMATS[dtype],
        "experts": {"layers": 1, "count": experts, "active": active, "intermediate_size": width},
    }


def term_s(name, machine, model, tokens, **keys):
    pool = {"enforce_eager": True, "enable_expert_parallel": True, **keys}
    price = run_orrery(
        ["cost", "price"],
        {"model": model, "machine": machine, "engines": {"main": pool}},
        "--prefill",
        str(tokens),
    )
    return next(term["seconds"] for term in price["terms"] if term["name"] == name)


def median_error(rows, error_of):
    sample = random.Random(0).sample(rows, min(len(rows), ROWS_IN_A_CELL))
    return statistics.median(abs(error_of(row)) for row in sample) if rows else None


def print_row(label, errors):
    cells = [
        "" if error is None else f"{error:.0%}" + " (MISSES)" * (error > TARGET) for error in errors
    ]
    print("|", " | ".join([label, *cells]), "|", flush=True)
    return all(error is None or error <= TARGET for error in errors)


def print_heading(title, columns):
    print(
        f"\n{title}\n\n| | {' | '.join(map(str, columns))} |\n" + "|---" * (len(columns) + 1) + "|"
    )


def experts_error(machine, row, backend):
    model = one_layer(
        row["moe_dtype"], row["hidden_size"], row["inter_size"], row["num_experts"], row["topk"]
    )
    gpus, tokens = row["moe_ep_size"], row["num_tokens"]
    keys = {"tensor_parallel_size": gpus}
    if tokens % gpus == 0:
        keys = {"data_parallel_size": gpus, "all2all_backend": backend or "allgather_reducescatter"}
        tokens //= gpus
    if "num_slots" in row:
        keys.update(
            enable_eplb=row["distribution"].endswith("_eplb"),
            num_redundant_experts=row["num_slots"] - row["num_experts"],
        )
    return term_s("mlp.experts", machine, model, tokens, **keys) * 1e3 / float(row["latency"]) - 1


def of_deployed_kernels(rows):
    """Leaves out a format whose weights a faster kernel of the same table can run."""

    def mean_ms(dtype):
        return statistics.geometric_mean(
            [float(row["latency"]) for row in rows if row["moe_dtype"] == dtype] or [1e9]
        )

    dtypes = {row["moe_dtype"] for row in rows}
    beaten = {"w4a16_mxfp4"} if "w4a8_mxfp4_mxfp8" in dtypes else set()
    if "fp8_block" in dtypes and mean_ms("fp8") > mean_ms("fp8_block"):
        beaten.add("fp8")
    return [row for row in rows if row["moe_dtype"] not in beaten]


def check_experts(tables):
    print_heading("`mlp.experts`, by the GPUs that share the experts", WIDTHS)
    met = True
    for gpu, machine in MACHINES.items():
        for table, backend in (
            ("moe", None),
            ("wideep_generation_moe", "deepep_low_latency"),
            ("wideep_moe", "flashinfer_nvlink_two_sided"),
        ):
            # Nemotron's experts have no gate, which the tables do not say.
            rows = [
                row
                for row in read_rows((tables / gpu).glob(table + ".*"))
                if row["distribution"].startswith("power_law_1.01")
                and row["moe_tp_size"] == 1
                and row["hidden_size"] != 2688
                and row["topk"] != 22
                and (not backend or row["num_tokens"] % row["moe_ep_size"] == 0)
                and (
                    row["distribution"].endswith("_eplb")
                    or row.get("num_slots") in (None, row["num_experts"])
                )
            ]
            if rows := of_deployed_kernels(rows):
                met &= print_row(
                    f"{machine}, {backend or 'all-gather'}",
                    [
                        median_error(
                            [row for row in rows if row["moe_ep_size"] == width],
                            lambda row: experts_error(machine, row, backend),
                        )
                        for width in WIDTHS
                    ],
                )
    return met


Exchange = collections.namedtuple(
    "Exchange", "backend gpus tokens hidden experts active dtype seconds"
)


def exchanges_of(folder, gpus_per_node):
    """By the column that they are printed in."""
    found = collections.defaultdict(list)
    for table, backend in (("ll", "deepep_low_latency"), ("normal", "deepep_high_throughput")):
        for row in read_rows(folder.glob(f"wideep_deepep_{table}.*")):
            if row.get("dispatch_sms", 20) == 20 and row["num_token"] <= 32768:
                seconds = sum(float(row[key]) for key in row if key.endswith("_us")) / 1e6
                found[backend, row["node_num"] > 1].append(
                    Exchange(
                        backend,
                        row["node_num"] * gpus_per_node,
                        row["num_token"],
                        row["hidden_size"],
                        row["num_experts"],
                        row["num_topk"],
                        "fp8",
                        seconds,
                    )
                )
    phases = collections.Counter()
    for row in read_rows(folder.glob("trtllm_alltoall.*")):
        if not row["op_name"].endswith("low_precision") and row["num_tokens"] <= 32768:
            sides = "one" if row["kernel_source"] == "NVLinkOneSided" else "two"
            phases[
                f"flashinfer_nvlink_{sides}_sided",
                row["moe_ep_size"],
                row["num_tokens"],
                row["hidden_size"],
                row["num_experts"],
                row["topk"],
                row["moe_dtype"],
            ] += float(row["latency"]) / 1e3
    for row in read_rows(folder.glob("nccl.*")):
        tokens = row["message_size"] // row["num_gpus"] // 4096
        if (
            row["op_name"] in ("all_gather", "reduce_scatter")
            and row["nccl_dtype"] == "half"
            and 0 < tokens <= 32768
        ):
            phases[
                "allgather_reducescatter", row["num_gpus"], tokens, 4096, 256, 8, "bfloat16"
            ] += float(row["latency"]) / 1e3
    for key, seconds in phases.items():
        found[key[0], False].append(Exchange(*key, seconds))
    return found


def exchange_error(machine, row):
    model = one_layer(row.dtype, row.hidden, 1024, row.experts, row.active)
    return (
        term_s(
            "collective.all_to_all",
            machine,
            model,
            row.tokens,
            data_parallel_size=row.gpus,
            all2all_backend=row.backend,
        )
        / row.seconds
        - 1
    )


def check_exchanges(ops):
    print_heading("`collective.all_to_all`", ["error"])
    met = True
    for gpu, machine in MACHINES.items():
        found = exchanges_of(ops / "aiconfigurator" / gpu, 4 if gpu.startswith("gb") else 8)
        for (backend, spans_nodes), rows in found.items():
            met &= print_row(
                f"{machine}, {backend}" + ", across nodes" * spans_nodes,
                [median_error(rows, lambda row: exchange_error(machine, row))],
            )
    published = collections.defaultdict(list)
    for row in read_rows([ops / "all_to_all.csv"]):
        # The H800 has less NVLink than the H100, which matters little across nodes.
        machine = {
            "H800": "h100-sxm" if row["ep"] > 8 else None,
            "MI300X": "mi300x",
            "MI355X": "mi355x",
        }.get(row["gpu"])
        if machine and row["dispatch_us"]:
            backend = "mori_low_latency" if row["library"] == "MORI" else "deepep_low_latency"
            published[machine, row["library"]].append(
                Exchange(
                    backend,
                    row["ep"],
                    row["tokens_per_gpu"],
                    row["hidden"],
                    256,
                    row["top_k"],
                    "fp8",
                    (row["dispatch_us"] + row["combine_us"]) / 1e6,
                )
            )
    for (machine, library), rows in published.items():
        met &= print_row(
            f"{machine}, as {library} publishes",
            [median_error(rows, lambda row: exchange_error(machine, row))],
        )
    return met


def transfer_error(row):
    """Between two nodes of eight GPUs, with the table's network in place of the machine's."""
    network = {
        "schema_version": 1,
        "name": "h200-sxm",
        "provenance": {"method": "datasheet", "overrides": ["interconnect"]},
        "interconnect": {
            "inter_node": {"link_bandwidth_bytes_per_s": row["line_rate_gb_per_s"] * 1e9 / 8}
        },
    }
    pools = {role: {"role": role, "tensor_parallel_size": 8} for role in ("prefill", "decode")}
    summary = run_orrery(
        ["run"],
        {
            "model": row["model"].lower(),
            "machine": ["h200-sxm", network],
            "engines": pools,
            "traffic": {"requests": 1, "input_tokens": row["prompt_tokens"], "output_tokens": 2},
        },
    )
    return summary["kv_transfers"]["mean_ms"] / float(row["transfer_ms"]) - 1


def check_transfers(ops):
    print_heading("`kv_transfers.mean_ms`", ["error"])
    by_library = collections.defaultdict(list)
    for row in read_rows([ops / "kv_transfer.csv"]):
        if row["model"]:
            by_library[row["library"]].append(row)
    return all(
        [
            print_row(library, [median_error(rows, transfer_error)])
            for library, rows in by_library.items()
        ]
    )


if __name__ == "__main__":
    folder = pathlib.Path(sys.argv[2]) / "ops"
    print(
        f"Median absolute error of up to {ROWS_IN_A_CELL} rows in each cell. "
        f"The target is {TARGET:.0%}."
    )
    sys.exit(
        not all(
            [
                check_experts(folder / "aiconfigurator"),
                check_exchanges(folder),
                check_transfers(folder),
            ]
        )
    )
