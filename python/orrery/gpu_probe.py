"""`orrery spec probe --gpu`: times kernels with PyTorch, and makes a fragment of a spec."""

import json
import statistics
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from orrery.errors import InputError

# Attention as in Llama's layers, of which the GPU gets all the heads.
_HEAD_COLUMNS = 128
_QUERIES_PER_KV_HEAD = 4


@dataclass(frozen=True)
class Sizes:
    #: The side of a square product.
    product: int
    #: The side of a matrix that one token passes through. It must be far larger than any cache.
    weights: int
    kv_heads: int
    context_tokens: int
    decode_requests: int


_GPU_SIZES = Sizes(8192, 24576, 8, 8192, 32)
_CPU_SIZES = Sizes(512, 4096, 1, 512, 16)


@dataclass(frozen=True)
class Timings:
    """What was measured. All but the FP8 product is in BF16."""

    sizes: Sizes
    device_name: str
    pins: Mapping[str, str]
    product_s: float
    weights_s: float
    elementwise_s: float
    prefill_s: float
    decode_s: float
    fp8_product_s: float | None = None
    #: More fields of the spec, by path.
    facts: Mapping[str, object] = field(default_factory=dict)


class _Bench:
    """Times kernels on one device."""

    def __init__(self, torch: Any, device: Any) -> None:
        self.torch = torch
        self.device = device
        self.is_gpu = device.type == "cuda"
        self.sizes = _GPU_SIZES if self.is_gpu else _CPU_SIZES

    def seconds(self, kernel: Callable[[], object]) -> float:
        """The median of five batches of calls, each so long that waiting for it does not count."""

        def batch(calls: int) -> float:
            start = time.perf_counter()
            for _ in range(calls):
                kernel()
            if self.is_gpu:
                self.torch.cuda.synchronize()
            return (time.perf_counter() - start) / calls

        batch(2)
        calls = 1 + int((0.2 if self.is_gpu else 0.01) / batch(2))
        return statistics.median(batch(calls) for _ in range(5))

    def random(self, *shape: int) -> Any:
        # A GPU multiplies zeros with less power, and so at a higher clock.
        return self.torch.randn(shape, dtype=self.torch.bfloat16, device=self.device)

    def product(self, rows: int, side: int) -> float:
        tokens, weights = self.random(rows, side), self.random(side, side)
        return self.seconds(lambda: self.torch.nn.functional.linear(tokens, weights))

    def fp8_product(self) -> float | None:
        torch, side = self.torch, self.sizes.product
        scale = torch.ones((), device=self.device)
        # AMD's CDNA 3 has an FP8 format of its own.
        for dtype in (torch.float8_e4m3fn, torch.float8_e4m3fnuz):
            left, right = (self.random(side, side).to(dtype) for _ in range(2))
            try:
                return self.seconds(
                    lambda: torch._scaled_mm(
                        left, right.t(), scale_a=scale, scale_b=scale, out_dtype=torch.bfloat16
                    )
                )
            except (RuntimeError, ValueError):
                continue
        return None

    def elementwise(self) -> float:
        values = self.random(self.sizes.weights, self.sizes.weights)
        return self.seconds(values.neg_)

    def attention(self, requests: int, heads: int, queries: int, is_causal: bool) -> float:
        query = self.random(requests, heads, queries, _HEAD_COLUMNS)
        key, value = (
            self.random(requests, heads, self.sizes.context_tokens, _HEAD_COLUMNS) for _ in range(2)
        )
        attend = self.torch.nn.functional.scaled_dot_product_attention
        return self.seconds(lambda: attend(query, key, value, is_causal=is_causal))

    def launch(self) -> float:
        """One of many tiny kernels in a graph."""
        kernels = 1000
        value = self.random(1).neg_()
        graph = self.torch.cuda.CUDAGraph()
        with self.torch.cuda.graph(graph):
            for _ in range(kernels):
                value.neg_()
        return self.seconds(graph.replay) / kernels

    def pins(self) -> dict[str, str]:
        torch = self.torch
        pins = {"torch": str(torch.__version__)}
        if self.is_gpu and torch.version.hip:
            pins["rocm"] = ".".join(torch.version.hip.split(".")[:2])
        elif self.is_gpu:
            pins["cuda"] = torch.version.cuda
            if torch.distributed.is_available() and torch.distributed.is_nccl_available():
                pins["nccl"] = ".".join(map(str, torch.cuda.nccl.version()))
        return pins

    def facts(self) -> dict[str, object]:
        cuda = self.torch.cuda
        return {
            "device.vendor": "amd" if self.torch.version.hip else "nvidia",
            "device.compute_capability": float("{}.{}".format(*cuda.get_device_capability())),
            "device.memory.capacity_bytes": cuda.mem_get_info()[1],
            "device.kernel_launch_s": _rounded(self.launch()),
        }

    def timings(self) -> Timings:
        sizes = self.sizes
        heads = sizes.kv_heads * _QUERIES_PER_KV_HEAD
        return Timings(
            sizes,
            self.torch.cuda.get_device_name() if self.is_gpu else "the CPU, in place of a GPU",
            self.pins(),
            product_s=self.product(sizes.product, sizes.product),
            weights_s=self.product(1, sizes.weights),
            elementwise_s=self.elementwise(),
            prefill_s=self.attention(1, heads, sizes.context_tokens, True),
            # The queries that share a KV head read its context once, together.
            decode_s=self.attention(
                sizes.decode_requests, sizes.kv_heads, _QUERIES_PER_KV_HEAD, False
            ),
            fp8_product_s=self.fp8_product() if self.is_gpu else None,
            facts=self.facts() if self.is_gpu else {},
        )


