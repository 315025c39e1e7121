schema_version: 1
name: rtx-4090
provenance:
  authored_by: Orrery
  date: 2026-12-25
  method: datasheet
  notes: >-
    NVIDIA GeForce RTX 4090, on PCIe 4.0 x16. Rates are with FP32 accumulation. Peak figures are the
    maker's, without sparsity. The pins are the stack that the constants are meant for.
device:
  vendor: nvidia
  architecture: ada
  compute_capability: 8.9
  memory:
    bandwidth_bytes_per_s: 1008.0e+9
  compute:
    bf16_flops: 165.2e+12
    fp8_flops: 330.3e+12
  software_pinned_to: {cuda: "12.8"}
interconnect:
  intra_node: {link_bandwidth_bytes_per_s: 32.0e+9}
