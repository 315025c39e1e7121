"""A KV cache that Orrery has sized, as the layers from which vLLM plans the same one."""

import math
from typing import Any

import torch
from vllm.v1.core import single_type_kv_cache_manager as managers
from vllm.v1.kv_cache_interface import AttentionSpec, MambaSpec

from orrery.engines.protocol import Rank


def caches_prefixes(rank: Rank) -> bool:
    """State that is in no group is never saved, so nothing could go on from a hit."""
    return bool(rank.settings["enable_prefix_caching"]) and rank.kv["state_blocks"] == 0


def _attention_layer(group: dict[str, Any], page_tokens: int) -> Any:
    # Blocks all have the same bytes, so one with more tokens has narrower heads.
    spec = AttentionSpec(block_size=group["block_tokens"], num_kv_heads=1, dtype=torch.uint8,
                         head_size=page_tokens // group["block_tokens"])
    if group["kind"] == "window":
        return managers.SlidingWindowManager.layer_config(
            spec, sliding_window=group["window_tokens"])
    if group["kind"] == "chunked":
        return managers.ChunkedLocalAttentionManager.layer_config(
            spec, attention_chunk_size=group["window_tokens"])
    return managers.FullAttentionManager.layer_config(spec)


def layer_configs(rank: Rank) -> dict[str, Any]:
    """One layer for each group, and one for each block of state that is in no group."""
    kv = rank.kv
    page_tokens = math.lcm(*(group["block_tokens"] for group in kv["groups"]))
    groups = kv["state_blocks"] * [
        {"kind": "state", "block_tokens": rank.settings["max_model_len"]}] + kv["groups"]
    states_left = sum(group["kind"] == "state" for group in groups)
    draft_blocks_left = kv["draft_state_blocks"]
    layers = []
    for group in groups:
        if group["kind"] != "state":
            layers.append(_attention_layer(group, page_tokens))
            continue
        draft_blocks = draft_blocks_left // states_left
        draft_blocks_left -= draft_blocks
        states_left -= 1
        layers.append(managers.MambaManager.layer_config(
            MambaSpec(block_size=group["block_tokens"], shapes=((2 * page_tokens,),),
                      dtypes=(torch.uint8,)),
            enable_prefix_caching=caches_prefixes(rank), num_speculative_blocks=draft_blocks))
    return {f"layers.{index}": layer for index, layer in enumerate(layers)}
