"""SGLang's own scheduler and radix cache, with no model behind them."""

import logging
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import metadata

from orrery.engines.coverage import missing_module, require_plain_rank
from orrery.engines.protocol import Loop, Rank
from orrery.errors import InputError

TESTED_RELEASES = ("1.0.1",)
_REMEDY = f"Install SGLang {TESTED_RELEASES[-1]}, or set scheduler to modelled."
_IMPORT_LOCK = threading.Lock()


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


@contextmanager
def _quietly() -> Iterator[None]:
    """SGLang warns of each kernel that is absent and of each retraction, and adds a log handler to
    a process that has none."""
    logging.getLogger("sglang").setLevel(logging.CRITICAL)
    placeholder = logging.NullHandler()
    with _IMPORT_LOCK, warnings.catch_warnings(action="ignore"):
        logging.root.addHandler(placeholder)
        try:
            yield
        finally:
            logging.root.removeHandler(placeholder)


def start(rank: Rank) -> Loop:
    require_plain_rank("SGLang", rank, {"prefill_delay_steps": 0})
    try:
        with _quietly():
            from sglang.srt import platforms

            # The platform of a GPU, or of the CPU, would bring in its compiled kernels.
            platforms._current_platform = platforms._current_platform or platforms.SRTPlatform()
            from orrery.engines.sglang.loop import SglangLoop
    except ModuleNotFoundError as error:
        raise missing_module("SGLang", error) from error
    return SglangLoop(rank)
