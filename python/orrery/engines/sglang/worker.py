"""What SGLang's scheduler has in place of a model: its own pools of slots, with no KV in them."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy
import torch
from sglang.srt.layers.logits_processor import LogitsProcessorOutput
from sglang.srt.managers.utils import GenerationBatchResult, get_request_length_limits
from sglang.srt.mem_cache.allocation_sizing import get_req_to_token_row_width
from sglang.srt.mem_cache.allocator import PagedTokenToKVPoolAllocator, TokenToKVPoolAllocator
from sglang.srt.mem_cache.memory_pool import MHATokenToKVPool, ReqToTokenPool
from sglang.srt.model_executor.model_runner_components.ngram_embedding_manager import (
    NgramEmbeddingManager,
)
from sglang.srt.runtime_context import get_schedule
from sglang.srt.sampling.sampling_params_pool import SamplingParamsPool


class Worker:
    """The part of SGLang's `TpModelWorker` that its scheduler uses."""

    is_hybrid_swa = False
    graph_memory_usage: dict[str, float] = {}

    def __init__(self, model_config: Any, sample: Callable[[Any], list[int]]) -> None:
        schedule = get_schedule()
        self.model_config = model_config
        self.sample = sample
        self.tokens = schedule.max_total_tokens
        self.seats = min(schedule.max_running_requests, self.tokens // 2)
        self.max_req_len, self.max_req_input_len = get_request_length_limits(
            model_config.context_len, self.tokens, dllm_block_size=0, num_reserved_tokens=0
        )
        rows = ReqToTokenPool(self.seats, 0, "cpu", enable_memory_saver=False)
        # The table may have gigabytes. NumPy's zeros take memory only where they are written.
        shape = (self.seats + 1, get_req_to_token_row_width(self.max_req_len))
        rows.req_to_token = torch.from_numpy(numpy.zeros(shape, numpy.int32))
        cache = MHATokenToKVPool(
            size=self.tokens,
            page_size=schedule.page_size,
            dtype=torch.bfloat16,
            head_num=1,
            head_dim=1,
            layer_num=1,
            device="cpu",
            enable_memory_saver=False,
            enable_alt_stream=False,
        )
        where = {"dtype": torch.bfloat16, "device": "cpu", "kvcache": cache, "need_sort": False}
        slots = (
            TokenToKVPoolAllocator(self.tokens, **where)
            if schedule.page_size == 1
            else PagedTokenToKVPoolAllocator(self.tokens, schedule.page_size, **where)
        )
        self.pools = rows, slots, SamplingParamsPool(self.seats + 1, model_config.vocab_size, "cpu")
        self.model_runner = SimpleNamespace(
            model_config=model_config,
            device="cpu",
            req_to_token_pool=rows,
            token_to_kv_pool=cache,
            token_to_kv_pool_allocator=slots,
            forward_stream=torch.cpu.Stream(),
            ngram_embedding_manager=NgramEmbeddingManager(enabled=False, table=None, n=0),
            attn_backend=None,
            canary_manager=None,
            mtp_draft_device_pools=(),
            mtp_draft_mamba_pools=(),
            prefill_aware_swa=False,
            weight_load_mem_usage=0,
        )

    def get_memory_pool(self) -> tuple[Any, Any, Any]:
        return self.pools

    def forward_batch_generation(self, batch: Any, **_: Any) -> Any:
        return GenerationBatchResult(
            logits_output=LogitsProcessorOutput(next_token_logits=None),
            next_token_ids=torch.from_numpy(numpy.array(self.sample(batch), numpy.int64)),
        )
