"""Prints the tables of docs/accuracy.md."""

import json
from collections.abc import Callable
from pathlib import Path

import numpy as np

import rows
from cross_validation import LEVELS, LeftOut, log_ranges
from measured import Run
from surrogate import Array

TPOT, TTFT, THROUGHPUT = range(3)
# The most error, in the order of `headline`.
TARGETS = {"layout": (0.08, 0.25, 0.08, 0.20), "pair": (0.12, 0.35, 0.12, 0.30)}
GROUP_ERROR, GROUP_BIAS = 0.15, 0.10


def error(log_errors: Array, quantile: float = 0.5, signed: bool = False) -> float:
    errors = np.expm1(log_errors[~np.isnan(log_errors)])
    return (
        float(np.quantile(errors if signed else np.abs(errors), quantile))
        if errors.size
        else np.nan
    )


def percent(value: float, most: float = np.inf, sign: str = "") -> str:
    text = "" if np.isnan(value) else f"{value:{sign}.1%}"
    return f"**{text}**" if abs(value) > most else text


def headline(log_errors: Array) -> list[float]:
    return [
        error(log_errors[:, TPOT]),
        error(log_errors[:, TPOT], 0.9),
        error(log_errors[:, THROUGHPUT]),
        error(log_errors[:, TTFT]),
    ]


def print_table(*lines: list[object]) -> None:
    rule: list[object] = ["---"] * len(lines[0])
    for line in [lines[0], rule, *lines[1:]]:
        print("| " + " | ".join(map(str, line)) + " |")
    print()


def print_groups(
    name: str, key: Callable[[Run], str], runs: list[Run], ways: dict[str, LeftOut]
) -> None:
    keys = np.array([key(run) for run in runs])
    lines: list[list[object]] = []
    for group in sorted(set(keys) - {""}):
        lines.append([group, (keys == group).sum()])
        for way in ways.values():
            own = way.log_errors[keys == group]
            lines[-1] += [
                percent(error(own[:, TPOT]), GROUP_ERROR),
                percent(error(own[:, TPOT], signed=True), GROUP_BIAS, "+"),
                percent(error(own[:, THROUGHPUT])),
                percent(error(own[:, TTFT])),
            ]
    print_table(
        [
            name,
            "runs",
            *(each for by in ways for each in (f"{by}: TPOT", "signed", "throughput", "TTFT")),
        ],
        *lines,
    )


def print_ranges(ways: dict[str, LeftOut], is_counted: Array) -> None:
    lines: list[list[object]] = []
    for by, way in ways.items():
        ranges, needed = (
            log_ranges(way, list(ways.values()))[is_counted],
            -way.log_errors[is_counted],
        )
        inside = ((ranges[..., 0] <= needed) & (needed <= ranges[..., 1])).sum(axis=0) / (
            ~np.isnan(needed)
        ).sum(axis=0)
        levels = list(np.array(way.levels)[is_counted])
        lines.append(
            [
                by,
                " / ".join(str(levels.count(level)) for level in LEVELS),
                *(f"{inside[figure]:.0%}" for figure in (TPOT, THROUGHPUT, TTFT)),
                f"{np.exp(np.median(ranges[:, TPOT, 1] - ranges[:, TPOT, 0])):.2f}",
            ]
        )
    print_table(
        [
            "left out",
            " / ".join(LEVELS),
            "TPOT inside",
            "throughput inside",
            "TTFT inside",
            "median TPOT range",
        ],
        *lines,
        ["target", "", *["70% to 90%"] * 3, "1.5 at most"],
    )


def print_errors(runs: list[Run], ways: dict[str, LeftOut]) -> None:
    """A figure that misses its target is bold. The older runs of serving/points.csv count only as a
    group."""
    is_current = np.array([run.group != "points" for run in runs])
    targets: list[list[object]] = [[f"target: {by}", "", *map(percent, TARGETS[by])] for by in ways]
    print_table(
        ["left out", "runs", "TPOT", "its p90", "throughput", "mean TTFT"],
        *(
            [by, is_current.sum(), *map(percent, headline(way.log_errors[is_current]), TARGETS[by])]
            for by, way in ways.items()
        ),
        *targets,
    )
    print(f"A group's targets for TPOT: {GROUP_ERROR:.0%}, and {GROUP_BIAS:.0%} signed.\n")
    print_groups("group", lambda run: run.group, runs, ways)
    print_groups(
        "engine", lambda run: run.row["engine"] if run.group != "points" else "", runs, ways
    )
    print_groups(
        "machine",
        lambda run: str(run.topology["machine"]) if run.group != "points" else "",
        runs,
        ways,
    )
    print_ranges(ways, is_current)


def print_beside_peer(peer_file: Path, runs: list[Run], ways: dict[str, LeftOut]) -> None:
    """On the runs that the peer answered, in lines like those of bench/predict."""
    answers = {
        answer["id"]: answer for answer in map(json.loads, peer_file.read_text().splitlines())
    }
    predicted = np.array(
        [
            [answers.get(run.row["id"], {}).get(name) or np.nan for name in rows.FIGURES]
            for run in runs
        ]
    )
    log_errors = np.log(predicted / [run.figures for run in runs])
    is_shared = ~np.isnan(log_errors).all(axis=1)
    refused = sum("refused" in answer for answer in answers.values())
    print(f"The peer was given {len(answers)} runs, and refused {refused}.\n")
    print_table(
        ["", "runs", "TPOT", "its p90", "throughput", "mean TTFT"],
        *(
            [name, is_shared.sum(), *map(percent, headline(errors[is_shared]))]
            for name, errors in {
                "the peer": log_errors,
                **{by: way.log_errors for by, way in ways.items()},
            }.items()
        ),
    )
