"""What Orrery asks of a real engine, whichever it is.

An adapter holds one data-parallel rank's scheduler and KV cache. It never sees a step's duration:
Orrery prices each step that it launches, and decides when its loop takes the next turn.

An adapter's module has `installed_version() -> str`, which raises `orrery.InputError` for an engine
that is missing or untested, and `start(rank: Rank) -> Loop`.
"""

from dataclasses import dataclass, field
from typing import Any, Protocol


@dataclass(frozen=True)
class Rank:
    """What one rank is started from."""

    index: int
    #: The pool's keys with every default filled in, as under `engines.POOL` in resolved.yaml.
    settings: dict[str, Any]
    #: The KV cache, as Orrery sized it: `blocks`, `state_blocks`, `draft_state_blocks`,
    #: `cpu_blocks`, and `groups` in their order of release. A group has `kind` (full, window,
    #: chunked or state), `block_tokens`, `window_tokens` and `lookahead_tokens`.
    kv: dict[str, Any]


@dataclass(frozen=True)
class Arrival:
    """A request that has passed the front end."""

    id: int
    at_s: float
    input_tokens: int
    output_tokens: int
    #: Pairs of a key and an end. Requests with the same key have the same tokens up to its end,
    #: which may lie in the output. Tokens past the last end are the request's alone.
    content: list[tuple[int, int]]
    #: Lower goes first.
    priority: int
    #: Its LoRA adapter, counted from 1; 0 for none.
    adapter: int


@dataclass(slots=True)
class Turn:
    """What one turn of the engine's loop did. Requests are named by their `Arrival.id`."""

    #: The step that it launched, if any. Each decoding request has its context here, with the token
    #: being computed but without drafts. Each part of a prompt has its new and its earlier tokens.
    decode_contexts: list[int] = field(default_factory=list)
    prefills: list[tuple[int, int]] = field(default_factory=list)
    #: Each LoRA adapter in that step, with its tokens.
    adapter_tokens: list[tuple[int, int]] = field(default_factory=list)
    #: Requests that are scheduled for the first time, each with its tokens found in the cache.
    started: list[tuple[int, int]] = field(default_factory=list)
    preempted: list[int] = field(default_factory=list)
    #: Requests of a decode pool that have blocks now, each with the tokens whose KV it wants.
    pulls: list[tuple[int, int]] = field(default_factory=list)

    #: Whether it then waited for the oldest step with work whose result it had not yet taken, which
    #: may be the one just launched. If so, what follows happens when that step ends, and so does
    #: the next turn. If not, they happen at once.
    waited: bool = False
    #: A request once for each token that it gained.
    tokens: list[int] = field(default_factory=list)
    #: One that has not had all its tokens fails as `exceeds_kv_cache`.
    finished: list[int] = field(default_factory=list)
    #: Whether another turn could do anything before a request arrives, or KV has moved.
    has_work: bool = False


@dataclass(slots=True)
class Load:
    running: int
    waiting: int
    used_blocks: int


class Loop(Protocol):
    """An engine's main loop, taken one turn at a time."""

    def add(self, arrival: Arrival) -> None: ...

    def abort(self, request: int) -> None:
        """Frees a request, wherever it is. It is in no later turn's `tokens` or `finished`."""

    def end_transfer(self, request: int) -> None:
        """The request's KV has left a prefill pool, or has reached a decode pool."""

    def turn(self) -> Turn: ...

    def load(self) -> Load: ...

    def close(self) -> None: ...
