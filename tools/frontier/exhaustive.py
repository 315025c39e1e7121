#!/usr/bin/env python3
"""Runs every load of every layout of a small space, and prints by how many percent the frontier
that `orrery plan` draws for it falls short of the worst-covered of those runs."""
import argparse
import json
import math
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from typing import Any, NamedTuple

Keys = dict[str, Any]
# Tokens a second for a user, and for a GPU.
Point = tuple[float, float]

CLIENTS = sorted({step << shift for step in (4, 5, 6, 7) for shift in range(8)} | {1, 2, 3})


class Space(NamedTuple):
    flags: list[str]
    # What makes a plan search these layouts.
    plan_flags: list[str]
    layouts: list[Keys]


def split(prefills: int, prefill: Keys, decodes: int, decode: Keys) -> Keys:
    return {"prefill": {"role": "prefill", "replicas": prefills, **prefill},
            "decode": {"role": "decode", "replicas": decodes, **decode}}


def dense_space() -> Space:
    """All that a plan explores by itself on eight GPUs."""
    def pool(width: int, budget: int) -> Keys:
        return {"tensor_parallel_size": width, "max_num_batched_tokens": budget}

    seats = {"max_num_seqs": 512}
    layouts = [{"main": pool(width, budget) | seats}
               for width, budget in product((2, 4, 8), (512, 2048, 8192))]
    layouts += [split(prefills, pool(first, budget), decodes, pool(second, 2048) | seats)
                for prefills, first, decodes, second, budget
                in product((1, 2, 3), (2, 4), (1, 2, 3), (2, 4), (8192, 16384))
                if prefills * first + decodes * second <= 8 and math.gcd(prefills, decodes) == 1]
    return Space(["--model", "llama-3.1-70b", "--machine", "h100-sxm", "--quantization", "fp8",
                  "--max-model-len", "8192", "--policy", "least-outstanding",
                  "--input-tokens", "{min: 1600, max: 2400}",
                  "--output-tokens", "{min: 200, max: 300}"], ["--max-gpus", "8"], layouts)


def experts_space() -> Space:
    """Some layouts of a model with experts, listed under `search`."""
    sliced: Keys = {"tensor_parallel_size": 8}
    ranks: Keys = {"data_parallel_size": 8, "enable_expert_parallel": True}
    wide = ranks | {"data_parallel_size": 16, "all2all_backend": "deepep_low_latency"}
    layouts = [{"main": pool} for pool in (sliced, ranks, wide)]
    layouts += [split(prefills, ranks, decodes, decode) for prefills, decodes, decode in
                ((1, 1, sliced), (1, 2, sliced), (1, 1, ranks), (2, 1, ranks), (1, 1, wide),
                 (2, 1, wide))]
    return Space(["--model", "deepseek-r1", "--machine", "b200", "--policy", "least-outstanding",
                  "--input-tokens", "8000", "--output-tokens", "1000"],
                 ["--search", "engines=" + json.dumps(layouts)], layouts)


SPACES = {"dense": dense_space, "experts": experts_space}


def output_of(command: list[str]) -> Any:
    return json.loads(subprocess.run([*command, "--json"], check=True, capture_output=True).stdout)


def every_point(orrery: str, space: Space) -> list[Point]:
    def run(order: tuple[Keys, int]) -> Point:
        layout, clients = order
        waves = 20 if "main" in layout else 30
        summary = output_of([orrery, "run", *space.flags, "--set", "engines=" + json.dumps(layout),
                             "--concurrency", str(clients),
                             "--requests", str(max(100, waves * clients))])
        gpus = sum(pool.get("replicas", 1) * pool.get("tensor_parallel_size", 1) *
                   pool.get("data_parallel_size", 1) for pool in layout.values())
        return 1000 / summary["mean_tpot_ms"], summary["output_throughput"] / gpus

    orders = [(layout, each * layout.get("decode", {}).get("replicas", 1))
              for layout, each in product(space.layouts, CLIENTS)]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as workers:
        return list(workers.map(run, orders))


def shortfall(point: Point, plan: Keys) -> float:
    """How far the nearest point of the frontier is behind, in speed or in throughput."""
    speed, throughput = point
    return float(min(max(1 - each["tokens_per_s_per_user"] / speed,
                         1 - each["output_throughput_per_gpu"] / throughput)
                     for each in plan["frontier"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("orrery")
    parser.add_argument("space", choices=SPACES)
    arguments = parser.parse_args()
    space = SPACES[arguments.space]()
    plan = output_of([arguments.orrery, "plan", "--frontier", *space.flags, *space.plan_flags])
    points = every_point(arguments.orrery, space)
    print(f"{100 * max(shortfall(point, plan) for point in points):.2f}",
          plan["points_simulated"], len(points))


if __name__ == "__main__":
    main()
