"""A job's extensions, sorted by kind for the library, and how they reach its other processes."""

import functools
import importlib
import logging
import numbers
import os
import sys
import tempfile
import threading
import typing
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from orrery import _core, plugins
from orrery.errors import InputError
from orrery.extensions import CostSource, Decline, Lp, RouterPolicy, SchedulingPolicy, Species, Term

_SPECIES = typing.get_args(Species)
#: How long a cancelled job waits for its extensions to return, before it interrupts them.
_PATIENCE_S = 2.0

# The plugin file that a job writes for its nodes.
_FILE_FOR_NODES = """\
import pickle
import sys

from orrery import plugins

sys.path[:] = {path!r}
for module, file in {files!r}.items():
    plugins.import_file(file, module)
extensions = {{name: pickle.loads(data) for name, data in {pickled!r}.items()}}
"""


@dataclass(frozen=True)
class _LpKind:
    make: Callable[[], Lp]
    serves_requests: bool
    peer_lookahead_s: float | None
    uses_gpus: bool


def _plain_term(term: object) -> tuple[str, float, int, str]:
    if not isinstance(term, Term):
        raise TypeError(f"a price is a number of seconds or a list of orrery.Term, not {term!r}")
    if term.species not in _SPECIES:
        raise ValueError(f"the species {term.species!r} is not one of {', '.join(_SPECIES)}")
    return str(term.name), float(term.seconds), _SPECIES.index(term.species), str(term.detail)


def _plain_answer(answer: object) -> str | list[tuple[str, float, int, str]]:
    if isinstance(answer, Decline):
        return str(answer.reason)
    if isinstance(answer, numbers.Real):
        return [("step", float(answer), 0, "")]
    return list(map(_plain_term, answer if isinstance(answer, list | tuple) else [answer]))


def _cost_source(make: Callable[[], CostSource]) -> Callable[..., object]:
    # It is made on first use, so that only a source that a topology names loads its tables.
    source = functools.cache(make)
    return lambda deployment, batch: _plain_answer(source().price(deployment, batch))


def _lp_kind(name: str, make: Callable[[], Lp], kind: type[Lp]) -> _LpKind:
    lookahead_s = kind.peer_lookahead_s
    if lookahead_s is not None and not (
        isinstance(lookahead_s, int | float) and 0 < lookahead_s < 1e9
    ):
        raise InputError(
            f"the kind {name!r} cannot have a peer_lookahead_s of {lookahead_s!r}",
            "Give a number of seconds above zero, or None.",
        )
    return _LpKind(make, kind.on_request is not Lp.on_request, lookahead_s, bool(kind.uses_gpus))


def _class_of(extension: Any) -> Any:
    return extension.func if isinstance(extension, functools.partial) else extension


class Extensions:
    """The library reads its attributes."""

    def __init__(self, given: Mapping[str, Any] | None) -> None:
        if not isinstance(given, Mapping | None):
            raise InputError(f"extensions cannot be {given!r}", "Give a dict of classes by name.")
        self.given = dict(given or {})
        self.router_policies: dict[str, Callable[[], RouterPolicy]] = {}
        self.scheduling_policies: dict[str, Callable[[], SchedulingPolicy]] = {}
        self.cost_sources: dict[str, Callable[..., object]] = {}
        self.lp_kinds: dict[str, _LpKind] = {}
        self.gate = _core.Gate()
        for name, extension in self.given.items():
            self._add(name, extension)

    def _add(self, name: object, extension: Any) -> None:
        kind = _class_of(extension)
        if not isinstance(name, str) or not isinstance(kind, type):
            raise InputError(
                f"extensions cannot have {name!r}: {extension!r}",
                "Give a name and a class, of which Orrery makes the objects. To pass it "
                "arguments, give functools.partial(CLASS, ARGUMENTS).",
            )
        if issubclass(kind, RouterPolicy):
            self.router_policies[name] = extension
        elif issubclass(kind, SchedulingPolicy):
            self.scheduling_policies[name] = extension
        elif issubclass(kind, CostSource):
            self.cost_sources[name] = _cost_source(extension)
        elif issubclass(kind, Lp):
            self.lp_kinds[name] = _lp_kind(name, extension, kind)
        # Any other class is a real engine's scheduler, which `plugins.find_class` finds.

    def interrupt_soon(self) -> None:
        """The job is cancelled, and an extension that is slow or stuck must not hold it up."""
        if self.given:
            timer = threading.Timer(_PATIENCE_S, self.gate.shut)
            timer.daemon = True
            timer.start()

    @contextmanager
    def in_use(self, may_start_nodes: bool) -> Iterator[list[str]]:
        """Lasts for a job. Gives the words with which `python -m orrery` gets them too."""
        with plugins.registered(self.given):
            if not (self.given and may_start_nodes):
                yield []
                return
            with tempfile.TemporaryDirectory("-orrery") as folder:
                path = os.path.join(folder, "extensions_of_the_job.py")
                with open(path, "w", encoding="utf-8") as file:
                    file.write(self._file_for_nodes())
                yield ["--plugin", path]

    def _file_for_nodes(self) -> str:
        # Unlike pickle, it can carry a class that was defined in a script or a notebook.
        cloudpickle = importlib.import_module("cloudpickle")
        pickled = {}
        for name, extension in self.given.items():
            try:
                pickled[name] = cloudpickle.dumps(extension)
            except Exception as error:
                # It may be one that no node needs, such as a run's router policy.
                logging.getLogger("orrery").warning("nodes cannot be sent %r: %s", name, error)
        modules = {_class_of(extension).__module__ for extension in self.given.values()}
        files = {name: path for name, path in plugins.files_by_module.items() if name in modules}
        return _FILE_FOR_NODES.format(path=list(map(str, sys.path)), files=files, pickled=pickled)
