"""Serves a case with vLLM's own EngineCore, on a virtual clock, with no GPU and no weights."""

import json
import os
import tempfile
from collections import deque
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from cases import STEP_US, Case, Served

# Left alone, vLLM reports its use and looks its own address up over the network.
os.environ.update(VLLM_NO_USAGE_STATS="1", DO_NOT_TRACK="1", VLLM_HOST_IP="127.0.0.1",
                  GLOO_SOCKET_IFNAME="lo", HF_HUB_OFFLINE="1", VLLM_LOGGING_LEVEL="ERROR")

import torch  # noqa: E402
import vllm.platforms  # noqa: E402
from vllm.platforms.interface import Platform, PlatformEnum  # noqa: E402


class NoGpu(Platform):  # type: ignore[misc]
    _enum = PlatformEnum.OOT
    device_name = device_type = "cpu"

    @classmethod
    def support_hybrid_kv_cache(cls) -> bool:
        return True

    @classmethod
    def import_kernels(cls) -> None:
        pass


# Many of vLLM's modules ask for the platform as they are imported.
vllm.platforms.current_platform = NoGpu()

from vllm.engine.arg_utils import EngineArgs  # noqa: E402
from vllm.sampling_params import SamplingParams  # noqa: E402
from vllm.v1 import kv_cache_interface as specs  # noqa: E402
from vllm.v1.engine import EngineCoreEventType  # noqa: E402
from vllm.v1.engine.core import EngineCore  # noqa: E402
from vllm.v1.executor.abstract import Executor  # noqa: E402
from vllm.v1.outputs import ModelRunnerOutput  # noqa: E402
from vllm.v1.request import Request  # noqa: E402

RELEASE = ".".join(vllm.__version__.split(".")[:2])
# The scheduler sees a model only through its layers' cache specs, so any config will do.
CONFIG = {"architectures": ["LlamaForCausalLM"], "model_type": "llama", "hidden_size": 64,
          "num_attention_heads": 1, "num_hidden_layers": 1, "max_position_embeddings": 4096}
MOST_STEPS = 5000


def layer_specs(shape: dict[str, Any], config: Any) -> list[Any]:
    """The cache spec of each layer of one of Orrery's model shapes."""
    cache = config.cache_config
    sizes = dict(block_size=cache.block_size, head_size=shape["head_dim"], dtype=torch.bfloat16)
    full = specs.FullAttentionSpec(num_kv_heads=shape["kv_heads"], **sizes)
    others: list[Any] = []
    if window := shape.get("window_attention"):
        sizes["num_kv_heads"] = window.get("kv_heads", shape["kv_heads"])
        others = window["layers"] * [
            specs.ChunkedLocalAttentionSpec(attention_chunk_size=window["tokens"], **sizes)
            if window.get("chunked")
            else specs.SlidingWindowSpec(sliding_window=window["tokens"], **sizes)]
    if linear := shape.get("linear_attention"):
        others = linear["layers"] * [specs.MambaSpec(
            block_size=cache.mamba_block_size, shapes=((1,),), dtypes=(torch.bfloat16,),
            page_size_padded=full.page_size_bytes, mamba_cache_mode=cache.mamba_cache_mode)]
    return others + [full for _ in range(shape["layers"] - len(others))]


class Step(Future[Any]):
    """The output of a step. To wait for it is to move the clock to its end."""

    def __init__(self, gpu: "VirtualGpu", output: Any) -> None:
        super().__init__()
        self.gpu, self.end_us, self.output = gpu, gpu.busy_until_us, output

    def done(self) -> bool:
        return self.end_us <= self.gpu.now_us

    def result(self, timeout: float | None = None) -> Any:
        self.gpu.now_us = max(self.gpu.now_us, self.end_us)
        return self.output


