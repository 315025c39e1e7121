#include "lp/engine/engine_pool.hpp"

#include "lp/engine/pipeline_lp.hpp"
#include "lp/engine/split_lp.hpp"

namespace orrery {

std::unique_ptr<Lp> PoolLpMaker::make(std::size_t worker, bool is_later_stage) {
  std::shared_ptr<const EnginePool>& pool = by_worker_[worker];
  if (!pool) {
    pool_.gap_buckets = std::make_shared<Distribution>();
    pool = std::make_shared<const EnginePool>(pool_);
  }
  if (is_later_stage) {
    return std::make_unique<StageLp>(pool);
  }
  if (pool->settings.pipeline_parallel_size > 1) {
    return std::make_unique<PipelineLp>(pool);
  }
  switch (pool->settings.role) {
    case PoolRole::prefill:
      return std::make_unique<PrefillLp>(pool);
    case PoolRole::decode:
      return std::make_unique<DecodeLp>(pool);
    default:
      return std::make_unique<EngineLp>(pool);
  }
}

}  // namespace orrery
