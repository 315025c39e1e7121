#include "lp/engine/engine_pool.hpp"

#include "lp/engine/engine_lp.hpp"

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
  return std::make_unique<EngineLp>(pool);
}

}  // namespace orrery