class VirtualGpu(Executor):  # type: ignore[misc]
    shape: dict[str, Any]
    scheduler: Any

    def _init_executor(self) -> None:
        self.now_us = self.busy_until_us = self.sampled_tokens = 0
        self.hit_tokens: dict[str, int] = {}

    @classmethod
    def supports_async_scheduling(cls) -> bool:
        return True

    @property
    def max_concurrent_batches(self) -> int:
        return 2 if self.scheduler_config.async_scheduling else 1

    def collective_rpc(self, *args: Any, **keywords: Any) -> list[Any]:
        return []

    def check_health(self) -> None:
        pass

    def initialize_from_config(self, configs: Any) -> None:
        pass

    def determine_available_memory(self) -> list[int]:
        return [1 << 36]

    def get_kv_cache_specs(self) -> list[dict[str, Any]]:
        layers = layer_specs(self.shape, self.vllm_config)
        return [{f"layers.{index}.attn": spec for index, spec in enumerate(layers)}]

    def execute_model(self, batch: Any, non_block: bool = False) -> Any:
        for new in batch.scheduled_new_reqs:
            self.hit_tokens.setdefault(new.req_id, new.num_computed_tokens)
        ids = list(batch.num_scheduled_tokens)
        tokens = []
        for request in (self.scheduler.requests[each] for each in ids):
            # No two outputs are alike, and none is like a prompt.
            self.sampled_tokens += 1
            is_sampled = request.num_computed_tokens >= request.num_tokens
            tokens.append([10**9 + self.sampled_tokens] if is_sampled else [])
        self.busy_until_us = max(self.busy_until_us, self.now_us) + (STEP_US if ids else 0)
        self.step = Step(self, ModelRunnerOutput(
            req_ids=ids, req_id_to_index={each: index for index, each in enumerate(ids)},
            sampled_token_ids=tokens))
        return self.sample_tokens(None, non_block)

    def sample_tokens(self, grammar_output: Any, non_block: bool = False) -> Any:
        return self.step if non_block else self.step.result()


def start_engine(case: Case) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "config.json").write_text(json.dumps(CONFIG))
        config = EngineArgs(model=folder, skip_tokenizer_init=True, enforce_eager=True,
                            **case.engine).create_engine_config()
    VirtualGpu.shape = json.loads(case.model_file.read_text())
    if "linear_attention" in VirtualGpu.shape:
        # vLLM sets these two when it loads a real model of that kind.
        cache = config.cache_config
        cache.mamba_cache_mode, cache.mamba_block_size = (
            ("align", cache.block_size) if cache.enable_prefix_caching
            else ("none", config.model_config.max_model_len))
    core = EngineCore(config, VirtualGpu, log_stats=True)
    core.model_executor.scheduler = core.scheduler
    return core


def serve(case: Case) -> list[Served] | None:
    """What became of each request, or None if vLLM never finishes them all."""
    core = start_engine(case)
    gpu = core.model_executor
    arrivals = deque(enumerate(case.requests))
    token_times_us: list[list[int]] = [[] for _ in arrivals]
    preemptions = [0] * len(arrivals)
    for _ in range(MOST_STEPS):
        if not core.scheduler.has_requests() and not core.batch_queue:
            if not arrivals:
                return [Served(times[0], times[-1], preemptions[index], gpu.hit_tokens[str(index)])
                        for index, times in enumerate(token_times_us)]
            gpu.now_us = max(gpu.now_us, arrivals[0][1].arrival_us)
        while arrivals and arrivals[0][1].arrival_us <= gpu.now_us:
            index, sent = arrivals.popleft()
            core.add_request(Request(
                request_id=str(index), prompt_token_ids=sent.prompt(), pooling_params=None,
                sampling_params=SamplingParams(max_tokens=sent.output_tokens, ignore_eos=True),
                block_hasher=core.request_block_hasher))
        for outputs in (core.step_fn()[0] or {}).values():
            for output in outputs.outputs:
                index = int(output.request_id)
                token_times_us[index] += [gpu.now_us] * len(output.new_token_ids)
                preemptions[index] += sum(event.type == EngineCoreEventType.PREEMPTED
                                          for event in output.events or ())
    return None
