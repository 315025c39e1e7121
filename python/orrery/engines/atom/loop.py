"""The steps of ATOM's `EngineCore` around its scheduler. That class itself needs AMD's kernels."""

import queue
from types import SimpleNamespace
from typing import Any

import numpy
from atom.model_engine.scheduler import ScheduledBatchOutput, Scheduler
from atom.model_engine.sequence import Sequence, SequenceStatus
from atom.sampling_params import SamplingParams

from orrery.engines.coverage import usable_blocks
from orrery.engines.protocol import Arrival, Load, Rank, Turn
from orrery.engines.tokens import token_ids

_SAME_KEYS = (
    "enable_chunked_prefill",
    "enable_prefix_caching",
    "long_prefill_token_threshold",
    "max_model_len",
    "max_num_batched_tokens",
    "max_num_seqs",
)


def _config(rank: Rank) -> Any:
    """What the scheduler reads of ATOM's `Config`, which loads a model as it is made."""
    return SimpleNamespace(
        **{key: rank.settings[key] for key in _SAME_KEYS},
        kv_cache_block_size=rank.settings["block_size"],
        num_kvcache_blocks=usable_blocks(rank),
        decode_context_parallel_size=1,
        scheduler_delay_factor=0.0,
        speculative_config=None,
        bos_token_id=0,
        eos_token_id=1,
        stop_token_ids=[],
    )


class _Request:
    __slots__ = ("id", "tokens", "sequence", "output_tokens", "reported_tokens", "has_started")

    def __init__(self, arrival: Arrival, block_size: int) -> None:
        self.id = arrival.id
        self.tokens = token_ids(arrival)
        self.output_tokens = arrival.output_tokens
        self.reported_tokens = 0
        self.has_started = False
        sampling = SamplingParams(max_tokens=arrival.output_tokens, ignore_eos=True)
        # ATOM takes an id of 0 for none.
        self.sequence = Sequence(
            self.tokens[: arrival.input_tokens], block_size, sampling, id=arrival.id + 1
        )

    def report(self, output_tokens: int, turn: Turn) -> None:
        turn.tokens += [self.id] * (output_tokens - self.reported_tokens)
        self.reported_tokens = output_tokens

    def token_at(self, position: int) -> int:
        """ATOM samples past the end of the output, before it learns that it has reached it."""
        return self.tokens[min(position, len(self.tokens) - 1)]


class _WatchedScheduler(Scheduler):  # type: ignore[misc]
    def __init__(self, rank: Rank) -> None:
        super().__init__(_config(rank))
        #: Those that have not ended, by the id of their sequence.
        self.requests: dict[int, _Request] = {}
        self.turn = Turn()

    def preempt(self, seq: Any) -> Any:
        is_preempted = super().preempt(seq)
        if request := self.requests.get(seq.id):
            self.turn.preempted.append(request.id)
            # ATOM keeps the placeholder of a token in flight. Later requests must find the token.
            seq.token_ids[-1] = request.token_at(len(seq) - 1)
        else:
            seq.status = SequenceStatus.ABORTED  # Preemption has wiped this mark.
        return is_preempted


class AtomLoop:
    def __init__(self, rank: Rank) -> None:
        self._scheduler = _WatchedScheduler(rank)
        self._requests = self._scheduler.requests
        self._is_in_flight = False
        # The model runner returns a step's tokens from the next step that samples any. These are
        # the tokens by sequence, and those of the sequences for which they are output.
        self._held_tokens: dict[int, tuple[int]] = {}
        self._held_outputs: list[int] = []

    def add(self, arrival: Arrival) -> None:
        request = _Request(arrival, self._scheduler.block_manager.block_size)
        self._requests[request.sequence.id] = request
        self._scheduler.add(request.sequence)

    def abort(self, request: int) -> None:
        if aborted := self._requests.pop(request + 1, None):
            aborted.sequence.status = SequenceStatus.ABORTED

    def end_transfer(self, request: int) -> None:
        raise NotImplementedError("a pool with a role is refused before it starts")

    def turn(self) -> Turn:
        scheduler = self._scheduler
        turn = scheduler.turn = Turn(waited=self._is_in_flight)
        scheduled: Any = scheduler.schedule() or (None, {})
        batch, sequences = scheduled
        for sequence in scheduler.take_rejected():
            if request := self._requests.pop(sequence.id, None):
                turn.finished.append(request.id)
        self._is_in_flight = bool(sequences)
        if sequences:
            output = self._forward(batch, sequences, turn)
            for sequence in scheduler.postprocess(sequences.values(), output, queue.Queue(), batch):
                if request := self._requests.pop(sequence.id, None):
                    request.report(request.output_tokens, turn)
                    turn.finished.append(request.id)
        turn.has_work = self._is_in_flight or not scheduler.is_finished()
        return turn

    def _forward(self, batch: Any, sequences: dict[int, Any], turn: Turn) -> Any:
        requests = self._requests
        outputs = list(sequences)
        if batch.total_seqs_num_prefill:
            turn.prefills = list(zip(batch.num_scheduled_tokens.tolist(), batch.num_cached_tokens))
            for name, earlier in zip(sequences, batch.num_cached_tokens):
                if (request := requests.get(name)) and not request.has_started:
                    request.has_started = True
                    turn.started.append((request.id, earlier))
            outputs = [name for name, is_final in zip(sequences, batch.is_final_chunk) if is_final]
        else:
            turn.decode_contexts = batch.context_lens.tolist()
        if not batch.produces_output():
            return ScheduledBatchOutput(batch.req_ids, [], None, None, None)
        for name in self._held_outputs:
            # ATOM counts a preempted request's token, but sends nothing until its next.
            request = requests.get(name)
            if request and request.sequence.status == SequenceStatus.RUNNING:
                produced = request.sequence.num_completion_tokens
                request.report(min(produced, request.output_tokens), turn)
        held, self._held_outputs = self._held_tokens, outputs
        self._held_tokens = {
            name: (requests[name].token_at(sequence.num_tokens) if name in requests else 0,)
            for name, sequence in sequences.items()
        }
        none = numpy.zeros(len(held), numpy.int32)
        return ScheduledBatchOutput(
            list(held), list(held.values()), none, none, None, is_deferred_out=True
        )

    def load(self) -> Load:
        running, waiting = self._scheduler.get_request_counts()
        return Load(running, waiting, self._scheduler.block_manager.kv.num_used)

    def close(self) -> None:
        del self._scheduler
