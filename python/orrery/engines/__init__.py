"""Adapters that run real engines' own schedulers, for pools with `scheduler: real`."""

import json
from importlib import import_module
from typing import Any

from orrery.engines.protocol import Arrival, Load, Loop, Rank, Turn

#: Each is a module here, which is imported only when a pool asks for it.
NAMES = ("vllm", "sglang", "atom")


def installed_version(engine: str) -> str:
    return str(import_module(f"{__name__}.{engine}").installed_version())


class Driver:
    """One rank's loop, as the library calls it: once for each turn."""

    def __init__(self, engine: str, rank_json: str) -> None:
        rank = Rank(**json.loads(rank_json))
        self._loop: Loop = import_module(f"{__name__}.{engine}").start(rank)

    def turn(self, arrivals: list[Any], ended_transfers: list[int],
             aborts: list[int]) -> tuple[Turn, Load]:
        loop = self._loop
        for fields in arrivals:
            loop.add(Arrival(*fields))
        for request in ended_transfers:
            loop.end_transfer(request)
        for request in aborts:
            loop.abort(request)
        return loop.turn(), loop.load()

    def close(self) -> None:
        self._loop.close()
        del self._loop
