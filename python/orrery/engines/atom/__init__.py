"""ATOM's own scheduler and block manager, with no model behind them."""

import hashlib
import importlib.util
import logging
from pathlib import Path

from orrery.engines.coverage import missing_module, require_plain_rank
from orrery.engines.protocol import Loop, Rank
from orrery.errors import InputError

TESTED_COMMIT = "ffdf3bb5d"
# A checkout states no version, so it is known by the files that the adapter runs.
_FILES = ("block_manager.py", "block_pool.py", "scheduler.py", "sequence.py")
_TESTED_DIGEST = "97fa39534fac24ac"
_REMEDY = f"Put commit {TESTED_COMMIT} of ROCm/ATOM on PYTHONPATH, or set scheduler to modelled."


def installed_version() -> str:
    package = importlib.util.find_spec("atom")
    folder = Path(package.origin).with_name("model_engine") if package and package.origin else None
    if folder is None or not folder.is_dir():
        raise InputError("scheduler is real, but ATOM is not installed", _REMEDY)
    source = b"".join(path.read_bytes() for name in _FILES if (path := folder / name).exists())
    if not hashlib.sha256(source).hexdigest().startswith(_TESTED_DIGEST):
        raise InputError(
            f"the scheduler of ATOM in {folder} is not the one that Orrery was tested with",
            _REMEDY,
        )
    return "0.1"


def start(rank: Rank) -> Loop:
    require_plain_rank("ATOM", rank, {"async_scheduling": True, "scheduling_policy": "fcfs"})
    try:
        from orrery.engines.atom.loop import AtomLoop
    except ModuleNotFoundError as error:
        raise missing_module("ATOM", error) from error
    # It logs each step that has a prompt.
    logging.getLogger("atom").setLevel(logging.CRITICAL)
    return AtomLoop(rank)
