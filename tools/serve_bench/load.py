"""Keeps many streams going on a server that it starts, and prints what that cost, as JSON.

Usage: load.py CLIENTS SECONDS SERVER_COMMAND...
It reads bare sockets, because a client that parsed each chunk would be slower than the server.
"""

import json
import os
import random
import re
import resource
import select
import socket
import subprocess
import sys
import time
import urllib.error
import urllib.request
from pathlib import Path

WARM_UP_S = 4
PROMPT_TOKENS = 64
ANSWER_TOKENS = range(100, 400)
END_OF_RESPONSE = b"0\r\n\r\n"


class Clients:
    """Each sends its next request as soon as it has the last one's answer."""

    def __init__(self, port: int, count: int) -> None:
        self.dice = random.Random(1)
        self.ready = select.epoll()
        self.sockets = {}
        self.tokens = 0
        for _ in range(count):
            connection = socket.create_connection(("127.0.0.1", port))
            self.sockets[connection.fileno()] = connection
            self.ready.register(connection, select.EPOLLIN)
            self.send(connection)

    def send(self, connection: socket.socket) -> None:
        prompt = [self.dice.randrange(1000)] * PROMPT_TOKENS
        asked = {"prompt": prompt, "max_tokens": self.dice.choice(ANSWER_TOKENS), "stream": True}
        body = json.dumps(asked).encode()
        connection.sendall(
            b"POST /v1/completions HTTP/1.1\r\nHost: localhost\r\n"
            b"Content-Type: application/json\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body)
        )

    def read_for(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            for file, _ in self.ready.poll(0.1):
                data = os.read(file, 65536)
                if not data:
                    sys.exit("The server closed a connection.")
                self.tokens += data.count(b'"text":')
                if data.endswith(END_OF_RESPONSE):
                    self.send(self.sockets[file])


def cpu_seconds(process: int) -> float:
    fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def resident_mib(process: int) -> float:
    pages = int(Path(f"/proc/{process}/statm").read_text().split()[1])
    return pages * resource.getpagesize() / 2**20


def lateness_counts(url: str) -> tuple[int, int]:
    """The tokens that were under 5 ms late, and all; none for a server with no such metric."""
    try:
        page = urllib.request.urlopen(f"{url}/metrics").read().decode()
    except urllib.error.HTTPError:
        return 0, 0
    buckets = dict(re.findall(r'token_lateness_seconds_bucket\{le="(.*)"\} (\d+)', page))
    return int(buckets["0.005"]), int(buckets["+Inf"])


def measure(server: int, url: str, count: int, seconds: float) -> dict[str, float]:
    clients = Clients(int(url.rpartition(":")[2]), count)
    clients.read_for(WARM_UP_S)
    punctual_before, all_before = lateness_counts(url)
    tokens_before, cpu_before = clients.tokens, cpu_seconds(server)
    clients.read_for(seconds / 2)
    halfway_mib = resident_mib(server)
    clients.read_for(seconds / 2)
    tokens, cpu = clients.tokens - tokens_before, cpu_seconds(server) - cpu_before
    mib = resident_mib(server)
    punctual, every = lateness_counts(url)
    return {
        "tokens_per_s": round(tokens / seconds),
        "tokens_per_cpu_s": round(tokens / cpu),
        "punctual_share": round((punctual - punctual_before) / max(1, every - all_before), 4),
        "mib": round(mib, 1),
        "second_half_growth_mib": round(mib - halfway_mib, 1),
    }


if __name__ == "__main__":
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with subprocess.Popen(sys.argv[3:], stdout=subprocess.PIPE, text=True) as started:
        try:
            assert started.stdout is not None
            address = started.stdout.readline().split()[-1]
            print(json.dumps(measure(started.pid, address, int(sys.argv[1]), float(sys.argv[2]))))
        finally:
            started.kill()
