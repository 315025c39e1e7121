#include "cost/law/exchanges.hpp"

#include "cost/law/links.hpp"

namespace orrery {
namespace {

struct ExchangeBackend {
  std::string_view name;
  Exchange decode = Exchange::gather;
  Exchange prefill = decode;
};

/// Any other gathers. Both of MORI's modes forward between domains.
constexpr auto exchange_backends = std::to_array<ExchangeBackend>({
    {"deepep_low_latency", Exchange::low_latency},
    {"pplx", Exchange::low_latency},
    {"nixl_ep", Exchange::low_latency},
    {"mooncake_ep", Exchange::low_latency},
    {"deepep_auto", Exchange::low_latency, Exchange::high_throughput},
    {"deepep_v2", Exchange::low_latency, Exchange::high_throughput},
    {"deepep_high_throughput", Exchange::high_throughput},
    {"mori", Exchange::high_throughput},
    {"mori_high_throughput", Exchange::high_throughput},
    {"mori_low_latency", Exchange::high_throughput},
    {"flashinfer_nvlink_one_sided", Exchange::one_sided},
    {"flashinfer_nvlink_two_sided", Exchange::two_sided},
    {"flashinfer_all2allv", Exchange::two_sided},
});

std::int64_t buffer_bytes(Exchange exchange, const ExchangeGroup& group,
                          const EngineSettings& settings, const ExpertLayers& layers) {
  constexpr std::int64_t queue_bytes = std::int64_t{1} << 30;
  constexpr std::int64_t most_low_latency_tokens = 256;
  const std::int64_t token_bytes = 2 * layers.up.inputs;
  const std::int64_t tokens = settings.max_num_batched_tokens;
  if (exchange == Exchange::low_latency) {
    // Every expert has room for a rank's tokens, twice to send and twice to receive.
    return 4 * layers.slots() * std::min(tokens, most_low_latency_tokens) * token_bytes;
  }
  if (exchange == Exchange::high_throughput) {
    return (group.near_gpus < group.gpus() ? 2 : 1) * queue_bytes;
  }
  // Every rank has room for its tokens, there and back.
  return exchange == Exchange::one_sided ? 2 * group.ranks * tokens * token_bytes : 0;
}

}  // namespace

PoolExchange pool_exchange(const MachineSpec& machine, const EngineSettings& settings) {
  const ExchangeGroup group{settings.data_parallel_size, settings.tensor_parallel_size,
                            near_expert_gpus(machine, settings)};
  const auto* backend =
      std::ranges::find(exchange_backends, settings.all2all_backend, &ExchangeBackend::name);
  if (backend == exchange_backends.end() || group.ranks == 1 ||
      settings.expert_parallel_width() != group.gpus()) {
    return {group};
  }
  const bool needs_one_domain =
      backend->decode == Exchange::one_sided || backend->decode == Exchange::two_sided;
  return needs_one_domain && group.near_gpus < group.gpus()
             ? PoolExchange{group}
             : PoolExchange{group, backend->decode, backend->prefill};
}

std::int64_t exchange_buffers_bytes(const MachineSpec& machine, const EngineSettings& settings,
                                    const GpuShard& shard) {
  const auto [group, decode, prefill] = pool_exchange(machine, settings);
  std::int64_t most = 0;
  for (const ExpertLayers& layers : shard.experts) {
    most = std::max(most,
                    buffer_bytes(decode, group, settings, layers) +
                        (prefill == decode ? 0 : buffer_bytes(prefill, group, settings, layers)));
  }
  return most;
}

}  // namespace orrery
