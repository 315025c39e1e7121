import json
import math
import statistics
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import pytest

import orrery

REPLICAS = {"engines.main.replicas": [1, 4]}


def test_intervals_are_students_over_plain_runs(small):
    first, second = orrery.sweep(small, REPLICAS, seeds=5, set={"seed": 7}).rows

    def ttfts(replicas):
        sets = [{"seed": seed, "engines.main.replicas": replicas} for seed in range(7, 12)]
        return [orrery.run(small, set=each).summary["mean_ttft_ms"] for each in sets]

    def interval(samples):
        margin = 2.776445 * statistics.stdev(samples) / math.sqrt(5)  # From a table of t.
        mean = statistics.mean(samples)
        return pytest.approx([mean, mean - margin, mean + margin], rel=1e-5)

    def parts(estimate):
        return [estimate["mean"], estimate["low"], estimate["high"]]

    one, four = ttfts(1), ttfts(4)
    figure = second["figures"]["mean_ttft_ms"]
    assert second["set"] == {"engines.main.replicas": 4}
    assert figure["by_seed"] == four
    assert parts(figure) == interval(four)
    assert parts(figure["difference"]) == interval([b - a for a, b in zip(one, four)])
    assert parts(first["figures"]["mean_ttft_ms"]["difference"]) == [0, 0, 0]


def test_every_way_to_run_it_gives_the_commands_bytes(small, command, tmp_path):
    from distributed import Client, LocalCluster

    file = tmp_path / "cluster.json"
    file.write_text(json.dumps(small))
    words = ["sweep", file, "--search", "traffic.rate=5,50", "--seeds", "2"]
    expected = [command(*words, *form) for form in ([], ["--json"], ["--csv", "--nodes", "1"])]

    def sweep(**way):
        result = orrery.sweep(small, {"traffic.rate": (5, 50)}, seeds=2, **way)
        return [result.text, result.json, result.csv]

    assert sweep(threads=1) == expected
    for kind in (ThreadPoolExecutor, ProcessPoolExecutor):
        with kind(2) as executor:
            assert sweep(executor=executor) == expected
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 2}
    with LocalCluster(n_workers=1, **options) as cluster, Client(cluster) as client:
        assert sweep(executor=client.get_executor()) == expected


class Always(orrery.RouterPolicy):
    def pick(self, request, replicas):
        return 0


def test_an_extension_reaches_the_executors_workers(small):
    def sweep(**way):
        search = {"router.policy": ["round-robin", "always"]}
        return orrery.sweep(small, search, seeds=3, extensions={"always": Always}, **way)

    with ProcessPoolExecutor(1) as executor:
        result = sweep(executor=executor)
    assert result == sweep()
    assert result.rows[1]["figures"]["mean_ttft_ms"]["difference"]["mean"] > 0


def test_the_example_finds_that_least_outstanding_beats_round_robin():
    result = orrery.sweep(Path(__file__).parents[2] / "topologies/sweep.yaml")
    assert "B (router.policy=least-outstanding) beats A: it is better in " in result.text
    table = result.to_pandas().set_index("router.policy")
    assert table["verdict"]["random"] == "worse"


def test_classes_are_judged_each_by_itself_and_their_traces_reach_a_node(small, tmp_path):
    trace = tmp_path / "jobs.jsonl"
    trace.write_text('{"timestamp": 0, "input_length": 8000, "output_length": 9}\n' * 20)
    small["traffic"] = {
        "classes": {"chat": small["traffic"], "batch": {"trace": trace, "priority": 1}}
    }
    search = {"engines.main.scheduling_policy": ["fcfs", "priority"]}
    figures = ["classes.chat.mean_ttft_ms", "classes.batch.mean_ttft_ms"]
    result = orrery.sweep(small, search, figures=figures, nodes=1)
    assert [result.rows[1]["figures"][name]["verdict"] for name in figures] == ["better", "worse"]


def test_a_row_that_cannot_run_is_told_and_the_next_is_the_baseline(small):
    search = {"engines.main.tensor_parallel_size": [1, 4, 8]}
    result = orrery.sweep(small, search, seeds=2, set={"model": "llama-3.1-70b"})
    assert [bool(row["refused"]) for row in result.rows] == [True, False, False]
    assert result.summary["baseline"] == "B"
    assert "A (engines.main.tensor_parallel_size=1) was not run: " in result.text
    assert "more GPU-hours" in result.rows[2]["answer"]


def test_a_row_does_not_win_by_failing_its_longest_requests(small):
    search = {"engines.main.max_model_len": [32768, 1000]}
    result = orrery.sweep(small, search, seeds=5, figures="mean_ttft_ms")
    assert result.rows[1]["figures"]["mean_ttft_ms"]["verdict"] == "better"
    assert result.rows[1]["verdict"] == "mixed"


@pytest.mark.parametrize(
    "arguments, words",
    [
        ({"search": {"seed": [1, 2]}}, "--seeds"),
        ({"search": {"engines.main.replica": [1]}}, "replicas"),
        ({"search": {"engines.main.replicas": []}}, "no list of values"),
        ({"search": {"model": ["llama-3.1-70b"]}}, "memory|fit"),
        ({"search": {"traffic.rate": range(1, 100)}, "seeds": 1000}, "more than 20000 runs"),
        ({"seeds": 0}, "from 1 to 1000"),
        ({"figures": ["p99_ttft"]}, "p99_ttft_ms"),
    ],
)
def test_bad_input_is_refused(small, arguments, words):
    with pytest.raises(orrery.InputError, match=words):
        orrery.sweep(small, **arguments)
