#include "cluster/extension_keys.hpp"

namespace orrery {

void read_extension_keys(const PoolTopology& declared, const Extensions& extensions, Pool& pool) {
  const Fields& keys = declared.keys;
  const EngineSettings& settings = pool.settings;
  const bool is_real = settings.is_real();
  if (extensions.scheduling_policy(settings.scheduling_policy, keys.where("scheduling_policy")) &&
      is_real) {
    keys.refuse("scheduling_policy", "is one of your own, which only a modelled scheduler asks",
                "Remove 'scheduler: real', or give the real engine a scheduler_cls.");
  }
  const std::optional<std::string> name = keys.text("lp_kind");
  if (!name) {
    return;
  }
  pool.own_kind = extensions.lp_kind(*name, keys.where("lp_kind"));
  const bool is_idle = !pool.serves_requests();
  for (const auto& [key, is_refused] :
       {std::pair("role", settings.role != PoolRole::both),
        {"pipeline_parallel_size", settings.pipeline_parallel_size > 1},
        {"scheduler", is_real},
        {"autoscale", is_idle && pool.lifecycle.autoscale},
        {"leaves_at", is_idle && pool.leaves_at}}) {
    if (is_refused) {
      keys.refuse(key, "cannot be given to a pool of the kind " + in_quotes(*name), "Remove it.");
    }
  }
  if (!pool.lifecycle.slowdowns.empty()) {
    keys.refuse("lp_kind", "sets its own pace, so the pool cannot be given a slowdown",
                "Remove that from failures.");
  }
  if (is_idle && !pool.lifecycle.outages.empty()) {
    keys.refuse("lp_kind", "serves no requests, so its LPs cannot be lost",
                "Remove them from failures.");
  }
}

}  // namespace orrery
