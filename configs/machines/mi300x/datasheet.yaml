schema_version: 1
name: mi300x
provenance:
  authored_by: Orrery
  date: 2026-12-25
  method: datasheet
  notes: >-
    AMD Instinct MI300X. The intra-node bandwidth is that of all seven links, which a group of fewer
    than eight GPUs does not reach. Peak figures are the maker's, without sparsity. The capacity is
    the total that PyTorch reports for this GPU, which is less than the nominal one. The pins are
    the stack that the constants are meant for. The host link is PCIe 5.0 x16.
device:
  vendor: amd
  architecture: cdna3
  compute_capability: 9.4
  memory:
    capacity_bytes: 206136955372  # 191.98 GiB
    bandwidth_bytes_per_s: 5300.0e+9
  compute:
    bf16_flops: 1307.0e+12
    fp8_flops: 2615.0e+12
  software_pinned_to: {rocm: "7.0"}
interconnect:
  intra_node: {link_bandwidth_bytes_per_s: 448.0e+9}
  host_link: {link_bandwidth_bytes_per_s: 64.0e+9}
