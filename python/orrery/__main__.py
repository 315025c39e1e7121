"""The `orrery` command of the package, which is also what `--nodes` starts."""

import os
import signal
import sys

from orrery import _core, plugins
from orrery._extensions import Extensions
from orrery._job import COMMAND
from orrery.errors import InputError


def _take_plugins(words: list[str]) -> tuple[list[str], list[str]]:
    """The files of `--plugin`, wherever it stands, and the other words."""
    files, others = [], []
    rest = iter(words)
    for word in rest:
        flag, equals, file = word.partition("=")
        if flag != "--plugin":
            others.append(word)
        elif file := file if equals else next(rest, ""):
            files.append(file)
        else:
            raise InputError("--plugin needs a file", "Write it like '--plugin my_policy.py'.")
    return files, others


def _load_plugins(files: list[str]) -> Extensions:
    found: dict[str, object] = {}
    for file in {os.path.abspath(file): file for file in files}.values():
        for name, extension in plugins.load_plugin(file).items():
            if found.setdefault(name, extension) is not extension:
                raise InputError(f"{file}: an earlier plugin also has {name!r}", "Rename one.")
    return Extensions(found)


def main() -> int:
    # Python's handler only sets a flag, which nothing would look at until the command had ended.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # hwloc's plugins find devices, which Orrery does not need.
    os.environ.setdefault("HWLOC_PLUGINS_PATH", "")
    try:
        files, words = _take_plugins(sys.argv[1:])
        own_command = COMMAND + [f"--plugin={os.path.abspath(file)}" for file in files]
        extensions = _load_plugins(files)
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    with plugins.registered(extensions.given):
        return _core.main([os.fsencode(word) for word in words], extensions, own_command)


if __name__ == "__main__":
    sys.exit(main())
