#include "lp/engine/engine_pool.hpp"

#include "lp/engine/engine_lp.hpp"
#include "lp/engine/real/rank_runner.hpp"

namespace orrery {

std::unique_ptr<Lp> PoolLpMaker::make(std::size_t worker, bool is_part) {
  std::shared_ptr<const EnginePool>& pool = by_worker_[worker];
  if (!pool) {
    pool_.gap_buckets = std::make_shared<Distribution>();
    pool = std::make_shared<const EnginePool>(pool_);
  }
  if (is_part && pool->settings.is_real()) {
    return std::make_unique<RankLp>(pool);
  }
  if (is_part) {
    return std::make_unique<StageLp>(pool);
  }
  return std::make_unique<EngineLp>(pool);
}

}  // namespace orrery
