import importlib.util
import json
import subprocess
import sys

import pytest

import orrery
from orrery import gpu_probe

SIZES = gpu_probe.Sizes(
    product=10_000, weights=30_000, kv_heads=8, context_tokens=8191, decode_requests=32
)
KV_BYTES = 32 * 8191 * 8 * 128 * 2 * 2
# A GPU that multiplies at 500 TFLOP/s, or 800 in FP8, and reads weights at 2 TB/s.
TIMINGS = gpu_probe.Timings(
    SIZES,
    "a GPU",
    {"cuda": "13.0"},
    product_s=2e12 / 500e12,
    fp8_product_s=2e12 / 800e12,
    weights_s=1.8e9 / 2e12,
    elementwise_s=3.6e9 / 1.5e12,
    prefill_s=4 * 128 * 32 * (8191 * 4096) / 250e12,
    decode_s=KV_BYTES / 1e12,
)


def test_rates_become_derates_of_the_peaks_beside_them():
    peaks = {"compute": {"bf16_flops": 1e15, "fp8_flops": 2e15}}
    peaks["memory"] = {"bandwidth_bytes_per_s": 2.5e12}
    assert gpu_probe.fields_of(TIMINGS, {"device": peaks}) == {
        "device.compute.derate": 0.5,
        "device.memory.derate": 0.8,
        "fitted_law.product.fp8_compute_ratio": 0.8,
        "fitted_law.elementwise.memory_ratio": 0.75,
        "fitted_law.attention.memory_ratio": 0.5,
        "fitted_law.attention.compute_ratio": 0.5,
    }


def test_a_rate_without_a_peak_is_the_peak():
    fields = gpu_probe.fields_of(TIMINGS, {})
    derate = fields["device.compute.derate"]
    assert derate <= 1
    assert fields["device.compute.bf16_flops"] * derate == pytest.approx(500e12, rel=1e-3)
    fp8 = fields["device.compute.fp8_flops"] * fields["fitted_law.product.fp8_compute_ratio"]
    assert fp8 * derate == pytest.approx(800e12, rel=1e-3)


def test_the_step_law_gives_back_the_attention_that_was_timed(tmp_path, command):
    """Llama-3.1-8B has 32 layers, with the probe's heads."""
    command("spec", "merge", "h100-sxm", "-o", tmp_path / "h100.yaml")
    law = {"softmax_columns": 68.13, "tile_tokens": 532.3}
    beside = {"fitted_law": {"attention": law}, "device": {"compute": {"bf16_flops": 989e12}}}
    fragment = gpu_probe.fragment_of(TIMINGS, beside) | {"schema_version": 1, "name": "h100-sxm"}
    fragment["fitted_law"]["attention"] |= law
    fragment["fitted_law"]["bare"] = False
    fragment["provenance"]["overrides"].append("fitted_law")
    (tmp_path / "probed.yaml").write_text(json.dumps(fragment))
    machine = json.dumps([str(tmp_path / name) for name in ("h100.yaml", "probed.yaml")])
    flags = ["--model", "llama-3.1-8b", "--set", f"machine={machine}", "--prefill", "8191"]
    terms = json.loads(command("cost", "price", *flags, "--json"))["terms"]
    (seconds,) = (term["seconds"] for term in terms if term["name"] == "attention.prefill")
    # The law adds the launch, and the reading of queries.
    assert 1 < seconds / (32 * TIMINGS.prefill_s) < 1.1


@pytest.mark.skipif(importlib.util.find_spec("torch") is None, reason="it needs PyTorch")
def test_a_probe_of_the_cpu_merges_and_runs(small, tmp_path, command):
    probed, merged = tmp_path / "probed.yaml", tmp_path / "merged.yaml"
    flags = ["--gpu", "--device", "cpu", "--beside", "h100-sxm", "-o", probed]
    subprocess.run([sys.executable, "-m", "orrery", "spec", "probe", *flags], check=True)
    assert "method: probed" in probed.read_text() and "torch:" in probed.read_text()
    command("spec", "merge", "h100-sxm", probed, "-o", merged)
    on_cpu = orrery.run(small, set={"machine": merged}).summary
    assert on_cpu["completed"] == 60
    assert on_cpu["mean_tpot_ms"] > 3 * orrery.run(small).summary["mean_tpot_ms"]
