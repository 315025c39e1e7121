"""The package is a guest in the interpreter's process."""

import json
import multiprocessing
import signal
import subprocess
import sys
import textwrap
from concurrent.futures import ProcessPoolExecutor

import pytest

import orrery

ENDLESS = {"traffic.requests": 100_000_000}


def python(code, *arguments):
    words = [sys.executable, "-c", textwrap.dedent(code), *map(str, arguments)]
    return subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_ctrl_c_stops_a_run_and_the_next_one_works(small, tmp_path):
    child = python(
        """
        import json, orrery, sys, threading
        small, endless = map(json.loads, sys.argv[1:3])
        # This thread can only speak if the run has released the GIL.
        threading.Timer(0.3, print, ["running"], {"flush": True}).start()
        try:
            orrery.run(small, set=endless, out=sys.argv[3])
        except KeyboardInterrupt:
            print(orrery.run(small).summary["completed"])
        """,
        json.dumps(small),
        json.dumps(ENDLESS),
        tmp_path,
    )
    try:
        assert child.stdout.readline() == "running\n"
        child.send_signal(signal.SIGINT)
        assert child.communicate(timeout=60) == ("60\n", "")
    finally:
        child.kill()


@pytest.mark.parametrize("job", [orrery.run, orrery.sweep])
def test_what_a_callback_raises_ends_the_job(small, job):
    reports = []

    def stop_at_the_third(progress):
        reports.append(progress)
        if len(reports) == 3:
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        job(small, set=ENDLESS, on_progress=stop_at_the_third)
    assert len(reports) == 3


def test_the_interpreter_exits_cleanly_beside_daemon_threads(small, tmp_path):
    child = python(
        """
        import json, orrery, os, sys, threading, time
        small, control = json.loads(sys.argv[1]), sys.argv[2]
        def start(*call, **options):
            threading.Thread(target=call[0], args=call[1:], kwargs=options, daemon=True).start()
        start(orrery.run, small, control=control, pause_at="1s")
        while not os.path.exists(control):
            time.sleep(0.01)
        sys.exit(7)
        """,
        json.dumps(small),
        tmp_path / "run.control",
    )
    assert child.communicate(timeout=60) == ("", "")
    assert child.returncode == 7


@pytest.mark.parametrize("imports", ["ssl, orrery", "orrery, ssl"])
def test_it_shares_a_process_with_ssl_and_leaves_signals_alone(small, imports):
    child = python(
        f"""
        import {imports}, json, re, sys
        def handshake_error():
            incoming = ssl.MemoryBIO()
            client = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            session = client.wrap_bio(incoming, ssl.MemoryBIO(), server_hostname="example")
            incoming.write(b"This is not TLS at all.")
            try:
                session.do_handshake()
            except ssl.SSLError as error:
                return error.reason
        def signals():
            # The C library takes two signals above 31 for itself, with its first thread.
            masks = re.findall(r"Sig(?:Blk|Ign|Cgt):\\s*(\\w+)", open("/proc/self/status").read())
            return [int(mask, 16) % 2**31 for mask in masks]
        before = handshake_error(), signals()
        print(orrery.run(json.loads(sys.argv[1]), nodes=1).summary["completed"], before[0])
        assert before == (handshake_error(), signals())
        """,
        json.dumps(small),
    )
    assert child.communicate(timeout=60) == ("60 WRONG_VERSION_NUMBER\n", "")


def test_a_forked_child_can_run(small):
    expected = orrery.run(small, nodes=1)
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        assert pool.submit(orrery.run, small, nodes=1).result() == expected


def test_the_packages_command_is_the_programs(small, command, tmp_path):
    file = tmp_path / "cluster.json"
    file.write_text(json.dumps(small))
    (tmp_path / "json.py").write_text("raise SystemExit('a node imported from its working folder')")
    module = [sys.executable, "-P", "-m", "orrery"]
    done = subprocess.run([*module, "run", file, "--nodes", "1"], capture_output=True, cwd=tmp_path)
    assert done.stdout.decode() == command("run", file)
    refused = subprocess.run([*module, "run", b"\xff.yaml"], capture_output=True)
    assert (refused.returncode, refused.stdout) == (2, b"")
