"""Compares a real engine's scheduler with Orrery's model of it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from orrery import _core
from orrery._input import Topology, topology_input
from orrery._job import Job, Progress
from orrery.results import Result


@dataclass(frozen=True, repr=False)
class ConformResult(Result):
    @property
    def identical(self) -> bool:
        """Whether every step and every request was the same with both schedulers."""
        return bool(self.summary["identical"])


def conform(
    topology: Topology | None = None,
    *,
    set: Mapping[str, object] | None = None,
    extensions: Mapping[str, object] | None = None,
    threads: int | None = None,
    nodes: int = 0,
    on_progress: Callable[[Progress], object] | None = None,
) -> ConformResult:
    """Runs a topology with both schedulers, and finds the first step at which they part."""
    job = Job(threads, nodes, extensions=extensions, on_progress=on_progress)
    return ConformResult(**job.call(_core.conform, topology=topology_input(topology, set)))
