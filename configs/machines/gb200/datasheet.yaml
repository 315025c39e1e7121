schema_version: 1
name: gb200
provenance:
  authored_by: Orrery
  date: 2026-12-29
  method: datasheet
  notes: >-
    NVIDIA GB200 NVL72: a rack of 18 nodes of four GPUs, all in one NVLink 5 domain. Peak figures
    are the maker's, without sparsity, as NVIDIA's aiconfigurator lists them (Apache-2.0). The
    capacity is the 189471 MiB that nvidia-smi shows there, less about 1 GiB that the driver keeps
    from PyTorch. The pins are the stack that the constants are meant for. The host link is
    NVLink-C2C, which two GPUs share.
device:
  vendor: nvidia
  architecture: blackwell
  compute_capability: 10.0
  memory:
    capacity_bytes: 197568495616  # 184.00 GiB
    bandwidth_bytes_per_s: 8000.0e+9
  compute:
    bf16_flops: 2500.0e+12
    fp8_flops: 5000.0e+12
    fp4_flops: 10000.0e+12
  software_pinned_to: {cuda: "12.8", nccl: "2.27.3"}
interconnect:
  nvlink_domain_gpus: 72
  intra_node: {link_bandwidth_bytes_per_s: 900.0e+9}
  host_link: {link_bandwidth_bytes_per_s: 225.0e+9}
