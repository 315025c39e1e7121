"""How extensions reach the command, nodes and live runs."""

import json
import signal
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import pytest

import orrery
from orrery import plugins

ALL_KINDS = """
import orrery

class LongestQueue(orrery.RouterPolicy):
    reads_reports = True
    picks = 0
    def pick(self, request, replicas):
        self.picks += 1
        return (self.picks + sum(replica.running for replica in replicas)) % len(replicas)
    def inspect(self):
        return {"picks": self.picks}

class SJF(orrery.SchedulingPolicy):
    def sort_key(self, request, engine):
        return request.output_tokens
    def inspect(self):
        return {"answer": 42}

class Flat(orrery.CostSource):
    def price(self, deployment, batch):
        return 0.01

class HostedAPI(orrery.Lp):
    def on_request(self, request, context):
        context.set_timer(request.id, context.now_s + context.random())
    def on_timer(self, request_id, context):
        context.complete(request_id)
    def inspect(self):
        return {"credit": 7}

class Broken(orrery.Lp):
    def on_request(self, request, context):
        raise KeyError("out of credit")
"""
POOLS = {
    "api": {"lp_kind": "hosted-api"},
    "spare": {"replicas": 2, "scheduling_policy": "sjf", "cost_source": "flat", "max_num_seqs": 2},
}


def python(*words):
    return subprocess.run([sys.executable, *map(str, words)], capture_output=True, text=True)


@pytest.fixture
def plugin(tmp_path):
    # It has the name of one of Python's own modules.
    (tmp_path / "queue.py").write_text(ALL_KINDS)
    return tmp_path / "queue.py"


@pytest.fixture
def cluster(small, tmp_path):
    described = small | {"engines": POOLS, "router": {"policy": "longest-queue"}}
    (tmp_path / "cluster.yaml").write_text(json.dumps(described))
    return tmp_path / "cluster.yaml"


def test_a_plugin_gives_one_result_in_the_command_and_in_python_on_any_nodes(cluster, plugin):
    extensions = orrery.load_plugin(plugin)
    alone = orrery.run(cluster, extensions=extensions).summary
    assert alone["completed"] == 60
    assert orrery.run(cluster, extensions=extensions, nodes=2).summary == alone
    ran = python("-m", "orrery", "run", cluster, "--plugin", plugin, "--nodes", "2", "--json")
    assert json.loads(ran.stdout) == alone


def test_the_classes_of_a_script_reach_its_nodes(cluster, plugin):
    names = '{"longest-queue": LongestQueue, "sjf": SJF, "flat": Flat, "hosted-api": HostedAPI}'
    script = f"{ALL_KINDS}print(orrery.run({str(cluster)!r}, nodes=1, extensions={names}).summary)"
    alone = orrery.run(cluster, extensions=orrery.load_plugin(plugin)).summary
    assert python("-c", script).stdout == f"{alone}\n"


def test_an_exception_on_a_node_shows_its_traceback(cluster, plugin):
    flags = ["--nodes", "2", "--set", "engines.api.lp_kind=broken", "--out", cluster.parent / "out"]
    ran = python("-m", "orrery", "run", cluster, f"--plugin={plugin}", *flags)
    assert ran.returncode == 2
    assert f'File "{plugin}", line 33, in on_request' in ran.stderr
    assert "KeyError: 'out of credit'" in ran.stderr
    assert not (cluster.parent / "out/summary.json").exists()


def test_attached_pools_bring_their_own_extensions_and_replay(small, plugin, tmp_path, wait_for):
    extensions = orrery.load_plugin(plugin)
    control = tmp_path / "run.control"
    small["router"] = {"policy": "longest-queue"}
    only_router = {"longest-queue": extensions["longest-queue"]}
    with ThreadPoolExecutor() as threads:
        flags = {"control": control, "pause_at": "1s", "out": tmp_path / "out"}
        run = threads.submit(orrery.run, small, extensions=only_router, **flags)
        try:
            wait_for(lambda: control.exists() and orrery.inspect(control)["paused"])
            pools = {"engines": POOLS}
            guest = threads.submit(orrery.attach, control, pools, extensions=extensions)
            wait_for(lambda: guest.done() or len(orrery.inspect(control)["lps"]) == 8)
            assert not guest.done(), guest.result()
            lps = ("api-0", "spare-1", "router")
            values = [orrery.inspect(control, lp)["values"] for lp in lps]
        finally:
            orrery.resume(control)
    assert values[:2] == [{"credit": 7}, {"answer": 42}] and values[2]["picks"] > 0
    replayed = orrery.run(tmp_path / "out/resolved.yaml", extensions=extensions)
    assert replayed.summary == run.result().summary


def test_ctrl_c_stops_a_run_whose_policy_never_returns(small):
    script = f"""
        import orrery

        class Stuck(orrery.RouterPolicy):
            def pick(self, request, replicas):
                import time
                print("stuck", flush=True)
                while True:
                    time.sleep(0.01)

        try:
            orrery.run({small}, set={{"router.policy": "stuck"}}, extensions={{"stuck": Stuck}})
        except KeyboardInterrupt:
            print(orrery.run({small}).summary["completed"])
    """
    command = [sys.executable, "-c", textwrap.dedent(script)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "stuck\n"
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=60)[0] == "60\n"
        finally:
            process.kill()
    assert process.returncode == 0


def test_a_scheduler_class_is_found_only_among_those_that_were_registered(tmp_path):
    (tmp_path / "tuned.py").write_text("from subprocess import Popen\nclass Mine: pass\n")
    extensions = orrery.load_plugin(tmp_path / "tuned.py")
    with plugins.registered(extensions):
        assert plugins.find_class("Mine") is plugins.find_class("tuned.Mine")
        assert plugins.find_class("Mine") is sys.modules["tuned"].Mine
        for name in ("Popen", "subprocess.Popen"):
            with pytest.raises(LookupError):
                plugins.find_class(name)
    with pytest.raises(LookupError):
        plugins.find_class("Mine")


@pytest.mark.parametrize(
    "text, words",
    [(None, "no such plugin"), ("x = 1", "has no class"), ("\nimport nowhere", "line 2")],
)
def test_a_plugin_that_cannot_be_loaded_is_refused(tmp_path, text, words):
    if text is not None:
        (tmp_path / "bad.py").write_text(text)
    with pytest.raises(orrery.InputError, match=words):
        orrery.load_plugin(tmp_path / "bad.py")
