"""A quick stand-in for simulating the measured runs, near the stacks that they were simulated with.

A figure of a run, such as its TPOT, is taken to be a product of powers of five times: a decode
step, a step with one prompt, a step that is full of prompts, and a request's service and its delay
in the front end. Each time has three parts: the GPU's, the host's beside it, and the host's after
it. A slope is that of one logarithm by another.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

TIMES, PARTS = 5, 3
# A step takes the longer of the GPU's time and the host's beside it. Real steps differ in size, so
# on average the shorter shows through a little. That also lets a fit find a host time that is
# hidden at its start.
SHARPNESS = 8


@dataclass
class Times:
    """The times of each run under one stack, and how they change near it."""

    log_ratios: Array  # [run, field]
    parts_s: Array  # [run, time, part]
    part_slopes: Array  # [run, time, part, field]

    def near(self, log_ratios: Array) -> tuple[Array, Array]:
        """The logarithms of the times as [run, time], and their slopes as [run, time, field]."""
        # A field that has a slope of 0.3 is taken to scale three tenths of the part.
        run, time, part, field = own = np.nonzero(self.part_slopes)
        slopes = self.part_slopes[own]
        shares = np.minimum(np.abs(slopes), 1)
        scaled = np.exp(slopes / shares * (log_ratios - self.log_ratios)[run, field])
        factors = 1 + shares * (scaled - 1)
        parts_s = self.parts_s.copy()
        np.multiply.at(parts_s, (run, time, part), factors)
        powers = parts_s[..., :2] ** SHARPNESS + 1e-200
        power = powers.sum(axis=-1, keepdims=True)
        seen_s = np.concatenate([power ** (1 / SHARPNESS) * powers / power, parts_s[..., 2:]], -1)
        times_s = seen_s.sum(axis=-1)
        time_slopes = np.zeros((*times_s.shape, log_ratios.shape[1]))
        np.add.at(
            time_slopes,
            (run, time, field),
            seen_s[run, time, part] / times_s[run, time] * slopes * scaled / factors,
        )
        return np.log(times_s), time_slopes


@dataclass
class Simulation:
    log_times: Array  # [run, time]
    log_figures: Array  # [run, figure]
    figure_slopes: Array  # [run, figure, time]

    def predict(self, times: Times, log_ratios: Array) -> tuple[Array, Array]:
        """The logarithms of the figures as [run, figure], and their slopes by each field."""
        log_times, slopes = times.near(log_ratios)
        moved = np.einsum("rgt,rt->rg", self.figure_slopes, log_times - self.log_times)
        return self.log_figures + moved, self.figure_slopes @ slopes

    def learn_from(self, earlier: list["Simulation"]) -> None:
        """Corrects the slopes so that they explain simulations with other stacks too.

        A queue makes the figures jump by chance, so the slopes stay near their first guess. So
        does their sum: if every time doubles, so does every latency of a closed loop.
        """
        chance, doubt = 0.03, 0.6
        times = np.stack([each.log_times - self.log_times for each in earlier], axis=1)
        figures = np.stack([each.log_figures - self.log_figures for each in earlier], axis=1)
        unexplained = np.nan_to_num(figures - times @ self.figure_slopes.transpose(0, 2, 1))
        crossed = doubt**2 * (np.eye(TIMES) - 0.9 / TIMES) @ times.transpose(0, 2, 1)
        gram = times @ crossed + chance**2 * np.eye(len(earlier))
        self.figure_slopes += (crossed @ np.linalg.solve(gram, unexplained)).transpose(0, 2, 1)
