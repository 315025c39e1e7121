"""Fits the software stacks to measured serving runs, cross-validates them, and prints the
errors."""

import argparse
import sys
import textwrap
from pathlib import Path

import numpy as np

import evidence
import rows
from cross_validation import MOST_FOLDS, cross_validate, range_factors
from error_tables import print_beside_peer, print_errors
from measured import Run, read_measured
from simulator import Simulator
from stack_fit import Fit, Stacks
from stack_priors import FIELDS, spreads
from surrogate import Simulation

SHIPPED = rows.ROOT / "configs/stacks.yaml"
LAW_ROUNDS = 2
# The share of the way to the new fit that a round goes. All of it would overshoot.
STRIDE = 0.6
HEADER = (
    "# What engines make of a machine's bare times: see docs/cost.md. Written by scripts/refit.\n"
    "# Fitted on the serving runs that docs/accuracy.md credits.\nlayers:\n"
)


def stacks_text(stacks: Stacks) -> str:
    text = HEADER
    for layer, months, log_ratios in zip(stacks.layers, stacks.months, stacks.log_ratios):
        ratios = ", ".join(
            f"{field}:\0{np.exp(value / 12 if layer.ages else value):.4g}"
            for field, value in zip(FIELDS, log_ratios)
            if value
        )
        if not ratios:
            continue
        text += f"  - when: {evidence.flow(dict(layer.when))}\n"
        for key, month in zip(("oldest", "newest"), months) if layer.ages else ():
            text += f"    {key}: {(month - 1) // 12}-{(month - 1) % 12 + 1:02}\n"
        lines = textwrap.fill(
            ratios, 120, initial_indent=" " * 6, subsequent_indent=" " * 6
        ).replace("\0", " ")
        text += f"    {'ratios_per_month_of_age' if layer.ages else 'ratios'}: {{\n{lines}}}\n"
    return text


def converge(simulator: Simulator, rounds: int) -> Fit:
    """Starts from the stacks that ship. Each round simulates every run with the last stacks."""
    log_ratios = np.array([bare.shipped_log_ratios for bare in simulator.bare])
    earlier: list[Simulation] = []
    for number in range(rounds):
        print(f"Round {number + 1} of {rounds}", file=sys.stderr)
        summaries = simulator.summaries(log_ratios)
        times = simulator.times(log_ratios, summaries)
        simulation = simulator.simulation(times, summaries)
        if earlier:
            simulation.learn_from(earlier[-2:])
        earlier.append(simulation)
        fit = Fit(simulation, times, simulator.runs, simulator.bare, spreads(simulator.bare))
        # The law bends more than the figures do, and is cheaper to ask again.
        for _ in range(LAW_ROUNDS):
            log_ratios = log_ratios + STRIDE * (fit.stacks().for_runs(simulator.bare) - log_ratios)
            fit.times = simulator.times(log_ratios, summaries)
    return fit


def traits_as_evidence(run: Run, data_folder: Path, orrery: Path) -> rows.Keys | None:
    try:
        return (
            None if run.row.get("trace_file") else evidence.traits_of(run.row, data_folder, orrery)
        )
    except rows.Refused:
        return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds deployments/ and serving/")
    parser.add_argument(
        "--build", type=Path, default=rows.ROOT / "build", help="where orrery and refit are built"
    )
    parser.add_argument(
        "--rounds", type=int, default=1, help="more are needed once the laws have changed"
    )
    parser.add_argument(
        "--write", action="store_true", help="rewrite configs/stacks.yaml and configs/evidence.yaml"
    )
    parser.add_argument(
        "--peer", type=Path, metavar="FILE", help="the output of bench/aisimulate, to compare with"
    )
    args = parser.parse_args()
    simulator = Simulator(
        args.build, FIELDS, read_measured(args.data, args.build / "predict-traces")
    )
    fit = converge(simulator, args.rounds)
    if args.write:
        SHIPPED.write_text(stacks_text(fit.stacks()))
    print("Cross-validating", file=sys.stderr)
    traits = [traits_as_evidence(run, args.data, simulator.orrery) for run in simulator.runs]
    ways = {by: cross_validate(by, fit, simulator, traits) for by in MOST_FOLDS}
    if args.write:
        factors = range_factors(
            list(ways.values()), np.array([run.group != "points" for run in simulator.runs])
        )
        evidence.SHIPPED.write_text(
            evidence.evidence_text(evidence.cells_of(filter(None, traits)), factors)
        )
    print_errors(simulator.runs, ways)
    if args.peer:
        print_beside_peer(args.peer, simulator.runs, ways)


if __name__ == "__main__":
    main()
