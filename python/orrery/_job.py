"""What every job has: its options, its progress, and its end when the interpreter exits."""

import atexit
import logging
import os
import sys
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, TypeVar

from orrery._extensions import Extensions
from orrery._input import may_have_hosts
from orrery.errors import Problem

#: Starts the package's command. -P keeps files in the working folder from being imported.
COMMAND = [sys.executable, "-P", "-m", "orrery"]

_Answer = TypeVar("_Answer")
_log = logging.getLogger("orrery")


@dataclass(frozen=True)
class Progress:
    """How far a job has come."""

    #: What is being counted, such as `requests`.
    stage: str
    done: int
    #: 0 if it is not known.
    total: int
    #: How much of the stage is done, from 0 to 1.
    fraction: float
    #: In a run, when the latest request ended.
    simulated_s: float


class _Running:
    """The jobs in progress.

    Python kills a daemon thread that asks for the GIL while it shuts down, and a C++ thread that is
    killed aborts the process. So jobs are ended before that.
    """

    def __init__(self) -> None:
        self.forget()
        atexit.register(self._end_all)
        os.register_at_fork(after_in_child=self.forget)

    def forget(self) -> None:
        self.is_exiting = False
        self._jobs: set[object] = set()
        self._changed = threading.Condition()

    def call(self, work: Callable[[], _Answer]) -> _Answer:
        try:
            self._jobs.add(work)
            return work()
        finally:
            with self._changed:
                self._jobs.discard(work)
                self._changed.notify_all()

    def _end_all(self) -> None:
        with self._changed:
            self.is_exiting = True
            self._changed.wait_for(lambda: not self._jobs)
            self.is_exiting = False  # A later exit handler may start a job of its own.


_running = _Running()


class Job:
    """The options of one job. The library reads its attributes, and calls its methods."""

    def __init__(
        self,
        threads: int | None = None,
        nodes: int = 0,
        allow_start_commands: bool = False,
        extensions: Mapping[str, object] | None = None,
        on_progress: Callable[[Progress], object] | None = None,
    ) -> None:
        self.threads = threads
        self.nodes = nodes
        self.allow_start_commands = allow_start_commands
        self.extensions = Extensions(extensions)
        self.node_program, *self.node_arguments = COMMAND
        self._on_progress = on_progress

    def call(self, function: Callable[["Job", Any], _Answer], **request: object) -> _Answer:
        """Calls a function of `_core` with a request."""
        may_start_nodes = self.nodes != 0 or may_have_hosts(request.get("topology"))
        with self.extensions.in_use(may_start_nodes) as arguments:
            self.node_arguments = COMMAND[1:] + arguments
            return _running.call(lambda: function(self, SimpleNamespace(**request)))

    def report(self, stage: str, done: int, total: int, fraction: float, at_s: float) -> None:
        if _running.is_exiting:
            raise SystemExit  # It ends a thread without a word.
        if self._on_progress is not None:
            self._on_progress(Progress(stage, done, total, fraction, at_s))

    def warn(self, warning: Problem) -> None:
        _log.warning("%s", warning)

    def tell(self, news: str) -> None:
        _log.info("%s", news)
