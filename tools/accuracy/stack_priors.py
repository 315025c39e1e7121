"""Which timing fields a software stack may move, which layers there are, and how far each may
go."""

import numpy as np

from simulator import Bare
from stack_fit import Layer
from surrogate import Array


def of_law(section: str, doubt: float, names: str) -> dict[str, float]:
    return {f"fitted_law.{section}{name}": doubt for name in names.split()}


# No table times the host, so only serving runs tell of it. These are its fields' doubts, against
# each other. Some are small, since they are fitted on large models and would ruin a small one.
HOST_DOUBTS = {
    "host.front_end_s_per_request": 0.15,
    "host.front_end_s_per_token": 0.3,
    "host.step_s": 1,
    "fitted_law.host.gap_s_per_draft": 0.3,
    "fitted_law.host.handoff_delay_s": 0.4,
    "host.step_s_per_request": 1,
} | of_law("host.", 1, """
    gap_s gap_s_per_request gap_s_per_drafting_request gap_s_among_ranks
    stream_s_per_chunk request_delay_s eager_s_per_kernel eager_s_per_expert_layer
    eager_s_per_latent_layer eager_s_per_state_layer""")

# The doubt about a kernel's constant under another engine than that of the tables, as the standard
# deviation of its logarithm. Engines differ most in what they fuse, and least in how fast they read
# large weights.
FLOOR, RATE, BANDWIDTH = 0.35, 0.2, 0.12
KERNEL_DOUBTS = {
    "device.kernel_launch_s": FLOOR,
    "device.memory.derate": BANDWIDTH / 2,
    "device.compute.derate": RATE / 2,
    "interconnect.intra_node.link_latency_s": FLOOR,
    "interconnect.intra_node.derate": RATE,
    "interconnect.inter_node.link_latency_s": FLOOR,
    "interconnect.inter_node.derate": RATE,
}
KERNEL_DOUBTS |= of_law("", FLOOR, """
    product.floor_s elementwise.memory_ratio elementwise.cast_memory_ratio experts.floor_ratio
    experts.routing_ratio experts.load_variance_ratio experts.block_fp8.floor_ratio
    experts.fp4.floor_ratio experts.weight_only_floor_ratio experts.weight_only_fp4.floor_ratio
    experts.dispatched_block_fp8.floor_ratio experts.dispatched_fp4.floor_ratio attention.floor_s
    attention.s_per_context_token latent_attention.floor_s latent_attention.s_per_context_token
    sparse_attention.indexer_floor_s state.floor_ratio state.prefill_ratio state.memory_ratio
    all_reduce.ring_latency_s all_reduce.quantized_bytes_ratio exchange.gather.latency_s
    exchange.low_latency.latency_s exchange.low_latency.far_latency_s exchange.one_sided.latency_s
    exchange.two_sided.latency_s exchange.high_throughput.latency_s""")
KERNEL_DOUBTS |= of_law("", RATE, """
    product.fp8_compute_ratio product.fp4_compute_ratio product.block_compute_ratio
    experts.routing_skew experts.compute_ratio experts.block_fp8.compute_ratio
    experts.fp4.compute_ratio experts.weight_only_compute_ratio
    experts.weight_only_fp4.compute_ratio experts.dispatched_block_fp8.compute_ratio
    experts.dispatched_fp4.compute_ratio attention.compute_ratio latent_attention.compute_ratio
    latent_attention.prefill_ratio latent_attention.memory_ratio sparse_attention.memory_ratio
    sparse_attention.prefill_memory_ratio sparse_attention.compute_ratio
    sparse_attention.indexer_memory_ratio sparse_attention.indexer_compute_ratio
    exchange.gather.derate exchange.low_latency.derate exchange.low_latency.far_derate
    exchange.one_sided.derate exchange.two_sided.derate exchange.high_throughput.derate""")
KERNEL_DOUBTS |= of_law("", BANDWIDTH, """
    product.quantized_memory_ratio experts.memory_ratio experts.block_fp8.memory_ratio
    experts.fp4.memory_ratio experts.weight_only_memory_ratio experts.weight_only_fp4.memory_ratio
    experts.dispatched_block_fp8.memory_ratio experts.dispatched_fp4.memory_ratio
    attention.memory_ratio""")
FIELDS = [*HOST_DOUBTS, *KERNEL_DOUBTS]

# The kernel tables are mostly of a recent vLLM, on these architectures.
TABLES_ENGINE = "vllm"
TABLED_ARCHITECTURES = ("ampere", "ada", "hopper", "blackwell")


def spreads(runs: list[Bare]) -> dict[Layer, Array]:
    """The layers that apply to any of the runs, each with the doubt about its ratios."""
    layers: dict[Layer, Array] = {}

    def add(
        bare: Bare, facts: str, host: float, kernels: float, ages: tuple[int, ...] = ()
    ) -> None:
        layers[Layer(tuple((fact, bare.facts[fact]) for fact in facts.split()), ages)] = np.array(
            [host * doubt for doubt in HOST_DOUBTS.values()]
            + [kernels * doubt for doubt in KERNEL_DOUBTS.values()]
        )

    for bare in runs:
        has_tables = bare.facts["architecture"] in TABLED_ARCHITECTURES
        is_tabled = has_tables and bare.facts["engine"] == TABLES_ENGINE
        add(bare, "", 0.8, 0.2)
        add(bare, "engine", 0.6, 0.2 if bare.facts["engine"] == TABLES_ENGINE else 0.8)
        add(bare, "vendor", 0.2, 0 if bare.facts["vendor"] == "nvidia" else 1.2)
        add(bare, "architecture", 0.15, 0.2 if has_tables else 1)
        add(bare, "engine architecture", 0.3, 0.3 if is_tabled else 0.8)
        add(bare, "machine", 0.15, 0.15)
        for ages in ((0, 3), (3, 6), (6, 24)):
            add(bare, "engine", 0.8, 1.5, ages)
        add(bare, "engine architecture", 0.3, 0.6, (0, 24))
    return dict(
        sorted(layers.items(), key=lambda item: (len(item[0].when), item[0].when, item[0].ages))
    )
