"""`orrery serve` on each kind of topology. Stopping a server checks that its trace replays."""

import http.client
import json
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from serving import MODEL, PROGRAM, chunks_of, eventually, running, serving

SPLIT = {"prefill": {"role": "prefill"}, "decode": {"role": "decode", "replicas": 2}}
DRAFTS = {"num_speculative_tokens": 3, "acceptance_length": 2.5}
SCALING = {"max_replicas": 3, "target_outstanding": 2, "period": "1s", "startup_delay": "1s"}


def outages(every_s, times):
    """main-0 is lost for the second half of each period."""
    return [
        {"replica": "main-0", "at": f"{end - every_s / 2}s", "returns_at": f"{end}s"}
        for end in range(every_s, every_s * times, every_s)
    ]


TOPOLOGIES = {
    "split": {"engines": SPLIT},
    "split in SGLang": {"engines": {n: {**pool, "engine": "sglang"} for n, pool in SPLIT.items()}},
    "stages": {"engines": {"main": {"pipeline_parallel_size": 2}}},
    "ranks": {"model": "qwen3-30b-a3b", "engines": {"main": {"data_parallel_size": 2}}},
    "drafts": {"engines": {"main": {"speculative": DRAFTS}}},
    "a small cache": {"engines": {"main": {"num_gpu_blocks_override": 60, "max_model_len": 800}}},
    "autoscaling": {
        "engines": {"main": {"autoscale": SCALING}},
        "router": {"policy": "prefix-aware"},
    },
    "failures": {
        "engines": {"main": {"replicas": 2}},
        "router": {"policy": "sticky"},
        "failures": outages(2, 50),
    },
}


def words_in(chunks):
    return sum(len(chunk["choices"][0]["text"].split()) for chunk in chunks)


@pytest.mark.parametrize("name", TOPOLOGIES)
def test_each_client_gets_its_tokens_once(tmp_path, name):
    def ask(seed):
        dice = random.Random(seed)
        prompt = [seed % 3] * 100 + [seed] * dice.randrange(200)
        tokens = dice.randrange(1, 200)
        with server.stream(prompt=prompt, max_tokens=tokens, session_id=str(seed % 5)) as stream:
            if seed % 4 > 0:
                assert words_in(chunks_of(stream)) == tokens

    with serving(tmp_path, "--speed", "30", **TOPOLOGIES[name]) as server:
        with ThreadPoolExecutor(8) as clients:
            list(clients.map(ask, range(24)))
        summary = server.stop()
    assert summary["completed"] >= 18 and summary["completed"] + summary["failed"] == 24


def test_tokens_come_in_chunks_of_the_stream_interval(tmp_path):
    with serving(tmp_path, "--speed", "30", engines={"main": {"stream_interval": 4}}) as server:
        chunks = chunks_of(server.stream(max_tokens=11))
    assert [words_in([chunk]) for chunk in chunks] == [1, 4, 4, 2]


def test_each_model_has_its_own_pools(tmp_path):
    pools = {"big": {}, "small": {"model": "qwen3-8b"}}
    with serving(tmp_path, "--speed", "30", engines=pools, replica_ports=2) as server:
        assert [card["id"] for card in server.ask("/v1/models")[1]["data"]] == [MODEL, "qwen3-8b"]
        assert server.complete(model="qwen3-8b", max_tokens=5)["model"] == "qwen3-8b"
        assert server.complete(max_tokens=3)["model"] == MODEL
        big, small = server.replicas["big-0"], server.replicas["small-0"]
        assert [port.metric("vllm:generation_tokens_total") for port in (big, small)] == [3, 5]
        assert 'model_name="qwen3-8b"' in small.metrics()
        assert big.ask("/v1/completions", {"model": "qwen3-8b", "prompt": "a"})[0] == 404
        assert small.complete()["model"] == "qwen3-8b"
        server.stop()


def test_the_router_turns_a_stream_away_with_its_status(tmp_path):
    with serving(tmp_path, router={"max_outstanding": 1}) as server:
        with server.stream(max_tokens=100_000), server.stream() as second:
            assert second.status == 503
        assert server.stop()["failures"] == {"timed_out": 1, "rejected": 1}


def test_a_request_to_a_replicas_port_stays_there(tmp_path):
    with serving(tmp_path, engines={"main": {"replicas": 3}}, replica_ports=3) as server:
        for _ in range(4):
            server.replicas["main-2"].complete(max_tokens=1)
        counts = [port.metric("vllm:request_success_total") for port in server.replicas.values()]
        assert counts == [0, 0, 4]
        server.stop()
    assert (tmp_path / "replay/requests.csv").read_text().count("main-2") == 4


def test_a_lost_replicas_port_is_dead_until_it_returns(tmp_path):
    # There are many losses, so that a slow test meets a later one.
    topology = {"engines": {"main": {"replicas": 2}}, "failures": outages(40, 200)}
    with serving(tmp_path, "--speed", "50", replica_ports=2, **topology) as server:
        port = server.replicas["main-0"]

        def is_cut_in_mid_stream():
            try:
                stream = port.stream(max_tokens=100_000)
            except ConnectionError:
                return False
            with pytest.raises((ConnectionError, http.client.IncompleteRead)):
                stream.read()
            return True

        eventually(is_cut_in_mid_stream)
        eventually(lambda: not port.is_open())
        server.replicas["main-1"].complete()
        eventually(port.is_open)
        summary = server.stop()
    assert summary["failures"]["replica_lost"] >= 1 and summary["retries"] == 0


def test_pools_attach_and_detach(tmp_path):
    (tmp_path / "spare.yaml").write_text("engines: {added: {}}")
    with serving(tmp_path, "--speed", "30", "--control", "control", replica_ports=1) as server:
        server.complete()
        assert "main-0" in server.tell("inspect")
        assert json.loads(server.tell("inspect", "traffic", "--json"))["sent"] == 1
        with running([PROGRAM, "attach", "control", "spare.yaml"], cwd=tmp_path):
            eventually(lambda: 'engine="added-0"' in server.metrics())
            assert "replica added-0 on http://127.0.0.1:" in server.log()
            server.tell("detach", "main")
            eventually(lambda: not server.replicas["main-0"].is_open())
            assert len(chunks_of(server.stream(max_tokens=5))) == 5
            server.stop()
    assert "added-0" in (tmp_path / "out/requests.csv").read_text().splitlines()[-1]


def test_time_stands_still_in_a_pause(tmp_path):
    with serving(tmp_path, "--speed", "30", "--control", "control") as server:
        paused_s = float(server.tell("pause").split()[-2])
        with ThreadPoolExecutor(1) as client:
            answer = client.submit(server.complete)
            eventually(lambda: server.metric("orrery:connections") == 2)
            assert server.metric("vllm:prompt_tokens_total") == 0 and not answer.done()
            server.tell("resume")
            assert answer.result()["usage"]["completion_tokens"] == 16
        server.stop()
        assert server.trace()[0]["received_at_ns"] >= round(paused_s * 1e9)
