#!/usr/bin/env python3
"""Lays a frontier of DeepSeek-R1 at 8,000 tokens in and 1,000 out over the measured runs of that
job with FP8 weights, and says how far it is from the best of them."""
import argparse
import csv
import json
from pathlib import Path
from statistics import median
from typing import Any

Row = dict[str, str]
# Tokens a second for a user, and for a GPU.
Point = tuple[float, float]

MACHINES = {"H200": "h200-sxm", "B200": "b200", "GB200": "gb200"}


def measured_point(row: Row) -> Point:
    tpot_s = float(row["tpot_mean_ms"]) / 1000
    # Lengths were drawn from 80% to 100% of the nominal ones.
    tokens = 0.9 * float(row["output_len"])
    stay_s = float(row["ttft_mean_ms"]) / 1000 + tokens * tpot_s
    # Little's law stands in where the source gives no throughput.
    throughput = float(row["output_tok_per_s"] or float(row["concurrency"]) * tokens / stay_s)
    return 1 / tpot_s, throughput / float(row["gpus"])


def best_runs(rows: list[Row], gpu: str, drafts: bool) -> list[Point]:
    points = [measured_point(row) for row in rows
              if "DeepSeek-R1" in row["model"] and row["gpu"] == gpu and row["check"] == "ok"
              and (row["input_len"], row["output_len"], row["weight_dtype"]) ==
              ("8192", "1024", "fp8") and row["tpot_mean_ms"] and row["ttft_mean_ms"]
              and (drafts or not row["spec_method"])]
    return sorted(point for point in points
                  if not any(other != point and other[0] >= point[0] and other[1] >= point[1]
                             for other in points))


def lead_over(point: Point, curve: list[Point]) -> float:
    """The factor on both of the point's figures that puts it on the curve."""
    return max(min(speed / point[0], throughput / point[1]) for speed, throughput in curve)


def curve_of(points: list[Any], end: int | None = None) -> list[Point]:
    """As simulated, or by the low or the high end of the expected ranges."""
    keys = "tokens_per_s_per_user", "output_throughput_per_gpu"
    return [(point[keys[0]], point[keys[1]]) if end is None else
            (point[keys[0] + "_range"][end], point[keys[1] + "_range"][end]) for point in points]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_folder", type=Path)
    parser.add_argument("plan_json", type=Path)
    arguments = parser.parse_args()
    with open(arguments.data_folder / "deployments/runs.csv", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    frontier = json.loads(arguments.plan_json.read_text(encoding="utf-8"))["frontier"]
    drafts = any("MTP" in point["layout"] for point in frontier)
    print("machine    best runs  frontier over them: median  least   most  in expected range")
    for gpu, machine in MACHINES.items():
        points = [point for point in frontier if point["machine"] == machine]
        runs = best_runs(rows, gpu, drafts)
        if points and runs:
            leads = [lead_over(run, curve_of(points)) for run in runs]
            inside = sum(lead_over(run, curve_of(points, 0)) <= 1 <=
                         lead_over(run, curve_of(points, 1)) for run in runs)
            print(f"{machine:10} {len(runs):9} {median(leads):27.2f} {min(leads):6.2f} "
                  f"{max(leads):6.2f} {inside:18}")


if __name__ == "__main__":
    main()
