"""Compares Orrery's scheduler with the installed vLLM's, on seeded random cases."""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import real_vllm
from cases import FOLDER, MODELS, Case, Served, draw_case

TARGET_SHARE = 0.98


def simulate(orrery: str, case: Case) -> list[Served]:
    """The requests that Orrery completes."""
    with tempfile.TemporaryDirectory() as folder:
        trace = Path(folder, "trace.jsonl")
        trace.write_text("".join(
            json.dumps({"timestamp": sent.arrival_us / 1000, "input_length": sent.input_tokens,
                        "output_length": sent.output_tokens, "hash_ids": sent.hash_ids}) + "\n"
            for sent in case.requests))
        keys = {**case.engine, "engine_version": real_vllm.RELEASE}
        subprocess.run(
            [orrery, "run", FOLDER / "topology.yaml", "--model", case.model_file, "--trace", trace,
             "--out", f"{folder}/out",
             *(f"--set=engines.main.{key}={json.dumps(value)}" for key, value in keys.items())],
            check=True, capture_output=True)
        rows = csv.DictReader(Path(folder, "out/requests.csv").read_text().splitlines())
    return [Served(round(1e6 * float(row["arrival_s"]) + 1e3 * float(row["ttft_ms"])),
                   round(1e6 * float(row["arrival_s"]) + 1e3 * float(row["e2el_ms"])),
                   int(row["preemptions"]), int(row["cached_tokens"]))
            for row in sorted(rows, key=lambda row: int(row["id"]))
            if row["outcome"] == "completed"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("orrery", help="the program to check")
    parser.add_argument("--cases", type=int, default=200, help="for each model")
    parser.add_argument("--models", nargs="+", choices=MODELS, default=MODELS)
    parser.add_argument("--record", type=argparse.FileType("w"),
                        help="keep vLLM's results for the cases with both preemptions and hits")
    arguments = parser.parse_args()
    is_met = True
    for model in arguments.models:
        differing, unfinished = [], 0
        for seed in range(arguments.cases):
            case = draw_case(model, seed)
            served = real_vllm.serve(case)
            if served is None:
                unfinished += 1
                continue
            if simulate(arguments.orrery, case) != served:
                differing.append(seed)
            if arguments.record and any(one.preemptions for one in served) and any(
                    one.hit_tokens for one in served):
                record = {"release": real_vllm.RELEASE, **case._asdict(), "served": served}
                print(json.dumps(record, separators=(",", ":")), file=arguments.record)
        compared = arguments.cases - unfinished
        is_met = is_met and len(differing) <= (1 - TARGET_SHARE) * compared
        print(f"vLLM {real_vllm.RELEASE}, {model}: {compared - len(differing)} of {compared} "
              f"identical; vLLM never finished {unfinished}; differing seeds: {differing}",
              flush=True)
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
