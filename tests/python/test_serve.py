"""The API of `orrery serve`, and its guards. No test depends on how quickly anything happens."""

import json
import signal
import subprocess

import pytest
from serving import MODEL, PROGRAM, ROOT, chunks_of, eventually, serving

HELLO = [{"role": "user", "content": "Hello there"}]
# At the usual speed it would take over ten minutes.
ENDLESS = 100_000


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    pool = {"max_model_len": 1000, "block_size": 16, "enable_lora": True, "max_loras": 2}
    with serving(tmp_path_factory.mktemp("serve"), "--speed", "100", engines={"main": pool}) as one:
        yield one
        one.stop()


def test_a_completion_has_vllms_fields(server):
    answer = server.complete(model=MODEL, prompt=[5] * 7, max_tokens=3)
    assert answer["id"].startswith("cmpl-")
    assert (answer["object"], answer["model"]) == ("text_completion", MODEL)
    (choice,) = answer["choices"]
    assert (choice["index"], choice["finish_reason"]) == (0, "length")
    assert len(choice["text"].split()) == 3
    assert answer["usage"] == {
        "prompt_tokens": 7,
        "completion_tokens": 3,
        "total_tokens": 10,
        "prompt_tokens_details": {"cached_tokens": 0},
    }


def test_a_stream_has_a_chunk_for_each_token_of_each_choice(server):
    options = {"include_usage": True}
    chunks = chunks_of(server.stream(prompt=[[1], [2, 3]], n=2, stream_options=options))
    last = chunks.pop()
    assert last["choices"] == []
    assert (last["usage"]["prompt_tokens"], last["usage"]["completion_tokens"]) == (3, 4 * 16)
    for index in range(4):
        own = [chunk["choices"][0] for chunk in chunks if chunk["choices"][0]["index"] == index]
        assert [choice["finish_reason"] for choice in own] == [None] * 15 + ["length"]
        assert "".join(choice["text"] for choice in own) == server.complete()["choices"][0]["text"]


@pytest.mark.parametrize(
    "fields, tokens, reason",
    [
        ({}, 128, "stop"),
        ({"min_tokens": 200}, 200, "stop"),
        ({"ignore_eos": True}, 1000 - 9, "length"),
        ({"max_tokens": 1000}, 1000 - 9, "length"),
        ({"max_tokens": 9, "max_completion_tokens": 300}, 300, "length"),
    ],
)
def test_where_an_answer_ends(server, fields, tokens, reason):
    _, answer = server.ask("/v1/chat/completions", {"messages": HELLO, **fields})
    assert (answer["usage"]["prompt_tokens"], answer["usage"]["completion_tokens"]) == (9, tokens)
    assert answer["choices"][0]["finish_reason"] == reason


def test_prompts_that_begin_alike_share_whole_blocks(server):
    def cached(**fields):
        return server.complete(**fields)["usage"]["prompt_tokens_details"]["cached_tokens"]

    text = " word" * 100
    hits = server.metric("vllm:prefix_cache_hits_total")
    assert cached(prompt=text + " one") == 0
    assert cached(prompt=text + " other") == 96
    assert server.metric("vllm:prefix_cache_hits_total") == hits + 96
    assert cached(prompt=server.ask("/tokenize", {"prompt": text})[1]["tokens"]) == 96
    assert cached(prompt="Other" + text) == 0
    assert cached(prompt=text, cache_salt="a tenant") == 0
    assert cached(prompt=text, model=MODEL + "-lora-7") == 0


def test_models_and_health(server):
    assert server.ask("/health") == (200, None)
    cards = server.ask("/v1/models")[1]["data"]
    assert [(card["id"], card["parent"], card["max_model_len"]) for card in cards] == [
        (MODEL, None, 1000),
        (MODEL + "-lora-1", MODEL, None),
        (MODEL + "-lora-2", MODEL, None),
    ]


