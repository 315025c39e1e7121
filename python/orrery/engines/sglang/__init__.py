"""SGLang's own scheduler and radix cache, with no model behind them."""

import logging
import warnings
from importlib import metadata

from orrery.engines.coverage import missing_module, require_plain_rank
from orrery.engines.protocol import Loop, Rank
from orrery.errors import InputError

TESTED_RELEASES = ("1.0.1",)
_REMEDY = f"Install SGLang {TESTED_RELEASES[-1]}, or set scheduler to modelled."


def installed_version() -> str:
    try:
        version = metadata.version("sglang")
    except metadata.PackageNotFoundError:
        raise InputError("scheduler is real, but SGLang is not installed", _REMEDY) from None
    if version.partition("+")[0] not in TESTED_RELEASES:
        raise InputError(
            f"SGLang {version} is installed, but Orrery's adapter was tested only with "
            + ", ".join(TESTED_RELEASES),
            _REMEDY,
        )
    return version


def start(rank: Rank) -> Loop:
    require_plain_rank("SGLang", rank, {"prefill_delay_steps": 0})
    # It warns of each kernel that is absent, and of each retraction.
    logging.getLogger("sglang").setLevel(logging.CRITICAL)
    # As it is imported, it also gives a process that has no log handler one.
    guard = logging.NullHandler()
    logging.root.addHandler(guard)
    try:
        with warnings.catch_warnings(action="ignore"):
            from orrery.engines.sglang.loop import SglangLoop
    except ModuleNotFoundError as error:
        raise missing_module("SGLang", error) from error
    finally:
        logging.root.removeHandler(guard)
    return SglangLoop(rank)