def measure(device_name: str) -> Timings:
    """`device_name` is PyTorch's: `cuda`, `cuda:1` or `cpu`."""
    try:
        torch: Any = __import__("torch")
    except ImportError as error:
        raise InputError(
            f"--gpu needs PyTorch, which cannot be imported: {error}",
            "Run it in the environment of your engine, or 'pip install torch'.",
        ) from None
    kind, _, index = device_name.partition(":")
    if device_name != "cpu" and not (kind == "cuda" and (index or "0").isdecimal()):
        raise InputError(f"--device cannot be {device_name!r}", "Use cuda, cuda:N or cpu.")
    if kind == "cuda" and int(index or 0) >= torch.cuda.device_count():
        raise InputError(
            f"PyTorch {torch.__version__} finds no GPU {device_name!r}",
            "Run it on the GPU's host. To try the command without one, add '--device cpu'.",
        )
    try:
        if kind == "cuda":
            torch.cuda.set_device(int(index or 0))
        with torch.inference_mode():
            return _Bench(torch, torch.device(device_name)).timings()
    except RuntimeError as error:
        raise InputError(
            f"PyTorch could not run the kernels: {error}",
            "Use a GPU with BF16 that nothing else is using. The probe takes 3 GB of its memory.",
        ) from None


def _rounded(value: float) -> float:
    return float(f"{value:.4g}")


def _at(spec: Mapping[str, Any], path: str) -> float:
    """0 for a field that the spec lacks."""
    *sections, key = path.split(".")
    for section in sections:
        spec = spec.get(section) or {}
    return float(spec.get(key) or 0)


def fields_of(timings: Timings, beside: Mapping[str, Any]) -> dict[str, object]:
    """The fields, by path, with which the step law gives the rates that were measured.

    A rate becomes a derate of the peak that `beside` has. If it has none, or a lower one, the rate
    is itself the peak.
    """
    sizes = timings.sizes
    fields: dict[str, object] = dict(timings.facts)

    def put_rate(peak_path: str, derate_path: str, rate: float, best_rate: float) -> float:
        peak = _at(beside, peak_path)
        if peak < best_rate:
            peak = fields[peak_path] = _rounded(1.001 * best_rate)
        fields[derate_path] = _rounded(rate / peak)
        return rate / peak

    def put_ratio(path: str, ratio: float) -> None:
        fields["fitted_law." + path] = _rounded(min(100, max(0.01, ratio)))

    matrix_bytes = 2 * sizes.weights**2
    kv_bytes = 2 * 2 * _HEAD_COLUMNS * sizes.kv_heads * sizes.context_tokens * sizes.decode_requests
    reading = matrix_bytes / timings.weights_s
    passing = 2 * matrix_bytes / timings.elementwise_s
    decoding = kv_bytes / timings.decode_s
    memory = "device.memory."
    fastest = max(reading, passing, decoding)
    put_rate(memory + "bandwidth_bytes_per_s", memory + "derate", reading, fastest)
    put_ratio("elementwise.memory_ratio", passing / reading)
    put_ratio("attention.memory_ratio", decoding / reading)

    product_flops = 2 * sizes.product**3
    multiplying = product_flops / timings.product_s
    # The law charges a prompt for the softmax, and for the edges of its tiles, as if they were more
    # columns and more tokens.
    columns = 2 * _HEAD_COLUMNS + _at(beside, "fitted_law.attention.softmax_columns")
    tile_tokens = _at(beside, "fitted_law.attention.tile_tokens")
    pairs = sizes.context_tokens * ((sizes.context_tokens + 1) / 2 + tile_tokens)
    prefilling = 2 * sizes.kv_heads * _QUERIES_PER_KV_HEAD * columns * pairs / timings.prefill_s
    compute = "device.compute."
    derate = put_rate(
        compute + "bf16_flops", compute + "derate", multiplying, max(multiplying, prefilling)
    )
    put_ratio("attention.compute_ratio", prefilling / multiplying)
    if timings.fp8_product_s:
        rate = product_flops / timings.fp8_product_s
        peak = _at(beside, compute + "fp8_flops")
        if peak < rate:
            peak = fields[compute + "fp8_flops"] = _rounded(rate / derate)
        put_ratio("product.fp8_compute_ratio", rate / peak / derate)
    return fields


def fragment_of(timings: Timings, beside: Mapping[str, Any]) -> dict[str, Any]:
    """All of the fragment but its version, name and date."""
    fields = fields_of(timings, beside) | {"device.software_pinned_to": dict(timings.pins)}
    fragment: dict[str, Any] = {
        "provenance": {
            "authored_by": "orrery spec probe",
            "method": "probed",
            "notes": f"Timed with PyTorch on {timings.device_name}.",
            "overrides": sorted(fields),
        }
    }
    for path, value in fields.items():
        *sections, key = path.split(".")
        place = fragment
        for section in sections:
            place = place.setdefault(section, {})
        place[key] = value
    return fragment


def probe(device_name: str, beside_json: str) -> str:
    return json.dumps(fragment_of(measure(device_name), json.loads(beside_json)))
