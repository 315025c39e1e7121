"""Orrery simulates LLM serving clusters: latency, throughput and memory.

>>> result = orrery.run("cluster.yaml", set={"engines.main.replicas": 8})
>>> result.summary["p99_ttft_ms"]
"""

from orrery import _core
from orrery._job import Progress
from orrery._sweep import sweep
from orrery.conformance import ConformResult, conform
from orrery.control import attach, detach, inspect, pause, resume
from orrery.errors import HostLostError, InputError, Problem
from orrery.jobs import calibrate, check, compare, plan, run
from orrery.results import (
    CalibrateResult,
    CheckResult,
    CompareResult,
    PlanResult,
    Requests,
    RunResult,
    SweepResult,
)

__version__ = _core.version

__all__ = [
    "CalibrateResult",
    "CheckResult",
    "CompareResult",
    "ConformResult",
    "HostLostError",
    "InputError",
    "PlanResult",
    "Problem",
    "Progress",
    "Requests",
    "RunResult",
    "SweepResult",
    "attach",
    "calibrate",
    "check",
    "compare",
    "conform",
    "detach",
    "inspect",
    "pause",
    "plan",
    "resume",
    "run",
    "sweep",
]
