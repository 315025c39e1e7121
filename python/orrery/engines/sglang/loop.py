"""Takes SGLang's event loop one pass at a time, and notes what each did."""

import threading
from array import array
from typing import Any

from sglang.srt.managers.io_struct import AbortReq, TokenizedGenerateReqInput
from sglang.srt.runtime_context import use_context
from sglang.srt.sampling.sampling_params import SamplingParams

from orrery.engines.protocol import Arrival, Load, Rank, Turn
from orrery.engines.sglang.scheduler import LoneScheduler
from orrery.engines.tokens import token_ids

# SGLang keeps its settings in globals, so only one of its schedulers can run at a time.
_LOCK = threading.Lock()


class _Request:
    __slots__ = ("id", "tokens", "has_started")

    def __init__(self, arrival: Arrival) -> None:
        self.id = arrival.id
        self.tokens = array("q", token_ids(arrival))
        self.has_started = False


def _name(request: int) -> str:
    """SGLang aborts every request whose name starts with the one given, so names end in a stop."""
    return f"{request}."


class _WatchedScheduler(LoneScheduler):
    def __init__(self, rank: Rank) -> None:
        #: Those that have not ended, by name.
        self.requests: dict[str, _Request] = {}
        self.turn = Turn()
        super().__init__(rank, self._launch)

    def _launch(self, batch: Any) -> list[int]:
        """Notes the step, and returns the token that each of its requests samples."""
        lengths = batch.seq_lens_cpu.tolist()
        prompts = 0
        if batch.forward_mode.is_extend():
            prompts = len(lengths) - len(batch.decoding_reqs or ())
            chunks = zip(batch.reqs[:prompts], batch.extend_lens, batch.prefix_lens)
            for req, new, earlier in chunks:
                self.turn.prefills.append((new, earlier))
                request = self.requests.get(req.rid)
                if request and not request.has_started:
                    request.has_started = True
                    self.turn.started.append((request.id, earlier))
        self.turn.decode_contexts = lengths[prompts:]
        # An aborted request may run one more step, whose token nobody sees.
        return [
            request.tokens[length] if (request := self.requests.get(req.rid)) else 0
            for req, length in zip(batch.reqs, lengths)
        ]

    def process_batch_result(self, batch: Any, result: Any) -> None:
        before = [len(req.output_ids) for req in batch.reqs]
        super().process_batch_result(batch, result)
        turn = self.turn
        turn.waited = True
        for req, had in zip(batch.reqs, before):
            if len(req.output_ids) > had and (request := self.requests.get(req.rid)):
                turn.tokens.append(request.id)
                if req.finished():
                    turn.finished.append(self.requests.pop(req.rid).id)

    def _add_request_to_queue(self, req: Any, is_retracted: bool = False) -> None:
        if (request := self.requests.get(req.rid)) and request.has_started:
            self.turn.preempted.append(request.id)
        super()._add_request_to_queue(req, is_retracted)

    def send_abort_output(self, abort_req: Any, req: Any) -> None:
        if request := self.requests.pop(req.rid, None):
            self.turn.finished.append(request.id)

    def on_idle(self) -> None:
        if self.waiting_queue and not self.inbox:
            # Nothing holds memory that could come back, so SGLang would wait for ever.
            self.abort_request(AbortReq(rid=next(iter(self.waiting_queue)).rid))
        super().on_idle()


class SglangLoop:
    def __init__(self, rank: Rank) -> None:
        with _LOCK:
            self._scheduler = _WatchedScheduler(rank)
        self._has_priorities = rank.settings["scheduling_policy"] == "priority"

    def add(self, arrival: Arrival) -> None:
        request = self._scheduler.requests[_name(arrival.id)] = _Request(arrival)
        sampling = SamplingParams(
            max_new_tokens=arrival.output_tokens, ignore_eos=True, temperature=0
        )
        sampling.normalize(None)
        self._scheduler.inbox.append(
            TokenizedGenerateReqInput(
                rid=_name(arrival.id),
                input_text=None,
                input_ids=request.tokens[: arrival.input_tokens],
                input_embeds=None,
                mm_inputs=None,
                token_type_ids=None,
                sampling_params=sampling,
                return_logprob=False,
                logprob_start_len=-1,
                top_logprobs_num=0,
                token_ids_logprob=None,
                stream=True,
                priority=arrival.priority if self._has_priorities else None,
            )
        )

    def abort(self, request: int) -> None:
        if self._scheduler.requests.pop(_name(request), None):
            self._scheduler.inbox.append(AbortReq(rid=_name(request)))

    def end_transfer(self, request: int) -> None:
        raise NotImplementedError("a pool with a role is refused before it starts")

    def turn(self) -> Turn:
        scheduler = self._scheduler
        turn = scheduler.turn = Turn()
        with _LOCK, use_context(scheduler.context):
            scheduler.run_one_pass()
        turn.has_work = bool(
            scheduler.requests or scheduler.inbox or scheduler.last_batch or self._running()
        )
        return turn

    def _running(self) -> int:
        scheduler = self._scheduler
        lists = scheduler.running_reqs, scheduler.prefill_launched_reqs, scheduler.chunked_reqs
        return sum(map(len, lists))

    def load(self) -> Load:
        scheduler = self._scheduler
        slots = scheduler.token_to_kv_pool_allocator
        used_tokens = slots.size - slots.available_size() - scheduler.tree_cache.evictable_size()
        running = self._running()
        waiting = max(0, len(scheduler.requests) - running)
        return Load(running, waiting, used_tokens // slots.page_size)

    def close(self) -> None:
        del self._scheduler
