schema_version: 1
name: mi355x
provenance:
  authored_by: Orrery
  date: 2026-12-25
  method: datasheet
  notes: >-
    AMD Instinct MI355X. The intra-node bandwidth is that of all seven links, which a group of fewer
    than eight GPUs does not reach. Peak figures are the maker's, without sparsity. The capacity is
    the total that PyTorch reports for this GPU, which is less than the nominal one. The pins are
    the stack that the constants are meant for. The host link is PCIe 5.0 x16.
device:
  vendor: amd
  architecture: cdna4
  compute_capability: 9.5
  memory:
    capacity_bytes: 309216170476  # 287.98 GiB
    bandwidth_bytes_per_s: 8000.0e+9
  compute:
    bf16_flops: 2516.6e+12
    fp8_flops: 5033.2e+12
    fp4_flops: 10066.3e+12
  software_pinned_to: {rocm: "7.0"}
interconnect:
  intra_node: {link_bandwidth_bytes_per_s: 537.6e+9}
  host_link: {link_bandwidth_bytes_per_s: 64.0e+9}
