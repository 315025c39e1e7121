"""Predicts each measured run by simulating it with stacks that were fitted without it, and without
the runs like it."""

import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import evidence
import measured
import rows
from simulator import CORES, Simulator, log_figures
from stack_fit import Fit
from surrogate import Array

LEVELS = ("measured", "similar", "extrapolated")
# Layouts are too many to refit for each, so that a twentieth of them is left out at a time.
MOST_FOLDS = {"layout": 20, "pair": 100}
# A level with fewer left-out runs than this takes the residuals of all levels.
LEAST_RESIDUALS = 30


@dataclass
class LeftOut:
    """What one way of leaving runs out gave, for each run."""

    folds: Array
    log_errors: Array  # [run, figure]: of the prediction over the measurement
    levels: list[str]
    is_split: Array


def cross_validate(
    by: str, fit: Fit, simulator: Simulator, traits: list[rows.Keys | None]
) -> LeftOut:
    """`by` is `layout` or `pair`. `traits` are those of the runs as evidence."""
    runs = simulator.runs
    folds = np.array(measured.folds([getattr(run, by) for run in runs], MOST_FOLDS[by]))
    with ThreadPoolExecutor(CORES) as pool:
        by_fold = list(pool.map(lambda fold: fit.stacks(folds != fold), range(folds.max() + 1)))
    log_ratios = np.zeros((len(runs), len(simulator.fields)))
    for fold, stacks in enumerate(by_fold):
        log_ratios[folds == fold] = stacks.for_runs(simulator.bare)[folds == fold]
    summaries = simulator.summaries(log_ratios)
    levels = [LEVELS[-1]] * len(runs)
    for fold in np.unique(folds):
        asked = {
            index: summary["evidence"]["traits"]
            for index, summary in enumerate(summaries)
            if summary and folds[index] == fold
        }
        seen = [each for each, own_fold in zip(traits, folds) if each and own_fold != fold]
        for index, level in zip(asked, levels_of(list(asked.values()), seen, simulator.refit)):
            levels[index] = level
    return LeftOut(
        folds,
        log_figures(summaries) - fit.log_measured,
        levels,
        np.array([bool(run.row.get("prefill_replicas")) for run in runs]),
    )


def levels_of(questions: list[rows.Keys], seen: list[rows.Keys], refit: Path) -> list[str]:
    factors = evidence.read_factors(evidence.SHIPPED)
    with tempfile.TemporaryDirectory() as folder:
        paths = Path(folder, "evidence.yaml"), Path(folder, "questions.yaml")
        paths[0].write_text(evidence.evidence_text(evidence.cells_of(seen), factors))
        paths[1].write_text(
            evidence.evidence_text(
                [{**each, "model": "-", "runs": 1} for each in questions], factors
            )
        )
        return subprocess.run(
            [refit, "levels", *paths], stdout=subprocess.PIPE, text=True, check=True
        ).stdout.split()


def range_factors(ways: list[LeftOut], is_used: Array) -> evidence.Factors:
    """For each level, what the predictions of these runs must be multiplied by to hold four
    measurements in five."""
    log_errors = np.concatenate([way.log_errors[is_used] for way in ways])
    levels = np.concatenate([np.array(way.levels)[is_used] for way in ways])
    is_split = np.concatenate([way.is_split[is_used] for way in ways])

    def ends(level: str, figure: int, is_alike: Array) -> list[float]:
        known = is_alike & ~np.isnan(log_errors[:, figure])
        own = known & (levels == level)
        low, high = np.exp(
            np.quantile(
                -log_errors[own if own.sum() >= LEAST_RESIDUALS else known, figure], [0.1, 0.9]
            )
        )
        return [round(min(1, float(low)), 2), round(max(1, float(high)), 2)]

    factors = {
        level: {
            "mean_tpot_ms": ends(level, 0, is_split | True),
            "mean_ttft_ms": ends(level, 1, ~is_split),
            "split_mean_ttft_ms": ends(level, 1, is_split),
            "output_throughput": ends(level, 2, is_split | True),
        }
        for level in LEVELS
    }
    # Less evidence never gives a narrower range.
    for surer, level in zip(LEVELS, LEVELS[1:]):
        for figure, (low, high) in factors[level].items():
            factors[level][figure] = [
                min(low, factors[surer][figure][0]),
                max(high, factors[surer][figure][1]),
            ]
    return factors


def log_ranges(way: LeftOut, ways: list[LeftOut]) -> Array:
    """Each run's range as [run, figure, end], with factors that the errors of its own fold did not
    shape."""
    ranges = np.zeros((*way.log_errors.shape, 2))
    for fold in np.unique(way.folds):
        factors = range_factors(ways, way.folds != fold)
        for index in np.flatnonzero(way.folds == fold):
            ttft = "split_mean_ttft_ms" if way.is_split[index] else "mean_ttft_ms"
            ranges[index] = np.log(
                [
                    factors[way.levels[index]][name]
                    for name in ("mean_tpot_ms", ttft, "output_throughput")
                ]
            )
    return ranges
