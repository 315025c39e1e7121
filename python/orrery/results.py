"""What the jobs return. Each result holds the command's own output, and can be pickled."""

import csv
import html
import io
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from orrery.errors import Problem

if TYPE_CHECKING:
    import pandas


def _table_of(text: str, text_columns: Iterable[str]) -> "pandas.DataFrame":
    import pandas

    # By default, pandas takes a name such as "NA" for a missing value.
    return pandas.read_csv(
        io.StringIO(text),
        dtype=dict.fromkeys(text_columns, str),
        keep_default_na=False,
        na_values=[""],
    )


@dataclass(frozen=True, repr=False)
class Result:
    #: What the command prints with `--json`.
    json: str
    #: What the command prints.
    text: str
    warnings: list[Problem]

    @cached_property
    def summary(self) -> dict[str, Any]:
        """`json`, as a dict."""
        return dict(json.loads(self.json))

    def __repr__(self) -> str:
        return self.text.rstrip("\n")


@dataclass(frozen=True, repr=False)
class _ResultWithReport(Result):
    #: The text of report.html.
    report_html: str

    def _repr_html_(self) -> str:
        # Without allow-same-origin, the page's scripts cannot reach the notebook or its kernel.
        return (
            f'<iframe sandbox="allow-scripts" title="Orrery report" '
            f'style="width: 100%; height: 48rem; border: 0" '
            f'srcdoc="{html.escape(self.report_html)}"></iframe>'
        )


@dataclass(frozen=True, repr=False)
class Requests:
    """The rows of requests.csv. Each is a dict, in which an empty cell is None."""

    #: The text of requests.csv.
    csv: str

    _TEXT_COLUMNS = ("replica", "outcome", "class")

    def __len__(self) -> int:
        return self.csv.count("\n") - 1

    def __iter__(self) -> Iterator[dict[str, Any]]:
        for row in csv.DictReader(io.StringIO(self.csv)):
            yield {
                name: (cell if name in self._TEXT_COLUMNS else json.loads(cell)) if cell else None
                for name, cell in row.items()
            }

    def to_pandas(self) -> "pandas.DataFrame":
        return _table_of(self.csv, self._TEXT_COLUMNS)

    def __repr__(self) -> str:
        return f"<{len(self)} requests>"


@dataclass(frozen=True, repr=False)
class RunResult(_ResultWithReport):
    """`summary` is summary.json."""

    requests: Requests


@dataclass(frozen=True, repr=False)
class PlanResult(_ResultWithReport):
    """`summary` is plan.json."""


@dataclass(frozen=True, repr=False)
class SweepResult(Result):
    #: What the command prints with `--csv`.
    csv: str

    @property
    def rows(self) -> list[dict[str, Any]]:
        """One for each combination, with its `set`, `figures` and `verdict`."""
        return list(self.summary["rows"])

    def to_pandas(self) -> "pandas.DataFrame":
        """`csv`, as a table."""
        return _table_of(self.csv, ["verdict"])


@dataclass(frozen=True, repr=False)
class CheckResult(Result):
    #: One for each pool that does not fit in memory.
    misfits: list[Problem]

    @property
    def fits(self) -> bool:
        return not self.misfits


@dataclass(frozen=True, repr=False)
class CompareResult(Result):
    """`summary` has the `runs`, and the `errors` over all of them."""


@dataclass(frozen=True, repr=False)
class CalibrateResult(Result):
    #: The fit as YAML, to list after the machine's other parts. Empty if it is worse than none.
    fragment: str
