"""An `orrery serve` beside a test, and a client that uses only the standard library."""

import contextlib
import http.client
import json
import os
import re
import signal
import socket
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = ROOT / os.environ.get("ORRERY_BUILD", "build") / "orrery"
MODEL = "llama-3.1-8b"
PATIENCE_S = 120
JSON = {"Content-Type": "application/json"}


def eventually(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


class Port:
    def __init__(self, url):
        self.url = url
        self.number = int(url.rpartition(":")[2])

    def socket(self):
        return socket.create_connection(("127.0.0.1", self.number), PATIENCE_S)

    def is_open(self):
        try:
            self.socket().close()
        except ConnectionError:
            return False
        return True

    def open(self, path, body=None, headers=None):
        """The response, once its head has come. Closing it hangs up."""
        connection = http.client.HTTPConnection("127.0.0.1", self.number, PATIENCE_S)
        text = json.dumps(body) if isinstance(body, dict) else body
        sent = {"Connection": "close", **JSON, **(headers or {})}
        connection.request("GET" if body is None else "POST", path, text, sent)
        return connection.getresponse()

    def ask(self, path, body=None, headers=None):
        with self.open(path, body, headers) as response:
            return response.status, json.loads(response.read() or "null")

    def complete(self, **fields):
        status, answer = self.ask("/v1/completions", {"prompt": [1, 2, 3], **fields})
        assert status == 200, answer
        return answer

    def stream(self, **fields):
        return self.open("/v1/completions", {"prompt": [1, 2, 3], "stream": True, **fields})

    def metrics(self):
        with self.open("/metrics") as response:
            return response.read().decode()

    def metric(self, name):
        """The sum over its labels."""
        values = re.findall(rf"(?m)^{name}(?:{{.*}})? (\S+)$", self.metrics())
        assert values, name
        return sum(map(float, values))


def chunks_of(response):
    """The rest of a stream, which must end as it should."""
    events = [line for line in response.read().decode().splitlines() if line]
    assert events.pop() == "data: [DONE]"
    return [json.loads(event.removeprefix("data: ")) for event in events]


class Server(Port):
    def __init__(self, process, folder, replicas):
        self.process = process
        self.folder = folder
        first = process.stdout.readline()
        assert first.startswith("Serving on http://127.0.0.1:"), first + self.log()
        super().__init__(first.split()[-1])
        lines = [process.stdout.readline().split() for _ in range(replicas)]
        self.replicas = {words[1]: Port(words[3]) for words in lines}

    def log(self):
        return (self.folder / "log").read_text()

    def tell(self, command, *words):
        """Runs `orrery COMMAND` on a server that was given `--control control`."""
        program = [PROGRAM, command, "control", *words]
        return subprocess.check_output(program, cwd=self.folder, text=True, timeout=PATIENCE_S)

    def stop(self, program=(PROGRAM,)):
        """Ctrl-C. Checks that the trace replays to the same result, and returns the summary."""
        self.process.send_signal(signal.SIGINT)
        assert self.process.wait(PATIENCE_S) == 0, self.log()
        replay = [*program, "run", "out/resolved.yaml", "--out", "replay"]
        subprocess.run(replay, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)
        for name in ("summary.json", "requests.csv"):
            served, replayed = (self.folder / out / name for out in ("out", "replay"))
            assert served.read_text() == replayed.read_text()
        return json.loads((self.folder / "out/summary.json").read_text())

    def trace(self):
        lines = (self.folder / "out/trace.jsonl").read_text().splitlines()
        return sorted(map(json.loads, lines), key=lambda row: row["received_at_ns"])


@contextlib.contextmanager
def running(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@contextlib.contextmanager
def serving(folder, *flags, replica_ports=0, program=(PROGRAM,), **topology):
    """`replica_ports` is how many it is to have."""
    (folder / "cluster.yaml").write_text(
        json.dumps({"model": MODEL, "machine": "h100-sxm", **topology})
    )
    command = [*program, "serve", "cluster.yaml", "--port", "0", "--out", "out", *flags]
    command += ["--replica-ports"] if replica_ports else []
    with open(folder / "log", "w") as log:
        with running(command, cwd=folder, stdout=subprocess.PIPE, stderr=log, text=True) as process:
            yield Server(process, folder, replica_ports)
