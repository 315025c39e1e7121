"""Python's values, written as the library reads them."""

import json
import numbers
import os
from collections.abc import Iterable, Mapping
from datetime import timedelta
from types import SimpleNamespace
from typing import Any

from orrery.errors import InputError

Path = str | os.PathLike[str]
#: A file, or what one would hold.
Topology = Path | Mapping[str, Any]
#: Text with a unit, such as "30s".
Duration = str | timedelta


def _plain(value: object) -> object:
    """What stands in JSON for a path, a duration, one of NumPy's numbers or any collection."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, timedelta):
        return duration_text(value)
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, numbers.Real):
        return float(value)
    if isinstance(value, Iterable) and not isinstance(value, (bytes, set, frozenset)):
        return list(value)
    raise TypeError(f"it holds {value!r}")


def json_text(value: object, what: str) -> str:
    try:
        return json.dumps(value, default=_plain, ensure_ascii=False)
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(
            f"{what} cannot be part of a topology: {error}",
            "Use dicts, lists, strings, numbers, booleans and None.",
        ) from None


def assignments(values: Mapping[str, object] | None, argument: str) -> list[str]:
    """Each as `KEY=VALUE`, for `--set` and `--search`."""
    if not isinstance(values, Mapping | None):
        raise InputError(
            f"{argument} cannot be {values!r}", "Give a dict, whose keys are like 'traffic.rate'."
        )
    return [f"{key}={json_text(value, key)}" for key, value in (values or {}).items()]


def topology_input(topology: Topology | None, set: Mapping[str, object] | None) -> SimpleNamespace:
    file, text = None, None
    if isinstance(topology, Mapping):
        text = json_text(topology, "the dict")
    elif isinstance(topology, str | os.PathLike):
        file = path_text(topology)
    elif topology is not None:
        raise InputError(f"a topology cannot be {topology!r}", "Give a file's path, or a dict.")
    return SimpleNamespace(file=file, text=text, set=assignments(set, "set"))


def listed(values: Path | Iterable[Path]) -> list[str | None]:
    """Names or paths, where one stands for a list of one."""
    return list(map(path_text, [values] if isinstance(values, (str, os.PathLike)) else values))


def may_have_hosts(topology: Any) -> bool:
    """False only if what `topology_input` gave certainly has no key `hosts`."""
    if topology is None:
        return False
    if topology.file is None:
        return "hosts" in f"{topology.text} {topology.set}"
    # A pipe can be read only once, and a file that cannot be read is for the library to report.
    if not (os.path.isfile(topology.file) and os.access(topology.file, os.R_OK)):
        return True
    with open(topology.file, "rb") as file:
        # Without its zero bytes, UTF-16 reads as ASCII does.
        return "hosts" in f"{topology.set}" or b"hosts" in file.read(1 << 24).replace(b"\0", b"")


def path_text(path: Path | None) -> str | None:
    text = os.fspath(path) if isinstance(path, os.PathLike) else path
    if isinstance(text, str) and "\0" in text:
        raise InputError(f"a path cannot be {text!r}", "Leave the null character out.")
    return text


def duration_text(duration: Duration | None) -> str | None:
    if isinstance(duration, timedelta):
        return f"{duration // timedelta(microseconds=1)}us"
    return None if duration is None else str(duration)
