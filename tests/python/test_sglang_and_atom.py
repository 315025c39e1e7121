"""Pools that run the real SGLang or ATOM. Each engine's tests skip where it is not installed."""

import os
import subprocess
import sys
from importlib import import_module

import pytest

import orrery
from orrery.engines import atom, sglang


@pytest.fixture(params=["sglang", "atom"])
def real(request, small):
    """Two pools with differing settings, whose caches run short."""
    try:
        import_module(f"orrery.engines.{request.param}").installed_version()
    except orrery.InputError as error:
        pytest.skip(error.problems[0].cause)
    pool = {"engine": request.param, "scheduler": "real", "max_model_len": 4000}
    small["machine"] = "mi300x"
    small["traffic"].update(requests=30, rate=100, prefix_tokens=300, input_tokens=500)
    small["engines"] = {
        "a": {**pool, "block_size": 16, "num_gpu_blocks_override": 150},
        "b": {**pool, "block_size": 32, "num_gpu_blocks_override": 900, "max_num_seqs": 3,
              "max_num_batched_tokens": 256},
    }
    return small


def test_real_pools_do_as_their_models_on_any_threads(real):
    assert orrery.conform(real).identical
    result = orrery.run(real)
    assert result.summary["completed"] == 30
    assert result.summary["prefix_cache_hit_tokens"] > 5000
    assert orrery.run(real, threads=2).json == result.json


def test_a_fresh_process_prints_nothing_and_leaves_no_socket_or_log_handler(real):
    for pool in real["engines"].values():
        del pool["num_gpu_blocks_override"]
    program = (
        "import logging, sys, orrery\n"
        "def refuse(event, _):\n"
        "    assert event not in ('socket.connect', 'socket.getaddrinfo'), event\n"
        "sys.addaudithook(refuse)\n"
        f"print(orrery.run({real!r}).requests.csv, logging.root.handlers)\n")
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True,
                          env={**os.environ, "PYTHONHASHSEED": "7"})
    assert (done.stdout, done.stderr) == (orrery.run(real).requests.csv + " []\n", "")


@pytest.mark.parametrize("keys, cause", [
    ({"speculative": {"num_speculative_tokens": 2, "acceptance_length": 2}}, "speculative"),
    ({"data_parallel_size": 2}, "data_parallel_size"),
    ({"kv_offloading_size": 10}, "kv_offloading_size"),
])
def test_what_an_adapter_does_not_cover_is_refused(real, keys, cause):
    real["engines"]["a"].update(keys)
    with pytest.raises(orrery.InputError, match=cause):
        orrery.run(real)


def test_an_untested_sglang_is_named(monkeypatch):
    monkeypatch.setattr(sglang.metadata, "version", lambda _: "0.5.8")
    with pytest.raises(orrery.InputError, match="0.5.8 is installed.* only with 1.0.1"):
        sglang.installed_version()


def test_another_atom_is_told_from_the_tested_one(monkeypatch, tmp_path):
    (tmp_path / "atom").mkdir()
    (tmp_path / "atom/__init__.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "atom", raising=False)
    with pytest.raises(orrery.InputError, match="ATOM is not installed"):
        atom.installed_version()
    (tmp_path / "atom/model_engine").mkdir()
    with pytest.raises(orrery.InputError, match="(?s)not the one .*ffdf3bb5d"):
        atom.installed_version()
