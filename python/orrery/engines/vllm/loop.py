"""vLLM's busy loop, one turn at a time."""

import gc
import math
from functools import partial
from typing import Any

from vllm.lora.request import LoRARequest
from vllm.sampling_params import SamplingParams
from vllm.v1.core.sched.output import SchedulerOutput
from vllm.v1.engine.core import EngineCore
from vllm.v1.outputs import KVConnectorOutput, ModelRunnerOutput
from vllm.v1.request import Request

from orrery.engines.protocol import Arrival, Load, Rank, Turn
from orrery.engines.tokens import token_ids
from orrery.engines.vllm.config import vllm_config
from orrery.engines.vllm.executor import Progress, SimulatedExecutor
from orrery.engines.vllm.layers import layer_configs
from orrery.errors import InputError

# As it starts, a core exempts the whole heap from garbage collection. Its shutdown, which needs a
# GPU, would undo that. But to go through vLLM's heap takes longer than many a run, so closed cores
# are left until they have this many blocks, each counting for at least a hundredth of it.
_MOST_ABANDONED_BLOCKS = 200_000


def _start_core(rank: Rank) -> Any:
    if rank.kv["cpu_blocks"] > 0:
        raise InputError("`scheduler: real` does not run vLLM's CPU tier",
                         "Remove kv_offloading_size, or use `scheduler: modelled`.")
    layers = layer_configs(rank).values()
    try:
        config = vllm_config(rank)
        # vLLM would say so too, but in the bytes of layers that are made up.
        needed = 1 + sum(layer.max_memory_usage_bytes(config) // layer.spec.page_size_bytes
                         for layer in layers)
        if rank.kv["blocks"] < needed:
            raise InputError(
                f"the KV cache has {rank.kv['blocks']} blocks, but vLLM needs {needed} to start, "
                "for one request of max_model_len", "Lower max_model_len, or enlarge the cache.")
        core = EngineCore(config, partial(SimulatedExecutor, rank=rank), False)
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"vLLM refuses to start: {error}") from error
    if len(core.scheduler.kv_cache_config.kv_cache_groups) != len(layers):
        raise InputError("vLLM groups this model's layers otherwise than Orrery does",
                         "Use `scheduler: modelled`.")
    return core


class VllmLoop:
    _abandoned_blocks = 0

    def __init__(self, rank: Rank) -> None:
        self._core = _start_core(rank)
        self._scheduler = self._core.scheduler
        self._executor: SimulatedExecutor = self._core.model_executor
        self._block_pool = self._scheduler.kv_cache_manager.block_pool
        self._blocks: int = rank.kv["blocks"]
        self._only_prefills = rank.settings["role"] == "prefill"
        self._has_drafts = bool(rank.settings["speculative"])
        self._last_arrival_s = -math.inf
        #: The requests whose KV is on its way in or out.
        self._in_transfer: set[int] = set()

    def add(self, arrival: Arrival) -> None:
        name, ids = str(arrival.id), token_ids(arrival)
        adapter = str(arrival.adapter)
        # vLLM orders requests of one priority by this time. On a real clock, no two have the same.
        self._last_arrival_s = max(arrival.at_s, math.nextafter(self._last_arrival_s, math.inf))
        self._executor.requests[name] = Progress(
            arrival.id, arrival.adapter, arrival.input_tokens, ids[arrival.input_tokens:])
        self._core.add_request(Request(
            request_id=name, prompt_token_ids=ids[:arrival.input_tokens], pooling_params=None,
            sampling_params=SamplingParams(
                max_tokens=1 if self._only_prefills else arrival.output_tokens, ignore_eos=True),
            arrival_time=self._last_arrival_s, priority=arrival.priority,
            lora_request=LoRARequest(adapter, arrival.adapter, adapter)
            if arrival.adapter else None,
            block_hasher=self._core.request_block_hasher))

    def abort(self, request: int) -> None:
        self._core.abort_requests([str(request)])
        self._executor.requests.pop(str(request), None)
        # vLLM keeps the blocks of a transfer until it is over.
        self.end_transfer(request)

    def end_transfer(self, request: int) -> None:
        if request not in self._in_transfer:
            return
        self._in_transfer.remove(request)
        ended = {str(request)}
        # A worker would report it with the output of the step during which it happened. That output
        # was handed over as its turn began, so this follows as that of an empty step.
        self._scheduler.update_from_output(SchedulerOutput.make_empty(), ModelRunnerOutput(
            [], kv_connector_output=KVConnectorOutput(finished_sending=ended)
            if self._only_prefills else KVConnectorOutput(finished_recving=ended)))

    def turn(self) -> Turn:
        executor = self._executor
        turn = executor.turn = Turn()
        outputs, has_executed = self._core.step_fn()
        if self._has_drafts:
            self._core.post_step(has_executed)
        requests, tokens = executor.requests, turn.tokens
        for client in outputs.values() if outputs else ():
            for output in client.outputs:
                request = requests[output.request_id].id
                tokens += [request] * len(output.new_token_ids)
                if output.finish_reason is not None:
                    turn.finished.append(request)
                    del requests[output.request_id]
        if turn.pulls:
            self._in_transfer.update(request for request, _ in turn.pulls)
        if self._only_prefills:
            self._in_transfer.update(turn.finished)
        has_changed = turn.waited or bool(turn.preempted)
        turn.has_work = executor.steps_in_flight > 0 or (has_changed and bool(requests))
        return turn

    def load(self) -> Load:
        running, waiting = self._scheduler.get_request_counts()
        # One block is never handed out.
        return Load(running, waiting, self._blocks - 1 - self._block_pool.get_num_free_blocks())

    def close(self) -> None:
        self._scheduler.shutdown()
        VllmLoop._abandoned_blocks += max(self._blocks, _MOST_ABANDONED_BLOCKS // 100)
        if VllmLoop._abandoned_blocks >= _MOST_ABANDONED_BLOCKS:
            VllmLoop._abandoned_blocks = 0
            gc.unfreeze()
