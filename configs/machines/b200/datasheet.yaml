schema_version: 1
name: b200
provenance:
  authored_by: Orrery
  date: 2026-12-25
  method: datasheet
  notes: >-
    NVIDIA B200 on an HGX board, with NVLink 5. Peak figures are the maker's, without sparsity. The
    capacity is the total that PyTorch reports for this GPU, which is less than the nominal one. The
    pins are the stack that the constants are meant for. The host link is PCIe 5.0 x16.
device:
  vendor: nvidia
  architecture: blackwell
  compute_capability: 10.0
  memory:
    capacity_bytes: 191501854310  # 178.35 GiB
    bandwidth_bytes_per_s: 7700.0e+9
  compute:
    bf16_flops: 2250.0e+12
    fp8_flops: 4500.0e+12
    fp4_flops: 9000.0e+12
  software_pinned_to: {cuda: "12.8", nccl: "2.27.3"}
interconnect:
  intra_node: {link_bandwidth_bytes_per_s: 900.0e+9}
  host_link: {link_bandwidth_bytes_per_s: 64.0e+9}
