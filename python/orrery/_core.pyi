"""The C++ library, as python/bindings shows it. The modules beside this one are its only users."""

from collections.abc import Sequence
from typing import Any

from orrery._extensions import Extensions
from orrery._job import Job

version: str

def main(words: list[bytes], extensions: Extensions, own_command: list[str]) -> int: ...
def check(job: Job, request: object) -> dict[str, Any]: ...
def run(job: Job, request: object) -> dict[str, Any]: ...
def plan(job: Job, request: object) -> dict[str, Any]: ...
def sweep(job: Job, request: object) -> dict[str, Any]: ...
def figures_of_run(job: Job, request: object) -> str: ...
def compare(job: Job, request: object) -> dict[str, Any]: ...
def conform(job: Job, request: object) -> dict[str, Any]: ...
def calibrate(job: Job, request: object) -> dict[str, Any]: ...
def inspect(job: Job, request: object) -> str: ...
def pause(job: Job, request: object) -> str: ...
def resume(job: Job, request: object) -> str: ...
def detach(job: Job, request: object) -> str: ...
def attach(job: Job, request: object) -> str: ...

class Gate:
    def shut(self) -> None: ...

# What extensions are shown. docs/extending.md and the installed headers explain each member.

class Request:
    id: int
    sent_at_s: float
    input_tokens: int
    output_tokens: int
    conversation: int
    turn: int
    priority: int
    traffic_class: str
    model: str
    adapter: int
    def block_hashes(self, block_tokens: int) -> list[int]: ...

class EngineRequest(Request):
    queued_at_s: float
    generated_tokens: int
    preemptions: int

class Load:
    waiting: int
    running: int
    kv_usage: float
    def __init__(self, waiting: int = 0, running: int = 0, kv_usage: float = 0.0) -> None: ...

class EngineView(Load):
    now_s: float

class Replica:
    name: str
    pool: str
    outstanding: int
    waiting: int
    running: int
    kv_usage: float

class Deployment:
    model: str
    machine: str
    engine: str
    engine_version: str
    tensor_parallel_size: int
    dtype: str
    quantization: str
    kv_cache_dtype: str

class Batch:
    decode_requests: int
    decode_context_tokens: int
    prefills: list[tuple[int, int]]
    def __init__(
        self,
        decode_requests: int = 0,
        decode_context_tokens: int = 0,
        prefills: Sequence[tuple[int, int]] = ...,
    ) -> None: ...

class Context:
    now_s: float
    member: int
    members: int
    deployment: Deployment
    def random(self) -> float: ...
    def set_timer(self, timer: int, at_s: float) -> None: ...
    def set_daemon_timer(self, timer: int, at_s: float) -> None: ...
    def cancel_timer(self, timer: int) -> None: ...
    def send(self, member: int, data: Sequence[int], delay_s: float) -> None: ...
    def send_daemon(self, member: int, data: Sequence[int], delay_s: float) -> None: ...
    def emit(self, request_id: int, tokens: int = 1) -> bool: ...
    def complete(self, request_id: int, first_token_at_s: float | None = None) -> None: ...
    def price(self, batch: Batch) -> float: ...
    def be_busy_until(self, at_s: float) -> None: ...
    def run_step(self, batch: Batch) -> float: ...
