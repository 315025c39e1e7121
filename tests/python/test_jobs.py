"""Each job gives what the command gives."""

import html
import json
import pickle
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import numpy
import pytest

import orrery


@pytest.fixture
def file(small, tmp_path):
    path = tmp_path / "cluster.json"
    path.write_text(json.dumps(small))
    return path


def test_a_run_equals_the_commands_byte_for_byte(file, command, tmp_path):
    out = tmp_path / "out"
    text = command("run", file, "--set", "engines.main.replicas=3", "--out", out)
    result = orrery.run(file, set={"engines.main.replicas": 3})
    assert result.text == text
    assert result.json == (out / "summary.json").read_text()
    assert result.requests.csv == (out / "requests.csv").read_text()
    assert result.report_html == (out / "report.html").read_text()
    assert result.summary["completed"] == 60


def test_a_dict_is_read_as_the_file_is(small, file, tmp_path, monkeypatch):
    expected = orrery.run(file).json
    assert orrery.run(small).json == expected
    assert orrery.run(set=small).json == expected
    of_python = {"traffic.requests": numpy.int64(60), "slo.ttft": timedelta(milliseconds=100)}
    assert orrery.run(small, set=of_python).json == expected

    monkeypatch.chdir(tmp_path)
    trace = tmp_path / "träce 😀.jsonl"
    trace.write_text('{"timestamp": 0, "input_length": 10, "output_length": 7}\n')
    for path in (trace, trace.name):
        result = orrery.run({**small, "traffic": {"trace": path}})
        assert result.summary["total_output_tokens"] == 7


def test_check_plan_compare_and_calibrate_equal_the_commands(small, file, command, tmp_path):
    assert orrery.check(file).json == command("check", file, "--json")
    assert not orrery.check(file, set={"model": "llama-3.1-70b"}).fits

    plan = orrery.plan(file, {"engines.main.max_num_seqs": [2]}, price_per_gpu_hour=2)
    flags = ["--search", "engines.main.max_num_seqs=2", "--price-per-gpu-hour", "2"]
    assert plan.json == command("plan", file, *flags, "--json")
    assert plan.report_html.lower().startswith("<!doctype html>")

    measured = tmp_path / "measured.json"
    measured.write_text(
        json.dumps(
            {
                "backend": "vllm",
                "num_prompts": 8,
                "completed": 8,
                "request_rate": "inf",
                "max_concurrency": 2,
                "duration": 0.8,
                "total_input_tokens": 8 * 500,
                "total_output_tokens": 8 * 20,
                "output_throughput": 200,
                "mean_ttft_ms": 35,
                "mean_tpot_ms": 8.5,
            }
        )
    )
    assert orrery.compare(file, measured).json == command("compare", file, measured, "--json")
    fit = orrery.calibrate(file, [measured], out=tmp_path / "fit.yaml")
    assert fit.json == command("calibrate", file, measured, "-o", tmp_path / "fit.yaml", "--json")
    assert fit.fragment == (tmp_path / "fit.yaml").read_text()


def test_a_frontier_equals_the_commands(command):
    topology = {"model": "llama-3.1-8b", "traffic": {"input_tokens": 200, "output_tokens": 8}}
    search = {"engines.main.max_num_seqs": [2]}
    result = orrery.plan(topology, search, frontier=True, machines="h100-sxm")
    flags = "--model llama-3.1-8b --machine h100-sxm --input-tokens 200 --output-tokens 8"
    flags += " --search engines.main.max_num_seqs=2 --frontier --json"
    assert result.json == command("plan", *flags.split())
    assert result.summary["frontier"]


def test_threads_and_nodes_change_nothing(small):
    with ThreadPoolExecutor(3) as pool:
        ways = [{}, {"threads": 2}, {"nodes": 2}]
        alone, *others = pool.map(lambda way: orrery.run(small, **way), ways)
    assert others == [alone, alone]


def test_requests_are_rows_and_a_table(small):
    # By default, pandas would take this pool's replicas for numbers.
    result = orrery.run({**small, "engines": {"1e": {}}})
    table, rows = result.requests.to_pandas(), list(result.requests)
    assert len(result.requests) == len(table) == len(rows) == 60
    assert table["ttft_ms"].mean() == pytest.approx(result.summary["mean_ttft_ms"])
    assert list(table["ttft_ms"]) == pytest.approx([row["ttft_ms"] for row in rows])
    assert set(table["replica"]) == {rows[0]["replica"]} == {"1e-0"}


def test_a_notebook_gets_the_report_in_a_sandbox(small):
    result = orrery.run(small)
    frame = re.fullmatch(r'<iframe ([^<>]*) srcdoc="([^"<>]*)"></iframe>', result._repr_html_())
    assert 'sandbox="allow-scripts"' in frame[1]
    assert html.unescape(frame[2]) == result.report_html


def test_results_and_errors_pickle(small, tmp_path):
    result = orrery.run(small)
    assert pickle.loads(pickle.dumps(result)) == result

    file = tmp_path / "bad.yaml"
    file.write_text("model: llama-3.1-8b\nmachine: h100-sxm\nengines:\n  main: {replica: 2}\n")
    with pytest.raises(orrery.InputError) as raised:
        orrery.check(file)
    (problem,) = pickle.loads(pickle.dumps(raised.value)).problems
    assert (problem.file, problem.line) == (str(file), 4)
    assert "replicas" in problem.remedy
    assert str(raised.value).startswith(f"{file}:4: ")


@pytest.mark.parametrize(
    "arguments, words",
    [
        ({"topology": "missing.yaml"}, "missing.yaml"),
        ({"topology": 7}, "a topology cannot be 7"),
        ({"topology": {"model": object()}}, "cannot be part of a topology"),
        ({"set": ["seed=1"]}, "set cannot be"),
        ({"set": {"traffic.rate": float("nan")}}, "rate"),
        ({"threads": 0}, "threads"),
        ({"threads": -1}, "threads: cannot be -1"),
        ({"nodes": "two"}, "nodes: cannot be 'two'"),
        ({"pause_at": 5}, "with a unit"),
        ({"out": "a\0b"}, "null character"),
    ],
)
def test_bad_input_raises(small, arguments, words):
    with pytest.raises(orrery.InputError, match=words):
        orrery.run(**{"topology": small, **arguments})


def test_a_live_run_is_steered_from_the_same_process(small, command, tmp_path, wait_for):
    control = tmp_path / "run.control"
    with ThreadPoolExecutor(2) as pool:
        run = pool.submit(orrery.run, small, control=control, pause_at="1s")
        wait_for(lambda: control.exists() and orrery.inspect(control)["paused_at_s"] == 1)
        try:
            state = orrery.inspect(control, "main-0")
            assert state == json.loads(command("inspect", control, "main-0", "--json"))
            assert orrery.pause(control) == 1
            with pytest.raises(orrery.InputError, match="spare"):
                orrery.detach(control, "spare")
            guest = pool.submit(orrery.attach, control, {"engines": {"spare": {}}})
            wait_for(lambda: "spare-0" in [lp["name"] for lp in orrery.inspect(control)["lps"]])
            assert orrery.detach(control, "main") >= 1
        finally:
            assert orrery.resume(control) == 1
        guest.result()
    late = [row for row in run.result().requests if row["arrival_s"] > 1.5]
    assert {row["replica"] for row in late} == {"spare-0"}
