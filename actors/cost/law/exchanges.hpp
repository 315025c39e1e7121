#pragma once

#include "cost/law/collective_laws.hpp"

namespace orrery {

/// How a pool's data-parallel ranks exchange tokens for their experts.
struct PoolExchange {
  ExchangeGroup group;
  /// In a step that only decodes, and in one with a prompt chunk.
  Exchange decode = Exchange::gather;
  Exchange prefill = Exchange::gather;
};

/// From `all2all_backend`. A pool gathers wherever that backend cannot run, as engines do.
PoolExchange pool_exchange(const MachineSpec& machine, const EngineSettings& settings);

/// What the exchange keeps in each GPU's memory, beyond the collectives' usual reserve.
std::int64_t exchange_buffers_bytes(const MachineSpec& machine, const EngineSettings& settings,
                                    const GpuShard& shard);

}  // namespace orrery
