"""The measured runs that Orrery can express, and the ways to leave some of them out of a fit."""

import json
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import rows
from surrogate import Array

LAYOUT_COLUMNS = (
    "model_config_file",
    "weight_dtype",
    "gpu",
    "engine",
    "replicas",
    "tp",
    "pp",
    "ep",
    "dp",
    "prefill_replicas",
    "prefill_tp",
    "prefill_pp",
    "prefill_ep",
    "prefill_dp",
)


@dataclass
class Run:
    row: rows.Row
    topology: rows.Keys
    # In the order of rows.FIGURES, and NaN where the source has none.
    figures: Array
    family: str

    @property
    def group(self) -> str:
        return self.row.get("group", "points")

    @property
    def layout(self) -> str:
        return " ".join(self.row.get(column, "") for column in LAYOUT_COLUMNS)

    @property
    def pair(self) -> str:
        return f"{self.family} {self.topology['machine']}"


def measured_figures(row: rows.Row) -> Array:
    tpot_ms, ttft_ms, e2e_ms, throughput = (
        float(row[column] or "nan")
        for column in ("tpot_mean_ms", "ttft_mean_ms", "e2e_mean_ms", "output_tok_per_s")
    )
    if np.isnan(tpot_ms):
        tpot_ms = (e2e_ms - ttft_ms) / (rows.count(row, "output_len") - 1)
    return np.array([tpot_ms, ttft_ms, throughput])


def read_measured(data_folder: Path, scratch: Path) -> list[Run]:
    """Without the rows that failed their source's sanity check, or lack a config or an acceptance
    length."""
    runs = []
    for row in rows.read_runs(data_folder) + rows.read_points(data_folder):
        try:
            topology = rows.topology(row, data_folder, scratch)
        except rows.Refused:
            continue
        if row.get("check", "ok") == "ok":
            family = json.loads(Path(topology["model"]).read_text()).get("model_type", "")
            runs.append(Run(row, topology, measured_figures(row), family))
    return runs


def folds(keys: list[str], most: int) -> list[int]:
    """A fold for each key, the same for equal keys. With few keys, each has a fold of its own."""
    distinct = sorted(set(keys), key=lambda key: zlib.crc32(key.encode()))
    fold_of = {key: place % most for place, key in enumerate(distinct)}
    return [fold_of[key] for key in keys]
