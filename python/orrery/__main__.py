"""The `orrery` command of the package, which is also what `--nodes` starts."""

import os
import signal
import sys

from orrery import _core
from orrery._job import COMMAND


def main() -> int:
    # Python's handler only sets a flag, which nothing would look at until the command had ended.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # hwloc's plugins find devices, which Orrery does not need.
    os.environ.setdefault("HWLOC_PLUGINS_PATH", "")
    return _core.main([os.fsencode(word) for word in sys.argv[1:]], {}, COMMAND)


if __name__ == "__main__":
    sys.exit(main())
