"""How extensions that are written in Python reach a job's other processes, and the command."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager


@contextmanager
def arguments_for_nodes(extensions: Mapping[str, object]) -> Iterator[list[str]]:
    """Words that give `python -m orrery` these extensions, for as long as the context lasts."""
    yield []
