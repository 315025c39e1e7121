"""vLLM's configuration for a pool."""

import json
import tempfile
from pathlib import Path
from typing import Any

import torch
from vllm import config
from vllm.model_executor.models import ModelRegistry
from vllm.model_executor.models.interfaces import SupportsLoRA

from orrery.engines.protocol import Rank
from orrery.engines.vllm.connector import SimulatedConnector
from orrery.engines.vllm.executor import SimulatedExecutor
from orrery.engines.vllm.layers import caches_prefixes
from orrery.errors import InputError
from orrery.plugins import find_class

_ARCHITECTURE = "SimulatedForCausalLM"


class SimulatedModel(torch.nn.Module, SupportsLoRA):  # type: ignore[misc]
    """Has the methods by which vLLM tells a model that generates text. It is never made.

    The scheduler knows a model only by its KV cache. Any of vLLM's own classes would do as well,
    but vLLM inspects those in a subprocess, and stores what it finds in the user's home.
    """

    def __init__(self, vllm_config: Any, prefix: str = "") -> None: ...

    def embed_input_ids(self, input_ids: Any) -> None: ...

    def forward(self, input_ids: Any, positions: Any) -> None: ...

    def compute_logits(self, hidden_states: Any) -> None: ...


for _name in (_ARCHITECTURE, f"Eagle{_ARCHITECTURE}"):
    ModelRegistry.register_model(_name, SimulatedModel)


def _scheduler_class(name: str | None) -> type | None:
    try:
        return find_class(name) if name else None
    except LookupError as error:
        raise InputError(f"scheduler_cls: {error}") from None


def _scheduler_config(settings: dict[str, Any]) -> Any:
    same_keys = ("max_model_len", "max_num_seqs", "max_num_batched_tokens", "async_scheduling",
                 "enable_chunked_prefill", "long_prefill_token_threshold")
    return config.SchedulerConfig(
        is_encoder_decoder=False, policy=settings["scheduling_policy"],
        scheduler_cls=_scheduler_class(settings["scheduler_cls"]),
        **{key: settings[key] for key in same_keys})


def _speculative_config(speculative: dict[str, Any], model: Any, parallel: Any) -> Any:
    # To the scheduler, EAGLE, EAGLE-3 and an MTP layer are alike: all read the model's own states.
    return config.SpeculativeConfig(
        method="draft_model" if speculative.get("method") == "draft_model" else "eagle",
        model=model.model, num_speculative_tokens=speculative["num_speculative_tokens"],
        target_model_config=model, target_parallel_config=parallel)


def _transfer_config(role: str) -> Any:
    return config.KVTransferConfig(
        kv_connector=SimulatedConnector.__name__,
        kv_connector_module_path=SimulatedConnector.__module__,
        kv_role="kv_producer" if role == "prefill" else "kv_consumer")


def vllm_config(rank: Rank) -> Any:
    """Tensor and data parallelism are left out, since one rank's scheduler sees neither."""
    settings = rank.settings
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "config.json").write_text(json.dumps({
            "architectures": [_ARCHITECTURE], "model_type": "llama",
            "max_position_embeddings": settings["max_model_len"]}))
        model = config.ModelConfig(
            model=folder, max_model_len=settings["max_model_len"], dtype="bfloat16",
            skip_tokenizer_init=True, enforce_eager=True, generation_config="vllm")
        parallel = config.ParallelConfig(distributed_executor_backend=SimulatedExecutor)
        whole = config.VllmConfig(
            model_config=model,
            parallel_config=parallel,
            device_config=config.DeviceConfig(device="cpu"),
            scheduler_config=_scheduler_config(settings),
            cache_config=config.CacheConfig(
                block_size=min(group["block_tokens"] for group in rank.kv["groups"]),
                enable_prefix_caching=caches_prefixes(rank),
                num_gpu_blocks_override=rank.kv["blocks"], enable_extensible_kv_cache=False),
            speculative_config=_speculative_config(settings["speculative"], model, parallel)
            if settings["speculative"] else None,
            lora_config=config.LoRAConfig(max_loras=settings["max_loras"])
            if settings["enable_lora"] else None,
            kv_transfer_config=_transfer_config(settings["role"]) if settings["role"] else None)
    # Orrery has already decided which layers share a group. vLLM would ask the platform, which is
    # not the simulated one if the program imported vLLM before Orrery did.
    whole.scheduler_config.disable_hybrid_kv_cache_manager = False
    return whole
