"""Compares Orrery's model of an engine's scheduler with the real one, on seeded random cases."""

import argparse
import json
import logging
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import orrery
from cases import DRAW_POOL, Case, draw_case

TARGET_SHARE = 0.99


def recorded(case: Case, folder: Path) -> dict[str, Any]:
    """What the real scheduler makes of a trace, as tests/cluster/vllm_test.cpp replays it.

    It must not depend on fitted prices. So only the order of the tokens' times is kept, and
    requests with drafts all arrive at once.
    """
    if "drafts" in case.features:
        case.rows = [{**row, "timestamp": 0} for row in case.rows]
    topology = case.write(folder)
    pools = json.loads(topology.read_text())["engines"]
    result = orrery.run(topology, set={f"engines.{name}.scheduler": "real" for name in pools})
    rows = result.requests.to_pandas().query("outcome == 'completed'").sort_values("id")
    times = [(1e6 * rows.arrival_s + 1e3 * ms).round() for ms in (rows.ttft_ms, rows.e2el_ms)]
    order = sorted({*times[0], *times[1]})
    case.pool.get("speculative", {}).pop("model", None)
    return {
        "features": sorted(case.features), "model": case.model, "engine": case.pool,
        "trace": case.rows, "steps": result.summary["engine_steps"],
        "served": [[order.index(first), order.index(last), preemptions, cached]
                   for first, last, preemptions, cached
                   in zip(*times, rows.preemptions, rows.cached_tokens)]}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/conformance", description=__doc__)
    parser.add_argument("--engine", choices=DRAW_POOL, default="vllm")
    parser.add_argument("--cases", type=int, default=200)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, metavar="FOLDER",
                        help="write the cases that differ there, for `orrery conform`")
    parser.add_argument("--record", type=int, nargs="+", metavar="SEED",
                        help="only print the real engine's results for these cases, for the tests")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    logging.getLogger("orrery").setLevel(logging.ERROR)  # Every case overrides its cache's size.
    drawn: Counter[str] = Counter()
    identical: Counter[str] = Counter()
    differing = []
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.cases)
    with tempfile.TemporaryDirectory() as folder:
        for seed in arguments.record or seeds:
            case = draw_case(arguments.engine, seed)
            if arguments.record:
                print(json.dumps(recorded(case, Path(folder)), separators=(",", ":")))
                continue
            drawn.update(["all", *case.features])
            try:
                is_identical = orrery.conform(case.write(Path(folder))).identical
            except (orrery.InputError, RuntimeError) as error:
                print(f"Seed {seed} failed: {error}", file=sys.stderr)
                is_identical = False
            if is_identical:
                identical.update(["all", *case.features])
                continue
            differing.append(seed)
            if arguments.keep:
                (arguments.keep / str(seed)).mkdir(parents=True, exist_ok=True)
                case.write(arguments.keep / str(seed))
    for feature in sorted(drawn, key=lambda name: (name == "all", name.lower())):
        print(f"{feature:24} {identical[feature]:5} of {drawn[feature]:5} identical "
              f"{identical[feature] / drawn[feature]:7.1%}")
    if differing:
        print("Seeds that differ:", *differing)
    return 0 if identical["all"] >= TARGET_SHARE * drawn["all"] else 1


if __name__ == "__main__":
    sys.exit(main())
