"""Prints the CPU time that Orrery adds to the real vLLM's own, as a share, and vLLM's for a step.

Usage: overhead.py TOPOLOGY. The time in which engines start is left out of both.
"""

import sys
import time
from collections import Counter
from typing import Any

import orrery
from orrery.engines.vllm import setting_up

with setting_up():
    from vllm.sampling_params import SamplingParams
    from vllm.v1.engine.core import EngineCore
    from vllm.v1.request import Request

    from orrery.engines.vllm.executor import SimulatedExecutor
    from orrery.engines.vllm.loop import VllmLoop

spent_ns: Counter[str] = Counter()
calls: Counter[str] = Counter()


def charge(account: str, owner: type, method: str) -> None:
    function = getattr(owner, method)

    def timed(*arguments: Any, **keywords: Any) -> Any:
        began_ns = time.thread_time_ns()
        result = function(*arguments, **keywords)
        spent_ns[account] += time.thread_time_ns() - began_ns
        calls[account] += 1
        return result

    setattr(owner, method, timed)


def timer_cost_ns() -> tuple[float, float]:
    """What `charge` adds to a call: within the time that it counts, and outside that."""

    class Idle:
        def rest(self) -> None:
            pass

    charge("idle", Idle, "rest")
    idle, began_ns = Idle(), time.thread_time_ns()
    for _ in range(20_000):
        idle.rest()
    outside_ns = time.thread_time_ns() - began_ns - spent_ns["idle"]
    return spent_ns["idle"] / calls["idle"], outside_ns / calls["idle"]


def main() -> None:
    within_ns, outside_ns = timer_cost_ns()
    for name in ("step", "step_with_batch_queue", "post_step", "add_request"):
        charge("core", EngineCore, name)
    charge("core", Request, "__init__")
    charge("core", SamplingParams, "__post_init__")
    charge("executor", SimulatedExecutor, "execute_model")
    charge("start", VllmLoop, "__init__")
    began_ns = time.process_time_ns()
    steps = orrery.run(sys.argv[1], threads=1).summary["engine_steps"]
    all_ns = (time.process_time_ns() - began_ns - spent_ns["start"]
              - (calls["core"] + calls["executor"]) * (within_ns + outside_ns))
    own_ns = (spent_ns["core"] - calls["core"] * within_ns
              - spent_ns["executor"] - calls["executor"] * outside_ns)
    print(f"{all_ns / own_ns - 1:.3f} {own_ns / steps / 1000:.0f}")


if __name__ == "__main__":
    main()
