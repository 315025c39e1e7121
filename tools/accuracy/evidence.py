"""The text of configs/evidence.yaml: which runs were measured, and how wrong a prediction may
be."""
import functools
import json
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import rows
from rows import Keys, Row

# By level, and then by figure: what a prediction is multiplied by to give its low and high end.
Factors = Mapping[str, Mapping[str, Sequence[float]]]

SHIPPED = rows.ROOT / "configs/evidence.yaml"
CELL_KEYS = ("model_type", "machine", "engine", "layout", "split_pools", "drafts")
SPANS = ("gpus", "concurrency", "input_tokens", "output_tokens")
HEADER = ("# What is behind expected_range and evidence: see docs/results.md.\n"
          "# Written by scripts/refit.\nschema_version: 1\n")


@functools.cache
def deployment_traits(deployment: str, orrery: Path) -> Keys:
    """Orrery itself says what kind of deployment this is. One short request is enough for that."""
    traffic = {"requests": 1, "input_tokens": 8, "output_tokens": 2}
    summary = rows.run({**json.loads(deployment), "traffic": traffic}, {}, orrery)
    return dict(summary["evidence"]["traits"])


def requests_in_flight(row: Row) -> float:
    if row.get("request_rate") and row.get("e2e_mean_ms"):  # Little's law.
        return float(row["request_rate"]) * float(row["e2e_mean_ms"]) / 1000
    # Of requests that are all sent at once, half are in flight on average.
    return rows.count(row, "concurrency") or rows.count(row, "num_requests") / 2


def traits_of(row: Row, data_folder: Path, orrery: Path) -> Keys:
    """As `evidence.traits` of a summary, but with the measured load. Raises rows.Refused."""
    with tempfile.TemporaryDirectory() as scratch:
        document = rows.topology(row, data_folder, Path(scratch))
    traits = deployment_traits(json.dumps({**document, "traffic": None}), orrery)
    load = {"concurrency": requests_in_flight(row) / rows.count(row, "replicas", 1),
            "input_tokens": rows.count(row, "input_mean") or rows.count(row, "input_len"),
            "output_tokens": rows.count(row, "output_mean") or rows.count(row, "output_len")}
    return {**traits, "model": row["model"].split("/")[-1],
            **{key: [max(1, round(value))] * 2 for key, value in load.items()}}


def cells_of(runs: Iterable[Keys]) -> list[Keys]:
    cells: dict[str, Keys] = {}
    for run in runs:
        # The checkpoints of one model differ a little in size.
        key = json.dumps([*(run[name] for name in CELL_KEYS), f"{run['parameters']:.1e}"])
        cell = cells.setdefault(key, {**run, "runs": 0})
        cell["runs"] += 1
        cell["model"] = min(cell["model"], run["model"], key=len)
        cell["mechanisms"] = sorted({*cell["mechanisms"], *run["mechanisms"]})
        for name in SPANS:
            cell[name] = [min(cell[name] + run[name]), max(cell[name] + run[name])]
    return [cells[key] for key in sorted(cells)]


def flow(value: object) -> str:
    """YAML on one line. None of the names holds a character that would need quotes."""
    return json.dumps(value).replace('"', "")


def evidence_text(cells: Iterable[Keys], factors: Factors) -> str:
    return (HEADER + "factors:\n"
            + "".join(f"  {level}: {json.dumps(each)}\n" for level, each in factors.items())
            + "cells:\n" + "".join(f"  - {flow(cell)}\n" for cell in cells))


def read_factors(path: Path) -> Factors:
    lines = path.read_text().partition("factors:\n")[2].partition("cells:")[0].splitlines()
    return {level.strip(): json.loads(each) for level, each in (x.split(":", 1) for x in lines)}
