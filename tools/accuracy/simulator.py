"""Runs Orrery on the measured runs, each with a software stack that the caller chooses."""

import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import rows
from measured import Run
from surrogate import PARTS, TIMES, Array, Simulation, Times

CORES = len(os.sched_getaffinity(0))
BATCH = 100


@dataclass
class Bare:
    """What a run's stack depends on, and the timing fields that it multiplies, with their
    bounds."""

    facts: dict[str, str]
    month: str
    values: Array
    bounds: Array
    shipped_log_ratios: Array


def read_bare(answer: rows.Keys) -> Bare:
    values = np.array(answer["values"])
    ratios = np.divide(answer["shipped"], values, out=np.ones_like(values), where=values > 0)
    return Bare(
        answer["facts"], answer["month"], values, np.array(answer["bounds"]), np.log(ratios)
    )


class Simulator:
    def __init__(self, build: Path, fields: list[str], runs: list[Run]):
        self.orrery, self.refit = build / "orrery", build / "tools/refit/refit"
        self.fields = fields
        self.runs = runs
        answers = self._ask(np.zeros((len(runs), len(fields))), [None] * len(runs))
        self.runs = [run for run, answer in zip(runs, answers) if answer]
        self.bare = [read_bare(answer) for answer in answers if answer]

    def topology(self, index: int, log_ratios: Array) -> rows.Keys:
        """The run's topology, with this stack written into its machine in place of the shipped
        one."""
        topology, bare = self.runs[index].topology, self.bare[index]
        fragment: rows.Keys = {
            "schema_version": 1,
            "name": topology["machine"],
            "fitted_law": {"bare": False},
            "provenance": {"method": "fitted", "overrides": [*self.fields, "fitted_law.bare"]},
        }
        for field, value in zip(
            self.fields, np.clip(bare.values * np.exp(log_ratios), *bare.bounds.T)
        ):
            *sections, key = field.split(".")
            section = fragment
            for name in sections:
                section = section.setdefault(name, {})
            section[key] = float(value)
        return {**topology, "machine": [topology["machine"], fragment]}

    def summaries(self, log_ratios: Array) -> list[rows.Keys | None]:
        """None for a run that Orrery refuses."""

        def summary(index: int) -> rows.Keys | None:
            try:
                return rows.run(
                    self.topology(index, log_ratios[index]), self.runs[index].row, self.orrery
                )
            except rows.Refused:
                return None

        with ThreadPoolExecutor(CORES) as pool:
            return list(pool.map(summary, range(len(self.runs))))

    def times(self, log_ratios: Array, summaries: list[rows.Keys | None]) -> Times:
        """From the law alone, at the loads that these simulations had."""
        answers = self._ask(log_ratios, summaries)
        shape = (len(answers), TIMES, PARTS)
        slopes = np.array([answer["slopes"] for answer in answers]).transpose(0, 2, 1)
        return Times(
            log_ratios,
            np.reshape([answer["parts_s"] for answer in answers], shape),
            slopes.reshape(*shape, -1),
        )

    def simulation(self, times: Times, summaries: list[rows.Keys | None]) -> Simulation:
        slopes = np.array(list(map(expected_slopes, summaries, times.parts_s, self.runs)))
        return Simulation(times.near(times.log_ratios)[0], log_figures(summaries), slopes)

    def _ask(self, log_ratios: Array, summaries: list[rows.Keys | None]) -> list[rows.Keys]:
        """The answers of tools/refit/sensitivity.cpp. One is empty if Orrery refuses the
        topology."""
        questions = [
            json.dumps(
                {
                    "topology": json.dumps(run.topology),
                    "ratios": dict(zip(self.fields, np.exp(ratios))),
                    **load(summary),
                }
            )
            + "\n"
            for run, ratios, summary in zip(self.runs, log_ratios, summaries)
        ]

        def answers(first: int) -> str:
            return subprocess.run(
                [self.refit, "sensitivities"],
                input="".join(questions[first:][:BATCH]),
                stdout=subprocess.PIPE,
                text=True,
                check=True,
            ).stdout

        with ThreadPoolExecutor(CORES) as pool:
            return [
                json.loads(line)
                for line in "".join(pool.map(answers, range(0, len(questions), BATCH))).splitlines()
            ]


def log_figures(summaries: list[rows.Keys | None]) -> Array:
    logs: Array = np.log(
        [[summary[name] if summary else np.nan for name in rows.FIGURES] for summary in summaries]
    )
    return logs


def load(summary: rows.Keys | None) -> rows.Keys:
    if summary is None:
        return {"decoding_requests": 1, "context_tokens": 1, "prompt_tokens": 1}
    inputs, outputs = (
        summary[f"total_{side}_tokens"] / summary["completed"] for side in ("input", "output")
    )
    # By Little's law.
    return {
        "decoding_requests": summary["output_throughput"] * summary["mean_tpot_ms"] / 1000,
        "context_tokens": inputs + outputs / 2,
        "prompt_tokens": max(1, inputs - summary["prefix_cache_hit_tokens"] / summary["completed"]),
    }


def expected_slopes(summary: rows.Keys | None, parts_s: Array, run: Run) -> Array:
    """A first guess at how each figure depends on each of the surrogate's times."""
    if summary is None:
        return np.zeros((len(rows.FIGURES), TIMES))
    decode, one_prompt, many_prompts, service, delay = np.eye(TIMES)
    is_split = summary["kv_transfers"]["count"] > 0
    # What decode steps leave of the time for a token goes to other requests' prompts.
    step_ms = 1000 * (max(parts_s[0, :2]) + parts_s[0, 2])
    decoding = (
        1
        if is_split
        else min(
            1, step_ms / float(run.row.get("acceptance_length") or 1) / summary["mean_tpot_ms"]
        )
    )
    tpot = decoding * decode + (1 - decoding) * (0.8 * one_prompt + 0.2 * many_prompts)
    waits_for_seats = (
        not is_split and summary["mean_ttft_ms"] > 20 * summary["ttft_breakdown_ms"]["prefill"]
    )
    delayed = min(1, 1000 * parts_s[-1].sum() / summary["ttft_breakdown_ms"]["front_end"])
    slopes_by_wait = {
        "front_end": delayed * delay + (1 - delayed) * service,
        "queue": tpot if waits_for_seats else 0.7 * many_prompts + 0.3 * one_prompt,
        "prefill": 0.6 * one_prompt + 0.4 * many_prompts,
        "decode_queue": decode,
    }
    ttft = sum(
        summary["ttft_breakdown_ms"].get(wait, 0) * slopes
        for wait, slopes in slopes_by_wait.items()
    )
    ttft /= summary["mean_ttft_ms"]
    waiting = summary["mean_ttft_ms"] / summary["mean_e2el_ms"]
    return np.array([tpot, ttft, -waiting * ttft - (1 - waiting) * tpot])
