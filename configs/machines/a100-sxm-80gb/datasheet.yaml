schema_version: 1
name: a100-sxm-80gb
provenance:
  authored_by: Orrery
  date: 2026-12-25
  method: datasheet
  notes: >-
    NVIDIA A100 SXM 80 GB, with NVLink 3. Peak figures are the maker's, without sparsity. The
    capacity is the total that PyTorch reports for this GPU, which is less than the nominal one. The
    pins are the stack that the constants are meant for. The host link is PCIe 4.0 x16.
device:
  vendor: nvidia
  architecture: ampere
  compute_capability: 8.0
  memory:
    capacity_bytes: 85094039552  # 79.25 GiB
    bandwidth_bytes_per_s: 2039.0e+9
  compute:
    bf16_flops: 312.0e+12
  software_pinned_to: {cuda: "12.8", nccl: "2.27.3"}
interconnect:
  intra_node: {link_bandwidth_bytes_per_s: 300.0e+9}
  host_link: {link_bandwidth_bytes_per_s: 32.0e+9}
