"""The jobs. Each is the command of the same name, and an argument is the flag of the same name.

A topology is a file's path or a dict, and `set` maps dotted keys to values that are laid over it.
"""

from collections.abc import Callable, Iterable, Mapping

from orrery import _core
from orrery._input import (
    Duration,
    Path,
    Topology,
    assignments,
    duration_text,
    listed,
    path_text,
    topology_input,
)
from orrery._job import Job, Progress
from orrery.results import (
    CalibrateResult,
    CheckResult,
    CompareResult,
    PlanResult,
    Requests,
    RunResult,
)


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


def plan(
    topology: Topology | None = None,
    search: Mapping[str, Iterable[object]] | None = None,
    *,
    set: Mapping[str, object] | None = None,
    extensions: Mapping[str, object] | None = None,
    target_rate: float | None = None,
    target_speedup: float | None = None,
    price_per_gpu_hour: float | Mapping[str, float] | None = None,
    frontier: bool = False,
    machines: str | Iterable[str] = (),
    max_gpus: int | None = None,
    acceptance_length: float | Mapping[int, float] | None = None,
    startup_delay: Duration | None = None,
    out: Path | None = None,
    control: Path | None = None,
    threads: int | None = None,
    nodes: int = 0,
    allow_start_commands: bool = False,
    on_progress: Callable[[Progress], object] | None = None,
) -> PlanResult:
    """Finds the layout that serves the most within the SLO, or the fewest GPUs for a target.

    Prices may be given by machine, and acceptance lengths by the number of tokens drafted.
    """
    given, names = topology_input(topology, set), listed(machines)
    if len(names) == 1:  # As with one --machine, there is then none to choose.
        given.set += assignments({"machine": names.pop()}, "machines")
    fields = Job(threads, nodes, allow_start_commands, extensions, on_progress).call(
        _core.plan,
        topology=given,
        search=assignments(search, "search"),
        target_rate=target_rate,
        target_speedup=target_speedup,
        price_per_gpu_hour=_by_key(price_per_gpu_hour, ""),
        frontier=frontier,
        machines=names,
        max_gpus=max_gpus,
        acceptance_length=_by_key(acceptance_length, 0),
        startup_delay=duration_text(startup_delay),
        out=path_text(out),
        control=path_text(control),
    )
    return PlanResult(**fields)


def _by_key(values: object, key_for_all: object) -> object:
    if isinstance(values, Mapping):
        return dict(values)
    return {} if values is None else {key_for_all: values}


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
        files=listed(files),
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
        files=listed(files),
        random_range_ratio=random_range_ratio,
        out=path_text(out),
    )
    return CalibrateResult(**fields)
