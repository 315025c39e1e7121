"""Orrery simulates LLM serving clusters: latency, throughput and memory.

>>> result = orrery.run("cluster.yaml", set={"engines.main.replicas": 8})
>>> result.summary["p99_ttft_ms"]
"""

from orrery import _core
from orrery._core import (
    Batch,
    Context,
    Deployment,
    EngineRequest,
    EngineView,
    Load,
    Replica,
    Request,
)
from orrery._job import Progress
from orrery._sweep import sweep
from orrery.conformance import ConformResult, conform
from orrery.control import attach, detach, inspect, pause, resume
from orrery.errors import HostLostError, InputError, Problem
from orrery.extensions import CostSource, Decline, Lp, RouterPolicy, SchedulingPolicy, Term
from orrery.jobs import calibrate, check, compare, plan, run
from orrery.plugins import load_plugin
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
    "Batch",
    "CalibrateResult",
    "CheckResult",
    "CompareResult",
    "ConformResult",
    "Context",
    "CostSource",
    "Decline",
    "Deployment",
    "EngineRequest",
    "EngineView",
    "HostLostError",
    "InputError",
    "Load",
    "Lp",
    "PlanResult",
    "Problem",
    "Progress",
    "Replica",
    "Request",
    "Requests",
    "RouterPolicy",
    "RunResult",
    "SchedulingPolicy",
    "SweepResult",
    "Term",
    "attach",
    "calibrate",
    "check",
    "compare",
    "conform",
    "detach",
    "inspect",
    "load_plugin",
    "pause",
    "plan",
    "resume",
    "run",
    "sweep",
]
