schema_version: 1
name: b300
provenance:
  authored_by: Orrery
  date: 2026-12-29
  method: datasheet
  notes: >-
    NVIDIA B300 on an HGX board, with NVLink 5. Peak figures are the maker's, without sparsity, as
    NVIDIA's aiconfigurator lists them (Apache-2.0). The capacity is the 275040 MiB that nvidia-smi
    shows there, less about 1 GiB that the driver keeps from PyTorch. The pins are the stack that
    the constants are meant for. The host link is PCIe 6.0 x16.
device:
  vendor: nvidia
  architecture: blackwell
  compute_capability: 10.3
  memory:
    capacity_bytes: 287429948867  # 267.69 GiB
    bandwidth_bytes_per_s: 7750.0e+9
  compute:
    bf16_flops: 2250.0e+12
    fp8_flops: 4500.0e+12
    fp4_flops: 14000.0e+12
  software_pinned_to: {cuda: "12.8", nccl: "2.27.3"}
interconnect:
  intra_node: {link_bandwidth_bytes_per_s: 900.0e+9}
  host_link: {link_bandwidth_bytes_per_s: 128.0e+9}
