"""Takes the place of vLLM's GPU workers: it notes what each step holds, and makes up its tokens."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from vllm.v1.executor.abstract import Executor
from vllm.v1.outputs import DraftTokenIds, ModelRunnerOutput

from orrery.engines.protocol import Rank, Turn
from orrery.engines.vllm.layers import layer_configs


@dataclass(slots=True)
class Progress:
    """A request as a worker knows it, which is ahead of the scheduler while steps are in flight."""

    id: int
    adapter: int
    input_tokens: int
    output_ids: list[int]
    known_tokens: int = 0
    #: Kept up only until it decodes.
    computed_tokens: int = 0
    is_decoding: bool = False
    has_started: bool = False


class Step:
    """The future of a step's output. Orrery's clock does the waiting, so this only notes it."""

    def __init__(self, executor: "SimulatedExecutor", output: Any) -> None:
        self._executor, self._output = executor, output

    def result(self) -> Any:
        if self._output.req_ids:
            self._executor.turn.waited = True
            self._executor.steps_in_flight -= 1
        return self._output


class SimulatedExecutor(Executor):  # type: ignore[misc]
    def __init__(self, vllm_config: Any, rank: Rank) -> None:
        self._rank = rank
        super().__init__(vllm_config)

    def _init_executor(self) -> None:
        speculative = self._rank.settings["speculative"] or {}
        self._drafts = [0] * speculative.get("num_speculative_tokens", 0)
        self._acceptance_length: float = speculative.get("acceptance_length", 1)
        self._decode_steps = 0
        self._last_ids: list[str] = []
        self.requests: dict[str, Progress] = {}
        #: Where it writes what it is asked to do.
        self.turn = Turn()
        #: Those with work, whose result has not been taken.
        self.steps_in_flight = 0

    @classmethod
    def supports_async_scheduling(cls) -> bool:
        return True

    def collective_rpc(self, *arguments: Any, **keywords: Any) -> list[Any]:
        return []

    def check_health(self) -> None:
        pass

    def get_kv_cache_layer_configs(self) -> list[dict[str, Any]]:
        return [layer_configs(self._rank)]

    def get_supported_kv_cache_layouts(self) -> list[list[str]]:
        return [["LBNHC"]]

    def determine_available_memory(self) -> list[int]:
        return [0]  # The configuration overrides the number of blocks.

    def execute_model(self, batch: Any, non_block: bool = False) -> Step:
        self._note_admissions(batch)
        self._last_ids = list(batch.num_scheduled_tokens)
        self.steps_in_flight += bool(self._last_ids)
        self._step = Step(self, ModelRunnerOutput(self._last_ids, self._sample(batch)))
        if self.lora_config:
            self._note_adapters(batch)
        return self._step

    def sample_tokens(self, grammar_output: Any, non_block: bool = False) -> Step:
        return self._step

    def take_draft_token_ids(self) -> Any:
        return DraftTokenIds(self._last_ids, [self._drafts] * len(self._last_ids))

    def _note_admissions(self, batch: Any) -> None:
        turn = self.turn
        if batch.preempted_req_ids:
            turn.preempted = sorted(map(int, batch.preempted_req_ids))
        if batch.kv_connector_metadata:
            for name, (hit_tokens, wanted_tokens) in batch.kv_connector_metadata.tokens.items():
                self._note_start(self.requests[name], hit_tokens)
                turn.pulls.append((int(name), wanted_tokens))
        # A preempted request comes back as a new one, whose prompt includes its output so far.
        for new in batch.scheduled_new_reqs:
            request = self.requests[new.req_id]
            request.known_tokens = len(new.prefill_token_ids or new.prompt_token_ids)
            request.computed_tokens = new.num_computed_tokens
            request.is_decoding = False
            self._note_start(request, new.num_computed_tokens)

    def _note_start(self, request: Progress, hit_tokens: int) -> None:
        if not request.has_started:
            request.has_started = True
            self.turn.started.append((request.id, hit_tokens))

    def _note_adapters(self, batch: Any) -> None:
        tokens: Counter[int] = Counter()
        for name, count in batch.num_scheduled_tokens.items():
            if adapter := self.requests[name].adapter:
                tokens[adapter] += count
        self.turn.adapter_tokens = list(tokens.items())

    def _sample(self, batch: Any) -> list[list[int]]:
        # Steps gain whole tokens, so that their running mean is the acceptance length.
        steps, length = self._decode_steps, self._acceptance_length
        gain = int((steps + 1) * length) - int(steps * length)
        requests, drafts = self.requests, batch.scheduled_spec_decode_tokens
        contexts = self.turn.decode_contexts
        sampled = []
        has_decoded = False
        for name, tokens in batch.num_scheduled_tokens.items():
            request = requests[name]
            known = request.known_tokens
            first = known - request.input_tokens
            if request.is_decoding:
                contexts.append(known)
                # It may have had its last token in the step before, unknown to the scheduler.
                has_decoded = has_decoded or first < len(request.output_ids)
                count = gain if gain < tokens else tokens
            else:
                # Drafts here are only padding, which is never accepted.
                tokens -= len(drafts.get(name, ()))
                self.turn.prefills.append((tokens, request.computed_tokens))
                request.computed_tokens += tokens
                request.is_decoding = request.computed_tokens >= known
                count = int(request.is_decoding)
            gained = request.output_ids[first:first + count]
            request.known_tokens = known + len(gained)
            sampled.append(gained)
        self._decode_steps += has_decoded
        return sampled
