"""The scheduler's side of a KV connector. It answers as vLLM's NIXL connector does."""

from typing import Any

from vllm.distributed.kv_transfer.kv_connector.v1.base import (
    KVConnectorBase_V1, KVConnectorMetadata, SupportsHMA)
from vllm.v1.request import RequestStatus


class Pulls(KVConnectorMetadata):  # type: ignore[misc]
    """The requests that a step has given blocks for their KV."""

    def __init__(self) -> None:
        #: By request: the tokens that it found in the cache, and those whose KV it wants.
        self.tokens: dict[str, tuple[int, int]] = {}


class SimulatedConnector(KVConnectorBase_V1, SupportsHMA):  # type: ignore[misc]
    def __init__(self, vllm_config: Any, role: Any, kv_cache_config: Any) -> None:
        super().__init__(vllm_config, role, kv_cache_config)
        self._sends = vllm_config.kv_transfer_config.is_kv_producer
        self._pulls = Pulls()

    def on_new_request(self, request: Any) -> None:
        request.kv_transfer_params = {"do_remote_prefill": not self._sends}

    def get_num_new_matched_tokens(self, request: Any,
                                   num_computed_tokens: int) -> tuple[int, bool]:
        if not request.kv_transfer_params["do_remote_prefill"]:
            return 0, False
        return request.num_prompt_tokens - num_computed_tokens, True

    def update_state_after_alloc(self, request: Any, blocks: Any, num_external_tokens: int) -> None:
        if num_external_tokens > 0:
            # KV is sent once. After a preemption, the request computes its own.
            request.kv_transfer_params["do_remote_prefill"] = False
            self._pulls.tokens[request.request_id] = (
                request.num_prompt_tokens - num_external_tokens, num_external_tokens)

    def build_connector_meta(self, scheduler_output: Any) -> Pulls:
        pulls, self._pulls = self._pulls, Pulls()
        return pulls

    def request_finished_all_groups(self, request: Any, block_ids: Any) -> tuple[bool, None]:
        """Whether the request keeps its blocks until they have been sent."""
        return self._sends and request.status != RequestStatus.FINISHED_ABORTED, None

    def _move_kv(self, *arguments: Any, **keywords: Any) -> None:
        raise NotImplementedError("only a worker moves KV, and there are none")

    start_load_kv = wait_for_layer_load = save_kv_layer = wait_for_save = _move_kv
