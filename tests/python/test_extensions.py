"""Extensions in Python. The shipped H100 has hops of 0.1 ms: two to a replica, and one back."""

import functools
import json
import random
from pathlib import Path

import pytest

import orrery

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


def topology(traffic, router=None, **pools):
    return {
        "model": "llama-3.1-8b",
        "machine": "h100-sxm",
        "traffic": traffic,
        "router": router,
        "engines": pools or None,
    }


def even(requests, rate, **more):
    """The request with id n is sent at (n + 1) / rate."""
    lengths = {"input_tokens": 100, "output_tokens": 11}
    return {"requests": requests, "rate": rate, "burstiness": "inf"} | lengths | more


def trace(tmp_path, rows):
    """Each row has a time in ms, and the input and output lengths."""
    keys = ("timestamp", "input_length", "output_length", "hash_ids")
    path = tmp_path / "trace.jsonl"
    path.write_text("".join(json.dumps(dict(zip(keys, row))) + "\n" for row in rows))
    return {"trace": str(path), "time_unit": "ms"}


def rows_of(result):
    return list(result.requests)


def route(policy, traffic, router=None, **pools):
    described = topology(traffic, {"policy": "mine"} | (router or {}), **pools)
    return orrery.run(described, extensions={"mine": policy})


def schedule(policy, traffic, **keys):
    described = topology(traffic, main={"scheduling_policy": "mine"} | keys)
    return orrery.run(described, extensions={"mine": policy})


def serve(kind, traffic, **keys):
    described = topology(traffic, own={"lp_kind": "mine"} | keys)
    return orrery.run(described, extensions={"mine": kind})


class Emptiest(orrery.RouterPolicy):
    def pick(self, request, replicas):
        return min(range(len(replicas)), key=lambda i: replicas[i].outstanding)


class Watcher(orrery.RouterPolicy):
    """Sends all to the first replica, and notes what `look` makes of each request."""

    reads_reports = True

    def __init__(self, look, seen):
        self.look, self.seen = look, seen

    def pick(self, request, replicas):
        self.seen.append(self.look(request, replicas[0]))
        return 0


def watch(look, traffic, router=None, **pools):
    seen = []
    route(functools.partial(Watcher, look, seen), traffic, router, **pools)
    return seen


class HostedApi(orrery.Lp):
    def on_request(self, request, context):
        context.set_timer(request.id, context.now_s + 0.4)

    def on_timer(self, request_id, context):
        if not context.emit(request_id):
            context.set_timer(request_id, context.now_s + 0.02)


def test_a_router_policy_gives_the_result_of_the_built_in_one_that_it_restates(small):
    small["engines"]["late"] = {"joins_at": "1s"}
    small["engines"]["early"] = {"leaves_at": "2s"}
    mine = orrery.run(small, set={"router.policy": "emptiest"}, extensions={"emptiest": Emptiest})
    built_in = orrery.run(small, set={"router.policy": "least-outstanding"})
    assert mine.summary == built_in.summary
    assert rows_of(mine) == rows_of(built_in)


def test_block_hashes_agree_exactly_as_far_as_the_prompts_do(tmp_path):
    # Each id of the trace stands for 512 tokens.
    rows = [(0, 1536, 1, [1, 2, 3]), (1, 1300, 1, [1, 2, 9]), (2, 1024, 1, [7, 8])]
    traffic = trace(tmp_path, rows)
    first, second, third = watch(lambda request, _: request.block_hashes(256), traffic)
    assert (len(set(first)), len(second), len(third)) == (6, 5, 4)
    assert first[:4] == second[:4] and first[4] != second[4]
    assert not set(third) & set(first)
    unshared = watch(lambda request, _: request.block_hashes(16), even(2, 1))
    assert len(set(unshared[0] + unshared[1])) == 12


def test_a_policy_sees_a_requests_class_priority_and_conversation():
    classes = {"chat": even(2, 1, turns=2, priority=3), "batch": even(1, 0.1, model="qwen3-8b")}
    seen = watch(
        lambda r, _: (r.traffic_class, r.priority, r.turn, r.conversation > 0, r.model),
        {"classes": classes},
        main={},
        small={"model": "qwen3-8b"},
    )
    chat = [("chat", 3, turn, True, "") for turn in (0, 1)]
    assert seen == chat + [("batch", 0, 0, False, "qwen3-8b")]


