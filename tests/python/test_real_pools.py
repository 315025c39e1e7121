"""Pools that run the real vLLM are LPs like any other."""

import copy
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec

import pytest

import orrery

pytestmark = pytest.mark.skipif(find_spec("vllm") is None, reason="vLLM is not installed")

POOL = {"max_model_len": 8000, "num_gpu_blocks_override": 400}
REAL = {"engines.a.scheduler": "real"}


@pytest.fixture
def mixed(small):
    """Pool `a` has two ranks, and becomes real under REAL."""
    topology = copy.deepcopy(small)
    topology["model"] = "qwen3-30b-a3b"
    topology["traffic"]["requests"] = 30
    topology["engines"] = {"a": {**POOL, "data_parallel_size": 2}, "b": POOL}
    return topology


def test_real_ranks_give_the_models_requests_on_any_threads_and_hosts(mixed):
    real = orrery.run(mixed, set=REAL)
    assert real.requests.csv == orrery.run(mixed).requests.csv
    for placement in ({"threads": 2}, {"nodes": 1}):
        assert orrery.run(mixed, set=REAL, **placement).json == real.json


def test_a_real_rank_can_be_inspected_and_a_real_pool_attached(mixed, tmp_path, wait_for):
    control = tmp_path / "run.control"
    with ThreadPoolExecutor() as pool:
        run = pool.submit(orrery.run, mixed, set=REAL, control=control, pause_at="600ms")
        wait_for(lambda: control.exists() and orrery.inspect(control)["paused"])
        try:
            assert orrery.inspect(control, "a-0.rank-1")["turns"] > 0
            attached = pool.submit(orrery.attach, control,
                                   {"engines": {"late": {**POOL, "scheduler": "real"}}})
            wait_for(lambda: "late-0" in json.dumps(orrery.inspect(control)))
        finally:
            orrery.resume(control)
        attached.result()
    assert any(row["replica"] == "late-0" for row in run.result().requests)
    assert run.result().summary["completed"] == 30


def test_the_command_says_where_the_schedulers_part(small, tmp_path):
    plugin = tmp_path / "one_seat.py"
    plugin.write_text(
        "from vllm.v1.core.sched.async_scheduler import AsyncScheduler\n"
        "class OneSeat(AsyncScheduler):\n"
        "    def schedule(self, *args, **kwargs):\n"
        "        self.max_num_active_reqs = 1\n"
        "        return super().schedule(*args, **kwargs)\n")
    small["engines"] = {"main": {**POOL, "scheduler": "real", "scheduler_cls": "OneSeat"}}
    topology = tmp_path / "topology.json"
    topology.write_text(json.dumps(small))
    done = subprocess.run(
        [sys.executable, "-m", "orrery", "conform", topology, "--plugin", plugin, "--json"],
        stdout=subprocess.PIPE, text=True)
    assert done.returncode == 4
    parting = json.loads(done.stdout)["parting"]
    assert (parting["real"]["prefill_tokens"], parting["real"]["decode_requests"]) == (0, 1)
    assert parting["modelled"]["prefill_tokens"] > 0
