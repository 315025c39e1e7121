"""`sweep`, whose runs may go to any executor."""

from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor, Future
from functools import partial

from orrery import _core
from orrery._input import Path, Topology, assignments, listed, path_text, topology_input
from orrery._job import Job, Progress
from orrery.errors import InputError
from orrery.results import SweepResult


def _figures_of_run(topology: str, extensions: Mapping[str, object]) -> str:
    return Job(extensions=extensions).call(_core.figures_of_run, resolved=topology)


def _run_all(executor: Executor, job: Job, topologies: list[str]) -> list[str]:
    futures: list[Future[str]] = []
    try:
        for topology in topologies:
            futures.append(executor.submit(_figures_of_run, topology, job.extensions.given))
        figures: list[str] = []
        for future in futures:
            figures.append(future.result())
            job.report("runs", len(figures), len(futures), len(figures) / len(futures), 0)
        return figures
    except BaseException:
        for future in futures:
            future.cancel()
        raise


def sweep(
    topology: Topology | None = None,
    search: Mapping[str, Iterable[object]] | None = None,
    *,
    seeds: int = 10,
    figures: str | Iterable[str] = (),
    executor: Executor | None = None,
    set: Mapping[str, object] | None = None,
    extensions: Mapping[str, object] | None = None,
    control: Path | None = None,
    threads: int | None = None,
    nodes: int = 0,
    allow_start_commands: bool = False,
    on_progress: Callable[[Progress], object] | None = None,
) -> SweepResult:
    """Runs each combination of the values in `search` with several seeds, and compares them.

    `figures` are those to judge by. With an `executor`, each run is one of its tasks.
    """
    if executor is not None and (nodes or control):
        raise InputError("an executor cannot go with nodes or control", "Leave one of them out.")
    job = Job(threads, nodes, allow_start_commands, extensions, on_progress)
    fields = job.call(
        _core.sweep,
        topology=topology_input(topology, set),
        search=assignments(search, "search"),
        seeds=seeds,
        figures=listed(figures),
        control=path_text(control),
        run_all=None if executor is None else partial(_run_all, executor, job),
    )
    return SweepResult(**fields)
