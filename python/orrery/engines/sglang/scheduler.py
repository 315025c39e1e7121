"""SGLang's `Scheduler`, cut off from its model, its sockets and its other processes."""

import json
import tempfile
from collections import deque
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest import mock

import zmq
from sglang.srt import runtime_context
from sglang.srt.configs.model_config import ModelImpl
from sglang.srt.managers import scheduler as upstream
from sglang.srt.managers.scheduler_components.ipc_channels import SchedulerIpcChannels
from sglang.srt.managers.scheduler_components.output_sender import SenderWrapper
from sglang.srt.managers.scheduler_components.prefill_admission import PrefillAdder
from sglang.srt.server_args import ServerArgs

from orrery.engines.coverage import usable_blocks
from orrery.engines.protocol import Rank
from orrery.engines.sglang.worker import Worker

# The scheduler reads only the context length and the vocabulary, which must hold every token id.
_MODEL = {"architectures": ["LlamaForCausalLM"], "model_type": "llama", "vocab_size": 1 << 31}
# Every group of processes has this one alone.
_ALONE = SimpleNamespace(
    cpu_group=None, world_size=1, rank=0, rank_in_group=0, first_rank=0, is_first_rank=True
)


def _server_args(rank: Rank, model_path: str) -> Any:
    keys = rank.settings
    budget = keys["max_num_batched_tokens"]
    priorities = {"enable_priority_scheduling": True, "schedule_low_priority_values_first": True}
    threshold = keys["priority_preemption_threshold"]
    return ServerArgs(
        model_path=model_path,
        device="cpu",
        skip_tokenizer_init=True,
        grammar_backend="none",
        attention_backend="torch_native",
        random_seed=0,
        mem_fraction_static=1.0,
        context_length=keys["max_model_len"],
        page_size=keys["block_size"],
        max_total_tokens=usable_blocks(rank) * keys["block_size"],
        max_running_requests=keys["max_num_seqs"],
        chunked_prefill_size=budget if keys["enable_chunked_prefill"] else -1,
        max_prefill_tokens=keys["max_prefill_tokens"] or budget,
        enable_mixed_chunk=keys["enable_mixed_chunk"],
        disable_radix_cache=not keys["enable_prefix_caching"],
        disable_overlap_schedule=not keys["async_scheduling"],
        stream_interval=keys["stream_interval"],
        **(priorities if keys["scheduling_policy"] == "priority" else {}),
        **({} if threshold is None else {"priority_scheduling_preemption_threshold": threshold}),
    )


class Inbox(deque[Any]):
    """In place of the socket from the tokenizer."""

    def recv_pyobj(self, flags: int) -> Any:
        if not self:
            raise zmq.Again()
        return self.popleft()


class _Adder(PrefillAdder):  # type: ignore[misc]
    def preempt_to_schedule(self, req: Any, request_retirer: Any) -> Any:
        """SGLang queues its victims again in the order of their addresses, which no run repeats."""
        before = {one: index for index, one in enumerate(self.running_batch.reqs)}
        earlier = len(self.preempt_list)
        has_room = super().preempt_to_schedule(req, request_retirer)
        self.preempt_list[earlier:] = sorted(self.preempt_list[earlier:], key=before.__getitem__)
        return has_room


class LoneScheduler(upstream.Scheduler):  # type: ignore[misc]
    """To be used only within `runtime_context.use_context(self.context)`."""

    def __init__(self, rank: Rank, sample: Callable[[Any], list[int]]) -> None:
        self.inbox = Inbox()
        self.sample = sample
        with tempfile.TemporaryDirectory() as folder:
            model = {**_MODEL, "max_position_embeddings": rank.settings["max_model_len"]}
            Path(folder, "config.json").write_text(json.dumps(model))
            arguments = _server_args(rank, folder)
            ranks = runtime_context.SpawnRanks(world_rank=0, gpu_id=0)
            self.context = runtime_context.create_context(arguments, role="scheduler", ranks=ranks)
            self.context.parallel.override_permanently(
                **{f"{name}_group": _ALONE for name in ("world", "tp", "pp", "attn_tp", "attn_cp")}
            )
            # These two would listen on a port, and end the process after a long pause.
            with (
                runtime_context.use_context(self.context),
                mock.patch.object(upstream, "bootstrap"),
                mock.patch.object(upstream, "create_scheduler_watchdog"),
            ):
                super().__init__(arguments, SimpleNamespace(nccl_port=0))

    def run_one_pass(self) -> None:
        self.gracefully_exit = False
        if self.server_args.disable_overlap_schedule:
            self.event_loop_normal()
        else:
            self.event_loop_overlap()

    def increment_scheduler_iterations(self) -> None:
        """Each pass of an event loop begins here."""
        self.gracefully_exit = True

    def init_model_config(self) -> None:
        super().init_model_config()
        # To find this out, SGLang would import the code of every model that it knows.
        self.model_config._resolved_model_impl = ModelImpl.SGLANG

    def init_ipc_channels(self, port_args: Any) -> None:
        self.ipc_channels = SchedulerIpcChannels(
            recv_from_tokenizer=self.inbox,
            send_to_tokenizer=SenderWrapper(None),
            send_to_detokenizer=SenderWrapper(None),
            send_metrics_from_scheduler=None,
        )
        self.recv_from_tokenizer = self.inbox
        self.load_snapshot_writer = None

    def init_model_worker(self) -> None:
        worker = self.tp_worker = self.model_worker = Worker(self.model_config, self.sample)
        self.draft_worker = self.external_corpus_manager = self.pad_input_ids_func = None
        self.device = "cpu"
        self.max_total_num_tokens = worker.tokens
        self.max_running_requests = worker.seats
        self.max_req_len = worker.max_req_len
        self.max_req_input_len = worker.max_req_input_len
        self.max_prefill_tokens = runtime_context.get_schedule().max_prefill_tokens
        self.max_queued_requests = None
        self.context.override("orrery", pp_max_micro_batch_size=worker.seats)
        for name in ("world", "tp", "pp", "attn_tp", "attn_cp", "dp_tp"):
            setattr(self, f"{name}_group", _ALONE)
            setattr(self, f"{name}_cpu_group", None)
        self.require_mlp_sync = self._war_barrier_enabled = False
        self.init_streams(worker.model_runner)
        self.init_min_free_slots_delayer()

    def get_prefill_adder_class(self) -> type[_Adder]:
        return _Adder

    # There is no device to set up or to report on.
    def _skip(self) -> None:
        pass

    init_moe_gemm_config = init_mamba_backend = _skip
    emit_metrics_constants = init_startup_timing_summary = _skip
