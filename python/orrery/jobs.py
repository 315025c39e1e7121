"""The jobs. Each is the command of the same name, and an argument is the flag of the same name.

A topology is a file's path or a dict, and `set` maps dotted keys to values that are laid over it.
"""

from collections.abc import Callable, Iterable, Mapping
from os import PathLike

from orrery import _core
from orrery._input import Duration, Path, Topology, duration_text, path_text, topology_input
from orrery._job import Job, Progress
from orrery.results import CalibrateResult, CheckResult, CompareResult, Requests, RunResult


def check(
    topology: Topology | None = None,
    *,
    set: Mapping[str, object] | None = None,
    extensions: Mapping[str, object] | None = None,
    threads: int | None = None,
    nodes: int = 0,
) -> CheckResult:
    """Validates a topology without running it. A pool that does not fit is no exception."""
    job = Job(threads, nodes, extensions=extensions)
    return CheckResult(**job.call(_core.check, topology=topology_input(topology, set)))


def run(
    topology: Topology | None = None,
    *,
    set: Mapping[str, object] | None = None,
    extensions: Mapping[str, object] | None = None,
    out: Path | None = None,
    trace_out: Path | None = None,
    timeline: Path | None = None,
    control: Path | None = None,
    pause_at: Duration | None = None,
    give_up_after: Duration | None = None,
    abort_on_refusal: bool = False,
    threads: int | None = None,
    nodes: int = 0,
    allow_start_commands: bool = False,
    on_progress: Callable[[Progress], object] | None = None,
) -> RunResult:
    """Simulates a topology."""
    fields = Job(threads, nodes, allow_start_commands, extensions, on_progress).call(
        _core.run,
        topology=topology_input(topology, set),
        out=path_text(out),
        trace_out=path_text(trace_out),
        timeline=path_text(timeline),
        control=path_text(control),
        pause_at=duration_text(pause_at),
        give_up_after=duration_text(give_up_after),
        abort_on_refusal=abort_on_refusal,
    )
    return RunResult(requests=Requests(fields.pop("requests_csv")), **fields)


def _paths(files: Path | Iterable[Path]) -> list[str | None]:
    return [path_text(file) for file in ([files] if isinstance(files, (str, PathLike)) else files)]


def compare(
    topology: Topology | None,
    files: Path | Iterable[Path],
    *,
    set: Mapping[str, object] | None = None,
    extensions: Mapping[str, object] | None = None,
    random_range_ratio: float | None = None,
    threads: int | None = None,
    on_progress: Callable[[Progress], object] | None = None,
) -> CompareResult:
    """Simulates each benchmark in `files`, and sets the predictions beside the measurements."""
    fields = Job(threads, extensions=extensions, on_progress=on_progress).call(
        _core.compare,
        topology=topology_input(topology, set),
        files=_paths(files),
        random_range_ratio=random_range_ratio,
    )
    return CompareResult(**fields)


def calibrate(
    topology: Topology | None,
    files: Path | Iterable[Path],
    *,
    set: Mapping[str, object] | None = None,
    extensions: Mapping[str, object] | None = None,
    random_range_ratio: float | None = None,
    out: Path | None = None,
    threads: int | None = None,
    on_progress: Callable[[Progress], object] | None = None,
) -> CalibrateResult:
    """Fits a few of the machine's coefficients to the benchmarks in `files`."""
    fields = Job(threads, extensions=extensions, on_progress=on_progress).call(
        _core.calibrate,
        topology=topology_input(topology, set),
        files=_paths(files),
        random_range_ratio=random_range_ratio,
        out=path_text(out),
    )
    return CalibrateResult(**fields)
