#include "jobs/serve/catalog.hpp"

#include <algorithm>

namespace orrery {
namespace {

ServedModel model_of_pool(const Pool& pool, const Cluster& cluster) {
  const std::vector<std::string>& requested = cluster.deployment().requested_models;
  const auto number = std::ranges::find(requested, pool.served_model_name) - requested.begin();
  ServedModel model{.names = {pool.served_model_name},
                    .number = static_cast<std::uint8_t>(number),
                    .vocab_size = pool.model.vocab_size,
                    .max_model_len = pool.settings.max_model_len};
  if (const EngineSettings& engine = pool.settings; engine.enable_lora) {
    const bool never_unloads = engine.scheduler_rules.ranks_pin_adapters &&
                               engine.data_parallel_size > 1 && pool.model.has_experts();
    model.adapters = never_unloads ? engine.max_loras : max_adapters;
    model.listed_adapters = std::min(model.adapters, engine.cpu_loras());
  }
  // A topology may name its model by a Hugging Face id, which is what its clients will ask for.
  const std::string& written = cluster.topology().model.text();
  if (number == 0 && pool.served_model_name == pool.model.name && written != pool.model.name &&
      std::ranges::count(written, '/') == 1) {
    model.names.push_back(written);
  }
  return model;
}

}  // namespace

Catalog::Catalog(const Cluster& cluster) {
  std::map<std::string, ServedReplica> by_pool;
  std::map<std::uint8_t, ServedModel> by_number;
  for (const Pool& pool : cluster.deployment().pools) {
    if (!pool.serves_requests()) {
      continue;
    }
    const ServedModel own = model_of_pool(pool, cluster);
    by_pool[pool.name] = {"", std::make_shared<const Pool>(pool), own};
    ServedModel& of_all = by_number.try_emplace(own.number, own).first->second;
    of_all.max_model_len = std::max(of_all.max_model_len, own.max_model_len);
    // The router may send a request to any of them.
    of_all.adapters = std::min(of_all.adapters, own.adapters);
    of_all.listed_adapters = std::min(of_all.listed_adapters, own.listed_adapters);
  }
  for (const auto& [number, model] : by_number) {
    models.push_back(model);
  }
  const Network& network = cluster.network();
  for (const Channel& channel : network.channels()) {
    if (channel.kind != channel_kind::output) {
      continue;
    }
    longest_delay = std::max(longest_delay, channel.lookahead);
    const LpClass& senders = network.classes()[channel.from];
    for (LpId member = 0; channel.from != router_lp && member < senders.members.size(); ++member) {
      ServedReplica& replica = replicas[network.first_of(channel.from) + member];
      replica = by_pool.at(senders.name);
      replica.name = senders.members[member];
    }
  }
}

}  // namespace orrery
