schema_version: 1
name: rtx-pro-6000
provenance:
  authored_by: Orrery
  date: 2026-12-25
  method: datasheet
  notes: >-
    NVIDIA RTX PRO 6000 Blackwell Server Edition, on PCIe 5.0 x16. The maker states no dense tensor
    rates, so these are derived: 4, 8 and 16 times its 120 TFLOP/s in FP32. The bandwidth is the
    maker's; the Workstation Edition's is higher. The capacity is the total that PyTorch reports,
    which is less than the nominal one. The pins are the stack that the constants are meant for.
device:
  vendor: nvidia
  architecture: blackwell-rtx
  compute_capability: 12.0
  memory:
    capacity_bytes: 101973261025  # 94.97 GiB
    bandwidth_bytes_per_s: 1597.0e+9
  compute:
    bf16_flops: 480.0e+12
    fp8_flops: 960.0e+12
    fp4_flops: 1920.0e+12
  software_pinned_to: {cuda: "13.0"}
interconnect:
  intra_node: {link_bandwidth_bytes_per_s: 64.0e+9}
