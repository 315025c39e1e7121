#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "base/node.hpp"
#include "spec/machine/law_fields.hpp"

namespace orrery {

/// A machine as its spec file describes it. Peak figures are per GPU, and a derate is the share of
/// a peak that large kernels or transfers reach.
struct MachineSpec {
  struct Host {
    std::int64_t cores = 0;
    /// Front-end time for a request, and for each of its input tokens.
    double front_end_s_per_request = 0;
    double front_end_s_per_token = 0;
    /// Host time for an engine step, and for each request in it.
    double step_s = 0;
    double step_s_per_request = 0;
  };
  struct Memory {
    std::int64_t capacity_bytes = 0;
    double bandwidth_bytes_per_s = 0;
    double derate = 0;
  };
  struct Compute {
    /// Dense rates, without sparsity.
    double bf16_flops = 0;
    /// Absent on a GPU that has no FP8 arithmetic.
    std::optional<double> fp8_flops;
    double derate = 0;
    /// Absent on a GPU that has no FP4 arithmetic.
    std::optional<double> fp4_flops;
  };
  /// A value for each tensor-parallel width. Other widths have none.
  using WidthTable = std::map<std::int64_t, std::int64_t>;
  struct Device {
    /// nvidia or amd. Empty if the spec does not say, and its name is not that of an AMD GPU.
    std::string vendor;
    /// As CUDA or ROCm reports it, such as 9.0 for Hopper. Absent if the spec does not say.
    std::optional<double> compute_capability;
    /// ampere, ada, hopper, blackwell, blackwell-rtx, cdna3 or cdna4. If the spec does not say, it
    /// follows from the vendor and the compute capability. Empty for any other GPU.
    std::string architecture;
    std::int64_t count_per_node = 0;
    /// The least time that a kernel takes inside a CUDA graph. Zero if the spec gives none.
    double kernel_launch_s = 0;
    Memory memory;
    Compute compute;
    WidthTable driver_and_collective_reserve_bytes;
  };
  struct Link {
    /// Per GPU, in one direction.
    double link_bandwidth_bytes_per_s = 0;
    /// The time of one whole all-reduce of a few bytes, inside a CUDA graph.
    double link_latency_s = 0;
    double derate = 0;
  };

  std::string name;
  Host host;
  Device device;
  /// Within an NVLink domain, which on most machines is one node; and between two domains.
  Link intra_node;
  Link inter_node;
  /// Zero if the spec gives none. See `domain_gpus`.
  std::int64_t nvlink_domain_gpus = 0;
  /// Between a GPU and CPU memory. It has no latency, and no bandwidth if the spec gives none.
  Link host_link;
  /// One hop between a client, the router and an engine.
  double router_relay_s = 0;
  /// Absent on a machine that has only the analytic law.
  std::optional<LawCoefficients> fitted_law;
  /// The timing fields that a software stack has yet to adjust: see `under_stack`.
  std::set<std::string> bare_fields;

  /// The GPUs that reach each other over `intra_node`: those of a node, or of an NVL72 rack.
  std::int64_t domain_gpus() const {
    return nvlink_domain_gpus > 0 ? nvlink_domain_gpus : device.count_per_node;
  }
};

/// Reads a complete spec. Throws InputError with every problem in it.
MachineSpec read_machine_spec(const Node& document);

/// The two halves of that, for a caller that also needs what the document says of its origin.
struct Fragment;
Fragment read_complete_fragment(const Node& document);
MachineSpec to_machine_spec(const Fragment& machine);

}  // namespace orrery