@pytest.mark.parametrize("delay, is_heard", [("1ms", True), ("600ms", False)])
def test_reports_come_after_the_signal_delay_also_before_any_ending(tmp_path, delay, is_heard):
    rows = [(0, 1600, 2000)] * 5 + [(500, 10, 1), (900_000, 10, 1)]
    short = {"max_model_len": 4000}
    *_, busy, idle = watch(
        lambda _, replica: (replica.waiting, replica.running, replica.kv_usage),
        trace(tmp_path, rows),
        {"signal_delay": delay},
        main={"max_num_seqs": 2, "num_gpu_blocks_override": 1001, "block_size": 16} | short,
    )
    assert busy[:2] == ((3, 2) if is_heard else (0, 0))
    # Two prompts of 100 blocks, and under 100 tokens of output each, in 1,000 usable blocks.
    assert busy[2] == (pytest.approx(0.207, abs=0.007) if is_heard else 0)
    assert idle == (0, 0, 0)


def test_a_policy_that_asked_for_no_reports_is_told_so():
    class Forgetful(orrery.RouterPolicy):
        def pick(self, request, replicas):
            return replicas[0].waiting

    with pytest.raises(orrery.InputError, match="reads_reports = True"):
        route(Forgetful, even(1, 1))


def test_the_cache_aware_example_finds_more_hits_than_round_robin_on_any_threads():
    chats = {"requests": 200, "rate": 10, "turns": 5, "input_tokens": 1000, "output_tokens": 30}
    described = topology(chats, {"policy": "cache-aware"}, main={"replicas": 4})
    extensions = orrery.load_plugin(EXAMPLES / "cache_aware.py")
    aware = orrery.run(described, extensions=extensions).summary
    blind = orrery.run(described, set={"router.policy": "round-robin"}).summary
    assert aware["prefix_cache_hit_tokens"] > 2 * blind["prefix_cache_hit_tokens"]
    assert orrery.run(described, extensions=extensions, threads=3).summary == aware


class ShortestFirst(orrery.SchedulingPolicy):
    def sort_key(self, request, engine):
        return request.output_tokens - request.generated_tokens


@pytest.mark.parametrize("engine", ["vllm", "sglang"])
def test_a_scheduling_policy_orders_the_queue(tmp_path, engine):
    traffic = trace(tmp_path, [(0, 10, 90), (50, 10, 30), (51, 10, 10), (52, 10, 20)])
    result = schedule(ShortestFirst, traffic, max_num_seqs=1, engine=engine)
    assert [row["output_tokens"] for row in rows_of(result)] == [90, 10, 20, 30]


def test_keys_that_are_asked_at_each_step_follow_what_was_admitted(tmp_path):
    class TakingTurns(orrery.SchedulingPolicy):
        sorts_each_step = True

        def __init__(self):
            self.admitted = {10: 0, 20: 0}

        def sort_key(self, request, engine):
            return self.admitted[request.input_tokens]

        def admit(self, request, engine):
            self.admitted[request.input_tokens] += 1
            return True

    traffic = trace(tmp_path, [(n, 10 if n < 3 else 20, 30) for n in range(6)])
    result = schedule(TakingTurns, traffic, max_num_seqs=1)
    assert [row["input_tokens"] for row in rows_of(result)] == [10, 20] * 3


def test_a_policy_that_admits_two_at_a_time_is_an_engine_with_two_seats():
    class Two(orrery.SchedulingPolicy):
        def admit(self, request, engine):
            return engine.running < 2

    # The seats would otherwise also decide which steps have a CUDA graph.
    seated = orrery.run(topology(even(20, 100), main={"max_num_seqs": 2, "enforce_eager": True}))
    assert rows_of(schedule(Two, even(20, 100), enforce_eager=True)) == rows_of(seated)


@pytest.mark.parametrize("choice, expected", [(0, [True, False]), (None, [False, True])])
def test_a_scheduling_policy_chooses_who_is_preempted(tmp_path, choice, expected):
    class Chooser(orrery.SchedulingPolicy):
        def victim(self, running, engine):
            return choice

    # Each needs 20 blocks by its end, and the two have 30 between them.
    traffic = trace(tmp_path, [(0, 160, 160), (1, 160, 160)])
    cache = {"num_gpu_blocks_override": 31, "block_size": 16, "max_model_len": 400}
    rows = rows_of(schedule(Chooser, traffic, **cache))
    rows.sort(key=lambda row: row["id"])
    assert [row["preemptions"] > 0 for row in rows] == expected


class Erratic(orrery.SchedulingPolicy):
    def __init__(self, seed):
        self.dice = random.Random(seed)
        self.sorts_each_step = seed % 2 == 0

    def sort_key(self, request, engine):
        return self.dice.uniform(-1, 1)

    def admit(self, request, engine):
        return self.dice.random() < 0.6

    def victim(self, running, engine):
        return self.dice.randrange(len(running))


