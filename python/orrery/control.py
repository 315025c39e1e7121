"""Steering a running simulation, through the file that `run(control=FILE)` wrote.

The run may be on another thread of this process, in another process or on another host.
"""

import json
from collections.abc import Callable, Mapping
from typing import Any

from orrery import _core
from orrery._input import Path, Topology, path_text, topology_input
from orrery._job import Job


def _ask(function: Callable[[Job, Any], str], control: Path, **request: object) -> dict[str, Any]:
    return dict(json.loads(Job().call(function, control=path_text(control), **request)))


def inspect(control: Path, lp: str | None = None) -> dict[str, Any]:
    """The table of LPs, or one actor's state: what `orrery inspect --json` prints."""
    return _ask(_core.inspect, control, lp=lp)


def pause(control: Path) -> float:
    """Holds the run, and returns the simulated second at which it stands."""
    return float(_ask(_core.pause, control)["time_s"])


def resume(control: Path) -> float | None:
    """Lets the run go on. Returns the simulated second of its pause, if it was paused."""
    time_s = _ask(_core.resume, control)["time_s"]
    return None if time_s is None else float(time_s)


def detach(control: Path, pool: str) -> float:
    """Makes a pool leave, and returns the simulated second at which it starts to drain."""
    return float(_ask(_core.detach, control, pool=pool)["time_s"])


def attach(
    control: Path,
    pools: Topology | None = None,
    *,
    extensions: Mapping[str, object] | None = None,
    threads: int | None = None,
) -> None:
    """Adds the pools under `engines` of a file or a dict, and hosts them until the run ends.

    Without `pools`, each kind of LP in `extensions` is a pool of one, under its own name.
    """
    job = Job(threads, extensions=extensions)
    job.call(_core.attach, control=path_text(control), topology=topology_input(pools, None))
