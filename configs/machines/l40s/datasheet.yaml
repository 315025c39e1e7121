schema_version: 1
name: l40s
provenance:
  authored_by: Orrery
  date: 2026-12-25
  method: datasheet
  notes: >-
    NVIDIA L40S, on PCIe 4.0 x16. Peak figures are the maker's, without sparsity. The capacity is
    the total that PyTorch reports for this GPU, which is less than the nominal one. The pins are
    the stack that the constants are meant for. The host link is that same slot.
device:
  vendor: nvidia
  architecture: ada
  compute_capability: 8.9
  memory:
    capacity_bytes: 47663399567  # 44.39 GiB
    bandwidth_bytes_per_s: 864.0e+9
  compute:
    bf16_flops: 362.05e+12
    fp8_flops: 733.0e+12
  software_pinned_to: {cuda: "12.8", nccl: "2.27.3"}
interconnect:
  intra_node: {link_bandwidth_bytes_per_s: 32.0e+9}
  host_link: {link_bandwidth_bytes_per_s: 32.0e+9}
