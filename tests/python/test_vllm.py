"""The adapter of the real vLLM. `scripts/python --engines -m pytest` runs those that need it."""

import json
import os
import subprocess
import sys
from importlib import metadata
from importlib.util import find_spec

import pytest

import orrery
from orrery.engines import vllm as adapter
from orrery.engines.protocol import Arrival, Load, Rank

needs_vllm = pytest.mark.skipif(find_spec("vllm") is None, reason="vLLM is not installed")

SETTINGS = {
    "max_model_len": 256, "max_num_seqs": 4, "max_num_batched_tokens": 64,
    "async_scheduling": False, "enable_chunked_prefill": True, "enable_prefix_caching": True,
    "long_prefill_token_threshold": 0, "scheduling_policy": "fcfs", "scheduler_cls": "",
    "speculative": None, "enable_lora": False, "role": None}
FULL = {"kind": "full", "block_tokens": 16, "window_tokens": 0}


def start(kv={}, **settings):
    cache = {"blocks": 80, "state_blocks": 0, "draft_state_blocks": 0, "cpu_blocks": 0}
    return adapter.start(Rank(0, {**SETTINGS, **settings}, {**cache, "groups": [FULL], **kv}))


def arrival(number, input_tokens, output_tokens, content=(), priority=0):
    return Arrival(number, 0, input_tokens, output_tokens, list(content), priority, 0)


def turns_of(loop):
    turns = [loop.turn()]
    while turns[-1].has_work:
        turns.append(loop.turn())
    return turns


def test_a_missing_or_untested_release_is_refused(monkeypatch, small):
    def missing(name):
        raise metadata.PackageNotFoundError(name)

    for version, message in ((missing, "not installed"), (lambda name: "0.99.1", "0.99.1.*0.36")):
        monkeypatch.setattr(metadata, "version", version)
        with pytest.raises(orrery.InputError, match=message):
            orrery.run(small, set={"engines.main.scheduler": "real"})


def test_the_platform_is_offered_only_while_orrery_starts_vllm():
    environment = dict(os.environ)
    with adapter.setting_up():
        assert adapter.platform_plugin().endswith("SimulatedPlatform")
    assert adapter.platform_plugin() is None
    assert os.environ == environment


@needs_vllm
def test_a_prompt_is_chunked_and_its_prefix_hit_in_the_same_step():
    loop = start()
    loop.add(arrival(7, 70, 2, [(5, 64)]))
    loop.add(arrival(8, 66, 1, [(5, 64)]))
    turns = turns_of(loop)
    assert [turn.prefills for turn in turns] == [[(64, 0)], [(6, 64), (2, 64)], []]
    assert [turn.decode_contexts for turn in turns] == [[], [], [71]]
    assert [turn.started for turn in turns] == [[(7, 0)], [(8, 64)], []]
    assert [turn.finished for turn in turns] == [[], [8], [7]]


@needs_vllm
def test_drafts_are_accepted_so_that_their_running_mean_is_the_acceptance_length():
    loop = start(speculative={"num_speculative_tokens": 3, "acceptance_length": 2.5})
    loop.add(arrival(1, 20, 12))
    assert [len(turn.tokens) for turn in turns_of(loop)] == [1, 2, 3, 2, 3, 1]


@needs_vllm
def test_the_cache_has_the_groups_that_orrery_sized():
    window = {"kind": "window", "block_tokens": 16, "window_tokens": 32}
    loop = start({"groups": [window, window, {**FULL, "block_tokens": 32}], "state_blocks": 3})
    loop.add(arrival(1, 60, 9))
    loop.turn()
    assert loop.load() == Load(running=1, waiting=0, used_blocks=3 + 4 + 4 + 2)


@needs_vllm
@pytest.mark.parametrize("role", ["prefill", "decode"])
@pytest.mark.parametrize("ending", ["end_transfer", "abort"])
def test_blocks_are_held_for_a_transfer_until_it_ends_or_is_aborted(role, ending):
    loop = start(role=role)
    loop.add(arrival(1, 40, 1))
    assert turns_of(loop)[-1].pulls == ([(1, 40)] if role == "decode" else [])
    assert loop.load().used_blocks == 3
    getattr(loop, ending)(1)
    tokens = [request for turn in turns_of(loop) for request in turn.tokens]
    assert tokens == ([1] if (role, ending) == ("decode", "end_transfer") else [])
    assert loop.load() == Load(0, 0, 0)


@needs_vllm
def test_a_prompt_of_one_token_asks_for_its_kv_only_once():
    loop = start(role="decode")
    loop.add(arrival(1, 1, 1))
    assert loop.turn().pulls == [(1, 1)]
    loop.end_transfer(1)
    assert [(turn.pulls, turn.prefills) for turn in turns_of(loop)] == [([], [(1, 0)])]


@needs_vllm
def test_requests_that_arrive_at_once_go_by_priority_and_then_by_their_order():
    loop = start(scheduling_policy="priority", max_num_seqs=1)
    for number, priority in ((9, 1), (3, 1), (5, 0)):
        loop.add(arrival(number, 10, 1, priority=priority))
    assert [request for turn in turns_of(loop) for request in turn.finished] == [5, 9, 3]


@needs_vllm
def test_what_cannot_run_is_refused_with_its_cause():
    with pytest.raises(orrery.InputError, match="CPU tier"):
        start({"cpu_blocks": 9})
    with pytest.raises(orrery.InputError, match="has 3 blocks.* needs 17"):
        start({"blocks": 3})
    with pytest.raises(orrery.InputError, match="'os.system' is registered"):
        start(scheduler_cls="os.system")


WATCHED_RUN = """
import os, sys
import orrery

def watch(event, arguments):
    # As it is imported, urllib3 binds a socket to ::1 and closes it, to see whether IPv6 works.
    if event.startswith("socket.") and event not in ("socket.__new__", "socket.bind"):
        print(event, arguments[1:])
    if event == "socket.bind" and arguments[1] != ("::1", 0):
        print(event, arguments[1:])

sys.addaudithook(watch)
result = orrery.run(sys.argv[1], set={"engines.main.scheduler": "real"})
import vllm.platforms
sockets = [name for name in os.listdir("/proc/self/fd")
           if os.path.realpath(f"/proc/self/fd/{name}").split("/")[-1].startswith("socket:")]
print(type(vllm.platforms.current_platform).__name__, sockets, result.summary["mean_ttft_ms"])
"""


@needs_vllm
def test_a_fresh_process_is_quiet_opens_no_connection_and_writes_nothing(small, tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    topology = tmp_path / "topology.json"
    topology.write_text(json.dumps(small))
    done = subprocess.run(
        [sys.executable, "-c", WATCHED_RUN, topology], cwd=home, capture_output=True, text=True,
        env={**os.environ, "HOME": str(home), "TMPDIR": str(tmp_path), "PYTHONHASHSEED": "7"})
    modelled_ms = orrery.run(small).summary["mean_ttft_ms"]
    assert (done.stdout, done.stderr) == (f"SimulatedPlatform [] {modelled_ms}\n", "")
    assert list(home.iterdir()) == []
