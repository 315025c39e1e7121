"""Real programs drive `orrery serve`, unchanged. python/requirements/clients.txt has them."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from serving import MODEL, Port, eventually, running, serving

openai = pytest.importorskip("openai")
tokenizers = pytest.importorskip("tokenizers")

PROGRAMS = Path(sys.executable).parent
NO_REPORTS = {"VLLM_NO_USAGE_STATS": "1", "DO_NOT_TRACK": "1", "HF_HUB_OFFLINE": "1"}
ENVIRONMENT = {**os.environ, **NO_REPORTS, "VLLM_HOST_IP": "127.0.0.1"}
HELLO = [{"role": "user", "content": "Hello there"}]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def test_the_openai_client(tmp_path):
    with serving(tmp_path, "--speed", "30", "--api-key", "sesame") as server:
        client = openai.OpenAI(base_url=f"{server.url}/v1", api_key="sesame", max_retries=0)
        assert [model.id for model in client.models.list()] == [MODEL]
        whole = client.chat.completions.create(model=MODEL, messages=HELLO, max_tokens=5)
        with client.chat.completions.stream(model=MODEL, messages=HELLO) as stream:
            streamed = stream.get_final_completion().choices[0]
        assert (streamed.message.role, streamed.finish_reason) == ("assistant", "stop")
        assert streamed.message.content.startswith(whole.choices[0].message.content)
        assert whole.usage.completion_tokens == 5
        assert len(list(client.completions.create(model=MODEL, prompt="a", stream=True))) == 16
        with pytest.raises(openai.NotFoundError, match="does not exist"):
            client.completions.create(model="other", prompt="a")
        with pytest.raises(openai.AuthenticationError):
            client.with_options(api_key="other").models.list()
        assert server.stop()["completed"] == 3


def test_vllms_router_keeps_a_prefix_on_one_of_four_replicas(tmp_path):
    engines = {"main": {"replicas": 4, "block_size": 16}}
    with serving(tmp_path, "--speed", "30", engines=engines, replica_ports=4) as server:
        router = Port(f"http://127.0.0.1:{free_port()}")
        command = [PROGRAMS / "vllm-router", "--policy", "cache_aware", "--worker-urls"]
        command += [replica.url for replica in server.replicas.values()]
        command += ["--host", "127.0.0.1", "--port", str(router.number)]
        command += ["--prometheus-host", "127.0.0.1", "--prometheus-port", str(free_port())]
        with running(command, env=ENVIRONMENT) as process:
            eventually(lambda: process.poll() is not None or router.is_open())
            assert router.ask("/readiness")[1]["healthy_workers"] == 4
            for turn in range(3):
                for tenant in "abcd":
                    prompt = f"{tenant}{' word' * 100} turn {turn}"
                    usage = router.complete(model=MODEL, prompt=prompt, max_tokens=2)["usage"]
                    assert usage["prompt_tokens_details"]["cached_tokens"] == (96 if turn else 0)
        assert server.stop()["prefix_cache_hit_tokens"] == 8 * 96
        assert all("replica" in row for row in server.trace())


def test_vllm_bench_serve_and_a_tokenizer(tmp_path):
    # The estimate would count each of its words as two tokens.
    words = {f"word{number}": number for number in range(1000)}
    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordLevel(words, "word0"))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    config = {"tokenizer_class": "PreTrainedTokenizerFast"}
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(config))
    program = (sys.executable, "-m", "orrery")
    with serving(tmp_path, "--speed", "5", "--tokenizer", ".", program=program) as server:
        assert server.ask("/tokenize", {"prompt": "word7 word12"})[1]["tokens"] == [7, 12]
        command = [PROGRAMS / "vllm", "bench", "serve", "--base-url", server.url, "--model", MODEL]
        command += ["--tokenizer", ".", "--num-prompts", "20", "--ignore-eos"]
        command += ["--random-input-len", "50", "--random-output-len", "10"]
        command += ["--save-result", "--result-filename", "measured.json"]
        subprocess.run(command, cwd=tmp_path, env=ENVIRONMENT, check=True, timeout=600)
        summary = server.stop()
    measured = json.loads((tmp_path / "measured.json").read_text())
    for figures in (measured, summary):
        assert (figures["total_input_tokens"], figures["total_output_tokens"]) == (20 * 50, 20 * 10)