@pytest.mark.parametrize("seed", range(32))
def test_no_answers_make_a_scheduler_lose_a_request(seed):
    layouts = [{}, {"data_parallel_size": 2}, {"pipeline_parallel_size": 2}, {"role": "decode"}]
    keys = layouts[seed // 4 % 4] | {
        "engine": ["vllm", "sglang", "trtllm", "atom"][seed % 4],
        "scheduling_policy": "mine",
        "block_size": 32,
        "num_gpu_blocks_override": 24,
        "max_model_len": 512,
        "max_num_batched_tokens": 128,
        "max_num_seqs": 8,
        "enable_chunked_prefill": True,
    }
    pools = {"main": keys} | ({"first": keys | {"role": "prefill"}} if "role" in keys else {})
    lengths = {"input_tokens": {"min": 1, "max": 300}, "output_tokens": {"min": 1, "max": 200}}
    described = topology({"requests": 25, "rate": 200} | lengths, **pools) | {"seed": seed}
    if keys["engine"] == "atom":
        described |= {"machine": "mi355x"}
    result = orrery.run(described, extensions={"mine": functools.partial(Erratic, seed // 3)})
    assert result.summary["completed"] == 25


def test_a_cost_source_prices_steps_and_declines_others():
    class Line(orrery.CostSource):
        def price(self, deployment, batch):
            if batch.prefills:
                assert (deployment.model, batch.prefills) == ("llama-3.1-8b", [(100, 0)])
                return orrery.Decline("it is for decodes")
            if batch.decode_context_tokens <= 105:
                return 0.005
            return [orrery.Term("mlp", 0.004, "measured"), orrery.Term("host", 0.003)]

    described = topology(even(1, 1), main={"cost_source": "line"})
    summary = orrery.run(described, extensions={"line": Line}).summary
    assert summary["mean_tpot_ms"] == pytest.approx(6)
    assert summary["cost"]["seconds_by_species"]["measured"] == pytest.approx(0.02)
    assert summary["cost"]["refusals"][0]["reason"] == "it is for decodes"


def test_a_kind_of_lp_is_a_pool_whose_tokens_count_in_itl_and_that_holds_no_gpus(tmp_path):
    # The model does not fit one GPU, which is nothing to a hosted API.
    described = topology(even(4, 10), api={"lp_kind": "api", "replicas": 2})
    given = {"extensions": {"api": HostedApi}}
    result = orrery.run(described, set={"model": "llama-3.1-70b"}, out=tmp_path / "out", **given)
    summary = result.summary
    assert [summary[f"mean_{name}_ms"] for name in ("ttft", "itl", "e2el")] == pytest.approx(
        [400.3, 20, 600.3]
    )
    assert [row["replica"] for row in rows_of(result)] == ["api-0", "api-1"] * 2
    assert not summary["gpu_hours"] and summary["memory"] == {}
    assert summary["ttft_breakdown_ms"]["router"] == pytest.approx(0.3)
    assert "No measured run has LPs of your own" in summary["evidence"]["nearest"]
    assert orrery.run(tmp_path / "out/resolved.yaml", **given).summary == summary
    with pytest.raises(orrery.InputError, match="no kind of LP 'api'"):
        orrery.run(tmp_path / "out/resolved.yaml")


def test_the_steps_of_an_lp_cost_what_an_engines_do():
    traffic = even(3, 1)
    kind = orrery.load_plugin(EXAMPLES / "static_batching.py")["static-batching"]
    own = serve(kind, traffic, tensor_parallel_size=2).summary
    engine = orrery.run(topology(traffic, own={"tensor_parallel_size": 2})).summary
    assert own["cost"] == engine["cost"] and own["engine_steps"] == 33
    assert own["mean_itl_ms"] == pytest.approx(engine["mean_itl_ms"])
    assert own["gpu_hours"] == pytest.approx(2 * own["duration"] / 3600)


def test_a_busy_lp_puts_off_requests_and_timers():
    class OneAtATime(orrery.Lp):
        def on_request(self, request, context):
            context.set_timer(request.id, context.now_s + 0.25)
            context.be_busy_until(context.now_s + 1)

        def on_timer(self, request_id, context):
            context.complete(request_id)

    # Requests go before timers, so all three end once the last has had its second.
    rows = rows_of(serve(OneAtATime, even(3, 10)))
    assert [row["e2el_ms"] for row in rows] == pytest.approx([3000.3, 2900.3, 2800.3])
    assert [row["queue_ms"] for row in rows] == pytest.approx([0, 900, 1800])


def test_aborted_requests_end_once_even_if_the_lp_goes_on_with_them():
    aborted = []

    class Noting(HostedApi):
        def on_abort(self, request_id, context):
            aborted.append(request_id)

    summary = serve(Noting, even(3, 10, timeout="450ms", retries=1)).summary
    assert (summary["completed"], summary["failures"]) == (0, {"timed_out": 3})
    assert len(set(aborted)) == 6


def test_a_lost_lp_is_made_anew_and_its_requests_are_retried():
    described = topology(even(4, 10), api={"lp_kind": "api", "replicas": 2})
    described["failures"] = [{"replica": "api-0", "at": "350ms", "returns_at": "2s"}]
    result = orrery.run(described, extensions={"api": HostedApi})
    assert [row["replica"] for row in rows_of(result)] == ["api-1"] * 4
    assert result.summary["completed"] == 4


def test_peers_exchange_data_and_the_router_hears_an_lps_own_load():
    class Asker(orrery.Lp):
        peer_lookahead_s = 0.02
        asked = 0

        def on_request(self, request, context):
            self.asked += 1
            context.send((context.member + 1) % context.members, [0, request.id], 0.02)

        def on_data(self, sender, data, context):
            if data[0] == 0:
                context.send(sender, [1, data[1]], 0.03)
            else:
                context.complete(data[1], context.now_s - 0.01)

        def load(self):
            return orrery.Load(waiting=self.asked, kv_usage=0.5)

    seen = []
    look = functools.partial(Watcher, lambda _, replica: (replica.waiting, replica.kv_usage), seen)
    described = topology(even(3, 10), {"policy": "look"}, own={"lp_kind": "asker", "replicas": 2})
    summary = orrery.run(described, extensions={"asker": Asker, "look": look}).summary
    assert (summary["mean_ttft_ms"], summary["mean_e2el_ms"]) == pytest.approx((40.3, 50.3))
    assert seen == [(0, 0.5), (1, 0.5), (2, 0.5)]


@pytest.mark.parametrize(
    "deed, words",
    [
        (lambda context: context.emit(0, 12), "emitted 12 tokens of request 0, which has 11 left"),
        (lambda context: context.be_busy_until(0), "which is in the past"),
        (lambda context: context.set_timer(0, float("nan")), "nan is not a time"),
        (lambda context: context.price(orrery.Batch()), "the batch is empty"),
        (lambda context: context.run_step(orrery.Batch(1, 9)), "does not set uses_gpus"),
        (lambda context: 1 / 0, "ZeroDivisionError"),
        (lambda context: exit(0), "SystemExit"),
    ],
)
def test_a_broken_rule_or_an_exception_ends_the_run_with_its_traceback(deed, words):
    class Faulty(orrery.Lp):
        def on_request(self, request, context):
            deed(context)

    with pytest.raises(orrery.InputError, match=f"(?s)own-0.*in on_request.*{words}"):
        serve(Faulty, even(1, 1))


def test_a_context_is_of_no_use_after_the_run():
    kept = []

    class Keeper(HostedApi):
        def start(self, context):
            kept.append(context)

    serve(Keeper, even(1, 1))
    with pytest.raises(RuntimeError, match="only in the handlers"):
        kept[0].set_timer(0, 9)


@pytest.mark.parametrize("answer, words", [(-1, "index -1"), (1, "index 1"), (None, "not None")])
def test_a_pick_must_be_an_index(answer, words):
    policy = type("Wrong", (orrery.RouterPolicy,), {"pick": lambda *_: answer})
    with pytest.raises(orrery.InputError, match=f"the router policy 'mine'.*{words}"):
        route(policy, even(1, 1))


def test_what_cannot_work_is_refused_before_the_run():
    with pytest.raises(orrery.InputError, match="Give a name and a class"):
        route(Emptiest(), even(1, 1))
    with pytest.raises(orrery.InputError, match="no pool that serves requests"):
        serve(orrery.Lp, even(1, 1))
    with pytest.raises(orrery.InputError, match="pipeline_parallel_size"):
        serve(HostedApi, even(1, 1), pipeline_parallel_size=2)
    free = topology(even(1, 1), api={"lp_kind": "api"}, main={}) | {"slo": {"ttft": "1s"}}
    with pytest.raises(orrery.InputError, match="replicas without GPUs"):
        orrery.plan(free, search={"engines.api.replicas": [1]}, extensions={"api": HostedApi})
    with pytest.raises(orrery.InputError, match="Did you mean 'priority'"):
        orrery.check(topology(even(1, 1), main={"scheduling_policy": "priorty"}))