def test_prometheus_reads_the_metrics(server):
    server.complete()
    check = ["promtool", "check", "metrics"]
    checked = subprocess.run(check, input=server.metrics(), capture_output=True, text=True)
    # Status 3 is for matters of style, such as the colon in vLLM's names.
    assert checked.returncode == 3, checked.stderr
    assert "# TYPE vllm:generation_tokens_total counter" in server.metrics()
    assert server.metric("orrery:token_lateness_seconds_count") > 0


@pytest.mark.parametrize(
    "body, status, kind, param",
    [
        ('{"prompt": "a', 400, "Bad Request", "body"),
        ("[" * 5000, 400, "Bad Request", "body"),
        ({}, 400, "Bad Request", "prompt"),
        ({"prompt": "a", "model": "other"}, 404, "NotFoundError", "model"),
        ({"prompt": "a", "max_tokens": 0}, 400, "BadRequestError", "max_tokens"),
        ({"prompt": "a", "max_tokens": 1001}, 400, "BadRequestError", "max_tokens"),
        ({"prompt": "a", "max_tokens": "many"}, 400, "Bad Request", "body.max_tokens"),
        ({"prompt": "a", "temperature": -1}, 400, "BadRequestError", "temperature"),
        ({"prompt": "a", "n": 5000}, 400, "BadRequestError", "n"),
        ({"prompt": [1] * 1000}, 400, "BadRequestError", "input_tokens"),
        ({"prompt": " word" * 50_000}, 400, "BadRequestError", "input_tokens"),
        ({"prompt": [128_256]}, 400, "BadRequestError", "prompt"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_gets_vllms_error(server, body, status, kind, param):
    got, answer = server.ask("/v1/completions", body)
    error = answer["error"]
    assert (got, error["code"], error["type"], error["param"]) == (status, status, kind, param)


@pytest.mark.parametrize(
    "headers, status",
    [
        ({"Origin": "https://example.com"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Host": "127.0.0.1.example.com:8000"}, 403),
        ({"Content-Type": "text/plain"}, 400),
        ({"Host": "localhost:8000", "Content-Type": "application/json; charset=utf-8"}, 200),
        ({"Cookie": "a" * 40_000}, 431),
        ({"Content-Length": str(17 << 20)}, 413),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_headers_are_refused(server, headers, status):
    assert server.ask("/v1/completions", {"prompt": "a"}, headers)[0] == status


def test_a_key_guards_all_but_health(tmp_path):
    with serving(tmp_path, "--api-key", "sesame") as server:
        for path in ("/v1/models", "/metrics"):
            assert server.ask(path) == (401, {"error": "Unauthorized"})
        assert server.ask("/v1/models", None, {"Authorization": "Bearer sesam"})[0] == 401
        assert server.ask("/health")[0] == 200
        allowed = {"Authorization": "Bearer sesame", "Host": "gateway.example.com"}
        assert server.ask("/v1/completions", {"prompt": "secret"}, allowed)[0] == 200
        server.stop()
    for file in (tmp_path / "out").iterdir():
        assert "sesame" not in file.read_text() and "secret" not in file.read_text()


@pytest.mark.parametrize(
    "flags, cause",
    [
        (["--host", "192.0.2.1"], "needs a key"),
        (["--host", "192.0.2.1", "--api-key", ""], "--api-key"),
        (["--host", "gateway.invalid"], "IP address"),
        (["--port", "70000"], "--port"),
        (["--speed", "1e9"], "--speed"),
        (["--tokenizer", "tokenizer.json"], "Python package"),
    ],
)
def test_what_it_refuses_to_start_with(flags, cause):
    command = [PROGRAM, "serve", ROOT / "topologies/llama-70b.yaml", *flags]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=120, env={})
    assert (ended.returncode, ended.stdout) == (2, "")
    assert cause in ended.stderr


def test_a_port_that_is_taken_is_refused(server):
    command = [PROGRAM, "serve", server.folder / "cluster.yaml", "--port", str(server.number)]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert ended.returncode == 2 and f"cannot listen on port {server.number}" in ended.stderr


def test_hanging_up_frees_a_request_whether_it_runs_or_waits(tmp_path):
    with serving(tmp_path, engines={"main": {"max_num_seqs": 1}}) as server:
        running = server.stream(max_tokens=ENDLESS)
        running.readline()
        body = json.dumps({"prompt": "a", "max_tokens": ENDLESS}).encode()
        with server.socket() as waiting:
            waiting.sendall(
                b"POST /v1/completions HTTP/1.1\r\nContent-Type: application/json\r\n"
                b"Content-Length: %d\r\n\r\n%s" % (len(body), body)
            )
            eventually(lambda: server.metric("vllm:num_requests_waiting") == 1)
        eventually(lambda: server.metric("vllm:num_requests_waiting") == 0)
        running.close()
        eventually(lambda: server.metric("vllm:kv_cache_usage_perc") == 0)
        server.complete(max_tokens=1)
        summary = server.stop()
        assert (summary["completed"], summary["failures"]) == (1, {"timed_out": 2})


def test_a_lower_priority_goes_first(tmp_path):
    pool = {"max_num_seqs": 1, "scheduling_policy": "priority"}
    with serving(tmp_path, engines={"main": pool}) as server:
        first = server.stream(max_tokens=ENDLESS, priority=-9)
        first.readline()
        patient = server.stream(max_tokens=ENDLESS, priority=5)
        urgent = server.stream(max_tokens=2, priority=1)
        eventually(lambda: server.metric("vllm:num_requests_waiting") == 2)
        first.close()
        assert len(chunks_of(urgent)) == 2
        patient.close()
        server.stop()
        assert [row["priority"] for row in server.trace()] == [-9, 5, 1]


def test_a_slow_reader_holds_nobody_up_and_loses_no_token(tmp_path):
    with serving(tmp_path, "--speed", "10000") as server, server.socket() as half:
        half.sendall(b"POST /v1/completions HTTP/1.1\r\nContent-Length: 99\r\n\r\n{")
        slow = server.stream(max_tokens=5000)
        eventually(lambda: server.metric("vllm:request_success_total") == 1)
        server.complete()
        chunks = chunks_of(slow)
        assert sum(len(chunk["choices"][0]["text"].split()) for chunk in chunks) == 5000
        assert len(chunks) < 5000


def test_it_says_when_it_is_behind(tmp_path):
    with serving(tmp_path) as server, server.stream(max_tokens=ENDLESS) as stream:
        stream.readline()
        server.process.send_signal(signal.SIGSTOP)
        with pytest.raises(subprocess.TimeoutExpired):
            server.process.wait(0.3)
        server.process.send_signal(signal.SIGCONT)
        late = 'orrery:token_lateness_seconds_bucket{le="%s"}'
        eventually(lambda: server.metric(late % r"\+Inf") > server.metric(late % "0.1") + 5)
        eventually(lambda: "falling behind" in server.log())


def test_ctrl_c_answers_what_it_has_and_takes_no_more(tmp_path):
    with serving(tmp_path, "--control", "control") as server:
        stream = server.stream(max_tokens=100)
        server.process.send_signal(signal.SIGINT)
        eventually(lambda: not server.is_open())
        assert len(chunks_of(stream)) == 100
        assert server.stop()["completed"] == 1


def test_with_no_request_there_is_still_a_result(tmp_path):
    with serving(tmp_path) as server:
        server.process.send_signal(signal.SIGTERM)
        assert server.process.wait(120) == 0, server.log()
    assert json.loads((tmp_path / "out/summary.json").read_text())["completed"] == 0


def test_hashes_differ_from_run_to_run_and_a_users_trace_is_kept(tmp_path):
    hashes = []
    for _ in range(2):
        with serving(tmp_path) as server:
            server.complete(prompt=[7] * 40, max_tokens=1)
            server.stop()
            hashes += server.trace()[0]["hash_ids"]
    assert len(set(hashes)) == 2 * 3
    (tmp_path / "out/trace.jsonl").write_text("mine")
    command = [PROGRAM, "serve", "cluster.yaml", "--port", "0", "--out", "out"]
    assert subprocess.run(command, cwd=tmp_path, timeout=120).returncode == 2
    assert (tmp_path / "out/trace.jsonl").read_text() == "mine"
