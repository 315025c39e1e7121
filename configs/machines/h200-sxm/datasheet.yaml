schema_version: 1
name: h200-sxm
provenance:
  authored_by: Orrery
  date: 2026-12-25
  method: datasheet
  notes: >-
    NVIDIA H200 SXM, with NVLink 4. Peak figures are the maker's, without sparsity. The capacity is
    the total that PyTorch reports for this GPU, which is less than the nominal one. The pins are
    those of the machine that its constants come from. The host link is PCIe 5.0 x16.
device:
  vendor: nvidia
  architecture: hopper
  compute_capability: 9.0
  memory:
    capacity_bytes: 150109106995  # 139.8 GiB
    bandwidth_bytes_per_s: 4800.0e+9
  compute:
    bf16_flops: 989.0e+12
    fp8_flops: 1979.0e+12
  software_pinned_to: {cuda: "12.8", nccl: "2.27.3"}
interconnect:
  intra_node: {link_bandwidth_bytes_per_s: 450.0e+9}
  host_link: {link_bandwidth_bytes_per_s: 64.0e+9}
