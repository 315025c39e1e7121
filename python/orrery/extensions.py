"""The four kinds of extension. Derive from one, and give it to a job as `extensions={NAME: CLASS}`
or to the command in a file, as `--plugin FILE.py`. Times are simulated seconds.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from orrery._core import (
    Batch,
    Context,
    Deployment,
    EngineRequest,
    EngineView,
    Load,
    Replica,
    Request,
)


class RouterPolicy:
    """Picks a replica for each request. A topology names it as `router.policy`."""

    #: Whether replicas tell the router of requests that end. If not, runs are faster, and
    #: `outstanding` never falls.
    reads_load = True
    #: Whether replicas also report `waiting`, `running` and `kv_usage`.
    reads_reports = False

    def pick(self, request: Request, replicas: Sequence[Replica]) -> int:
        """An index into `replicas`: those that can take the request, in the order of joining."""
        raise NotImplementedError(f"{type(self).__name__} has no method pick")

    def inspect(self) -> Mapping[str, float]:
        """What `orrery inspect` shows for the router, under `values`."""
        return {}


class SchedulingPolicy:
    """Decides the order of a scheduler's queue, what it admits, and whom it preempts.

    A pool names it as `scheduling_policy`. Each scheduler has an object of its own.
    """

    #: Whether every waiting request's key is asked again before each step that has a free seat.
    sorts_each_step = False

    def sort_key(self, request: EngineRequest, engine: EngineView) -> float:
        """The lowest is admitted first. It is asked on arrival, and after a preemption."""
        return 0

    def admit(self, request: EngineRequest, engine: EngineView) -> bool:
        """Whether to admit the first of the queue, for which there is room.

        An engine that has no other work admits it whatever the answer.
        """
        return True

    def victim(self, running: Sequence[EngineRequest], engine: EngineView) -> int | None:
        """The KV cache is full: an index into `running`, or None for the engine's own choice."""
        return None

    def inspect(self) -> Mapping[str, float]:
        """What `orrery inspect` shows for the replica, under `values`."""
        return {}


#: How a number was obtained.
Species = Literal["analytical", "measured", "fitted", "interpolated", "extrapolated"]


@dataclass(frozen=True)
class Term:
    """One part of a step's time."""

    #: A term of `orrery cost price`.
    name: str
    seconds: float
    species: Species = "analytical"
    detail: str = ""


@dataclass(frozen=True)
class Decline:
    """Leaves a step to the next source on the ladder."""

    reason: str


class CostSource:
    """Prices steps. A pool names it as `cost_source`."""

    def price(self, deployment: Deployment, batch: Batch) -> float | Sequence[Term] | Decline:
        """The step's whole time, in seconds or by term.

        It is called ahead of time and more than once for a step, so its answer must follow from
        its arguments alone.
        """
        raise NotImplementedError(f"{type(self).__name__} has no method price")


class Lp:
    """A logical process: a state machine on simulated time. A pool names it as `lp_kind`.

    Each of the pool's `replicas` is an object of its own, and they must share nothing that changes.
    They are replicas behind the router if their class has `on_request`.
    """

    #: The least delay of data among them, if they send any.
    peer_lookahead_s: float | None = None
    #: Whether each holds the GPUs of its pool's layout, as `Context.run_step` needs.
    uses_gpus = False

    def start(self, context: Context) -> None:
        """Called once, on joining. A replica that is lost or restarted is made and started anew."""

    def on_request(self, request: Request, context: Context) -> None:
        """Each must be completed: by emitting all its tokens, or by `Context.complete`."""

    def on_abort(self, request_id: int, context: Context) -> None:
        """The client has given up. What the LP still emits of the request reaches nobody."""

    def on_data(self, sender: int, data: Sequence[int], context: Context) -> None:
        """Four words have come from another member of the pool."""

    def on_timer(self, timer: int, context: Context) -> None:
        """A timer is due."""

    def load(self) -> Load | None:
        """What it reports to the router. None stands for all its requests running, with no KV."""
        return None

    def inspect(self) -> Mapping[str, float]:
        """What `orrery inspect` shows under `values`."""
        return {}
