"""The installed vLLM's own `EngineCore`, with no GPU and no weights.

This module does not import vLLM, which takes seconds, until an engine starts. The others do.
"""

import logging
import os
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import metadata

from orrery.engines.protocol import Loop, Rank
from orrery.errors import InputError

TESTED_RELEASES = ("0.36",)

# Left alone, vLLM reports its use, looks up its own address over the network, and logs to standard
# output.
_ENVIRONMENT = {
    "VLLM_NO_USAGE_STATS": "1",
    "DO_NOT_TRACK": "1",
    "VLLM_HOST_IP": "127.0.0.1",
    "GLOO_SOCKET_IFNAME": "lo",
    "HF_HUB_OFFLINE": "1",
    "VLLM_LOGGING_LEVEL": os.environ.get("VLLM_LOGGING_LEVEL", "CRITICAL"),
}
_REMEDY = (f"Install vLLM {TESTED_RELEASES[-1]}: `scripts/python --engines` does so without CUDA. "
           "Or use `scheduler: modelled`.")
# Held while an engine starts, since vLLM then changes state that the whole process shares.
_lock = threading.RLock()
_depth = 0


def platform_plugin() -> str | None:
    """The `vllm.platform_plugins` entry point, which every program that uses vLLM calls."""
    return f"{__name__}.platform.SimulatedPlatform" if _depth > 0 else None


def installed_version() -> str:
    try:
        version = metadata.version("vllm")
    except metadata.PackageNotFoundError:
        raise InputError("`scheduler: real` needs vLLM, which is not installed", _REMEDY) from None
    if ".".join(version.split(".")[:2]) not in TESTED_RELEASES:
        raise InputError(f"vLLM {version} is installed, but `scheduler: real` was tested only with "
                         + " and ".join(TESTED_RELEASES), _REMEDY)
    return version


@contextmanager
def setting_up() -> Iterator[None]:
    """Meanwhile, vLLM is quiet, keeps off the network and takes the simulated platform."""
    global _depth
    with _lock, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        # The variable comes too late if the program has imported vLLM. PyTorch would miss Triton.
        for logger in ("vllm", "torch._library.triton"):
            logging.getLogger(logger).setLevel(_ENVIRONMENT["VLLM_LOGGING_LEVEL"].upper())
        before = {name: os.environ[name] for name in _ENVIRONMENT if name in os.environ}
        os.environ.update(_ENVIRONMENT)
        _depth += 1
        try:
            yield
        finally:
            _depth -= 1
            for name in _ENVIRONMENT:
                del os.environ[name]
            os.environ.update(before)


def start(rank: Rank) -> Loop:
    installed_version()
    with setting_up():
        try:
            from orrery.engines.vllm.loop import VllmLoop
        except ModuleNotFoundError as error:
            raise InputError(f"vLLM needs the module {error.name}, which is not installed",
                             _REMEDY) from error
        return VllmLoop(rank)
