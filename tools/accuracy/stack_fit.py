"""Fits the layers of configs/stacks.yaml to measured runs.

A run's stack is the product of the layers that apply to it. Every ratio is held towards 1, so what
many runs share is put in a layer for all of them, such as their engine's. A pairing with few runs
then borrows it.
"""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from measured import Run
from simulator import Bare
from surrogate import Array, Simulation, Times

# The error to expect of a good law, by figure. Mean TTFT hangs on chance meetings.
EXPECTED_ERRORS = np.array([0.05, 0.18, 0.08])
STEPS = 8
# What the runs must tell of a ratio, over what was known before, for it to be fitted.
LEAST_INFORMATION = 0.5
# Ratios nearer to 1 than this would only lengthen the file.
LEAST_LOG_RATIO = 0.01


@dataclass(frozen=True)
class Layer:
    when: tuple[tuple[str, str], ...]
    # If given, its ratios are for each year of a build's age between these two. They are in months,
    # and count back from the engine's newest runs.
    ages: tuple[int, ...] = ()

    def applies_to(self, bare: Bare) -> bool:
        return all(bare.facts[fact] == value for fact, value in self.when)


def month_number(month: str) -> int:
    return int(month[:4]) * 12 + int(month[5:])


@dataclass
class Stacks:
    layers: list[Layer]
    months: list[tuple[int, int]]  # For each layer, the oldest and the newest
    log_ratios: Array  # [layer, field]

    def weights(self, runs: list[Bare]) -> Array:
        """How often each layer applies to each run, as [run, layer]."""
        months = np.array([month_number(bare.month) for bare in runs])
        weights = np.array(
            [[layer.applies_to(bare) for layer in self.layers] for bare in runs], dtype=float
        )
        for index, layer in enumerate(self.layers):
            oldest, newest = self.months[index]
            weights[:, index] *= (newest - months.clip(oldest, newest)) / 12 if layer.ages else 1
        return weights

    def for_runs(self, runs: list[Bare]) -> Array:
        return self.weights(runs) @ self.log_ratios


def months_of(layer: Layer, seen: list[Bare]) -> tuple[int, int]:
    months = {
        bare.month for bare in seen if layer.ages and ("engine", bare.facts["engine"]) in layer.when
    }
    if not months:
        return 0, 0
    oldest, newest = month_number(min(months)), month_number(max(months))
    return max(oldest, newest - layer.ages[1]), max(oldest, newest - layer.ages[0])


class Fit:
    def __init__(
        self,
        simulation: Simulation,
        times: Times,
        runs: list[Run],
        bare: list[Bare],
        spreads: dict[Layer, Array],
    ):
        """`spreads` says how far from 1 each layer's ratios may be, by field."""
        self.simulation, self.times, self.bare = simulation, times, bare
        self.layers, self.spread = list(spreads), np.array(list(spreads.values()))
        self.log_measured = np.log([run.figures for run in runs])
        # The runs of one layout share much of their error, so that each of many counts less.
        runs_by_layout = Counter(run.layout for run in runs)
        self.run_weights = np.array([runs_by_layout[run.layout] / 8 for run in runs]) ** -0.4

    def stacks(self, is_seen: Array | None = None) -> Stacks:
        """Fitted on all runs, or on those that are seen."""
        run_weights = self.run_weights * (1 if is_seen is None else is_seen)
        seen = [bare for bare, weight in zip(self.bare, run_weights) if weight]
        stacks = Stacks(
            self.layers,
            [months_of(layer, seen) for layer in self.layers],
            np.zeros_like(self.spread),
        )
        weights = stacks.weights(self.bare)
        # A ratio that the runs say next to nothing about stays at 1.
        slopes = self.simulation.predict(self.times, self.times.log_ratios)[1]
        telling = np.nan_to_num(
            run_weights[:, None] * np.isfinite(self.log_measured) / EXPECTED_ERRORS**2
        )
        information = weights.T**2 @ np.einsum("rg,rgf->rf", telling, slopes**2)
        is_free = information * self.spread**2 > LEAST_INFORMATION
        for step in range(STEPS):
            # Later steps are shorter, since full ones would swing about the best ratios.
            stacks.log_ratios[is_free] -= min(1, 3 / (step + 1)) * self._step(
                stacks.log_ratios, is_free, weights, run_weights
            )
        stacks.log_ratios[np.abs(stacks.log_ratios) < LEAST_LOG_RATIO] = 0
        return stacks

    def _step(self, log_ratios: Array, is_free: Array, weights: Array, run_weights: Array) -> Array:
        """One step of Gauss and Newton's method."""
        log_figures, slopes = self.simulation.predict(self.times, weights @ log_ratios)
        errors = (log_figures - self.log_measured) / EXPECTED_ERRORS
        # A run that is far off pulls less and less, so a server that misbehaved moves nothing.
        trust = np.sqrt(np.nan_to_num(run_weights[:, None] / (1 + errors**2 / 2)))
        errors, slopes = (
            np.nan_to_num(errors) * trust,
            slopes * (trust / EXPECTED_ERRORS)[..., None],
        )
        free_layers, free_fields = np.nonzero(is_free)
        curvature = np.diag(self.spread[is_free] ** -2.0)
        gradient = (weights.T @ np.einsum("rg,rgf->rf", errors, slopes))[
            is_free
        ] + curvature @ log_ratios[is_free]
        # Runs with the same weights share a stack, so their sums are taken at once.
        cells, cell_of = np.unique(weights, axis=0, return_inverse=True)
        for cell, cell_weights in enumerate(cells):
            by_field = slopes[cell_of.ravel() == cell].reshape(-1, slopes.shape[-1])
            own = np.flatnonzero(cell_weights[free_layers] * by_field.any(axis=0)[free_fields])
            by_ratio = by_field[:, free_fields[own]] * cell_weights[free_layers[own]]
            curvature[np.ix_(own, own)] += by_ratio.T @ by_ratio
        step: Array = np.linalg.solve(curvature, gradient).clip(-0.5, 0.5)
        return step
