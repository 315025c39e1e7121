#include "cluster/served_models.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <set>

namespace orrery {
namespace {

template <class Holds>
std::vector<std::string> model_names_where(const std::vector<Pool>& pools, const Holds& holds) {
  std::set<std::string> names;
  for (const Pool& pool : pools) {
    if (holds(pool)) {
      names.insert(pool.served_model_name);
    }
  }
  return {names.begin(), names.end()};
}

std::string quoted_names(const std::vector<std::string>& names) {
  std::string text;
  for (const std::string& name : names) {
    text += (text.empty() ? "" : ", ") + in_quotes(name);
  }
  return text;
}

/// Failing its own name, a model answers to that of its spec, alone or at the end of an id.
std::optional<std::string> model_called(const std::string& name, const std::vector<Pool>& pools) {
  if (std::ranges::count(pools, name, &Pool::served_model_name) > 0) {
    return name;
  }
  const std::vector<std::string> alike = model_names_where(pools, [&](const Pool& pool) {
    return boost::iequals(name.substr(name.rfind('/') + 1), pool.model.name);
  });
  return alike.size() == 1 ? std::optional(alike[0]) : std::nullopt;
}

/// Of a trace that has several models, it counts every adapter.
std::int64_t adapters_of(const std::string& model, const Traffic& traffic,
                         const Deployment& deployment) {
  const auto is_it = [&](std::uint8_t index) {
    return deployment.requested_models[index] == model;
  };
  std::int64_t count = 0;
  for (const TrafficClass& each : traffic.classes) {
    count += is_it(each.model) ? each.adapters : 0;
  }
  for (const TrafficSource& source : traffic.sources) {
    const bool may_ask =
        source.models.size() > 1 || is_it(traffic.classes[source.classes[0]].model);
    count += may_ask ? std::ssize(source.adapters) - 1 : 0;
  }
  return count;
}

void check_use(const ModelUse& use, const Traffic& traffic, const Deployment& deployment,
               Problems& problems) {
  const std::string& model = deployment.requested_models[use.model];
  if (std::ranges::count(deployment.pools, model, &Pool::served_model_name) == 0) {
    problems.push_back(
        {use.where,
         "no pool serves the topology's own model " + in_quotes(model) +
             ", which is that of requests that name none",
         "Give them a model: " + quoted_names(served_model_names(deployment.pools)) + "."});
  }
  for (const Pool& pool : deployment.pools) {
    const EngineSettings& engine = pool.settings;
    if (!use.has_adapters || pool.served_model_name != model) {
      continue;
    }
    if (!engine.enable_lora) {
      problems.push_back(
          {use.where,
           "these requests have LoRA adapters, but pool " + in_quotes(pool.name) +
               " serves their model without enable_lora",
           "Set enable_lora and max_loras on every pool of " + in_quotes(model) + "."});
    } else if (const std::int64_t count = adapters_of(model, traffic, deployment);
               engine.scheduler_rules.ranks_pin_adapters && engine.data_parallel_size > 1 &&
               pool.model.has_experts() && count > engine.max_loras) {
      problems.push_back(
          {use.where,
           fmt::format("there are {} adapters, but the data-parallel ranks of pool {} never unload "
                       "one, and max_loras is {}",
                       count, in_quotes(pool.name), engine.max_loras),
           fmt::format("Raise it to {}, or use replicas in place of data_parallel_size.", count)});
    }
  }
}

}  // namespace

std::string own_model_name(const Topology& topology, const std::string& shape_name) {
  std::set<std::string> aliases;
  bool is_one_of_several = false;
  for (const PoolTopology& pool : topology.pools) {
    if (pool.model.is_null()) {
      aliases.insert(pool.keys.text("served_model_name").value_or(""));
    }
    is_one_of_several = is_one_of_several || !pool.model.is_null();
  }
  if (aliases.size() == 1 && !aliases.begin()->empty()) {
    return *aliases.begin();
  }
  const bool is_asked_for =
      topology.traffic &&
      std::ranges::count(topology.traffic->models, topology.model.text(), &NamedModel::name) > 0;
  return (is_one_of_several || is_asked_for) && topology.model.is_scalar() ? topology.model.text()
                                                                           : shape_name;
}

std::string model_name_of(const PoolTopology& pool, const std::string& shape_name,
                          const Topology& topology, const std::string& own_name) {
  const bool is_named = pool.model.is_scalar();
  const bool is_own =
      pool.model.is_null() || (is_named && pool.model.text() == topology.model.text());
  return pool.keys.text("served_model_name")
      .value_or(is_own     ? own_name
                : is_named ? pool.model.text()
                           : shape_name);
}

std::string attached_model_name(const PoolTopology& pool, const Node& reference,
                                const std::string& digest, const Deployment& deployment) {
  const std::optional<std::string> given = pool.keys.text("served_model_name");
  const std::vector<std::string> names =
      model_names_where(deployment.pools, [&](const Pool& other) {
        return given                 ? other.served_model_name == *given
               : reference.is_null() ? other.served_model_name == deployment.requested_models[0]
                                     : other.model_digest == digest;
      });
  if (names.size() == 1) {
    return names[0];
  }
  const Location& where = given                 ? pool.keys.where("served_model_name")
                          : reference.is_null() ? pool.where
                                                : reference.where();
  if (names.empty()) {
    throw InputError(
        where,
        "the run serves another model: " + quoted_names(served_model_names(deployment.pools)),
        "Attach pools only of a model that it serves.");
  }
  throw InputError(where, "the run serves this model under several names: " + quoted_names(names),
                   "Give the pool one of them as served_model_name.");
}

std::vector<std::string> served_model_names(const std::vector<Pool>& pools) {
  return model_names_where(pools, [](const Pool& /*pool*/) { return true; });
}

std::optional<Problem> check_roles(const std::vector<Pool>& pools, const std::string& model,
                                   const Location& where) {
  const auto find = [&](const auto& holds) {
    const auto found = std::ranges::find_if(pools, [&](const Pool& pool) {
      return pool.served_model_name == model && pool.serves_requests() && holds(pool);
    });
    return found == pools.end() ? nullptr : &*found;
  };
  const auto stays = [&](PoolRole role) {
    return find([&](const Pool& pool) { return pool.settings.role == role && !pool.leaves_at; }) !=
           nullptr;
  };
  const Pool* split = find([](const Pool& pool) { return pool.settings.role != PoolRole::both; });
  const Pool* plain = find([](const Pool& pool) { return pool.settings.role == PoolRole::both; });
  if (split == nullptr && plain == nullptr) {
    return Problem{where, in_quotes(model) + " has no pool that serves requests",
                   "Add a pool of engines, or have your kind of LP take requests."};
  }
  if (split == nullptr) {
    return stays(PoolRole::both)
               ? std::nullopt
               : std::optional(Problem{where,
                                       "no pool of " + in_quotes(model) + " stays to the end",
                                       "Remove leaves_at from one."});
  }
  const std::string of_model =
      served_model_names(pools).size() > 1 ? " of " + in_quotes(model) : "";
  if (plain != nullptr) {
    return Problem{where,
                   "pool " + in_quotes(split->name) + " has a role, but pool " +
                       in_quotes(plain->name) + " has none",
                   "Give every pool" + of_model + " the role prefill or decode, or none of them."};
  }
  if (stays(PoolRole::prefill) && stays(PoolRole::decode)) {
    return std::nullopt;
  }
  return Problem{where,
                 fmt::format("pool {} has a role, but no pool{} with role {} stays to the end",
                             in_quotes(split->name), of_model,
                             stays(PoolRole::prefill) ? "decode" : "prefill"),
                 "Have a prefill pool and a decode pool that do not leave, or no role at all."};
}

void match_traffic(const Topology& topology, Deployment& deployment, Problems& problems,
                   Problems& warnings) {
  const std::vector<std::string> served = served_model_names(deployment.pools);
  std::vector<std::string>& requested = deployment.requested_models;
  for (const NamedModel& named :
       topology.traffic ? topology.traffic->models : std::vector<NamedModel>()) {
    const std::optional<std::string> found = model_called(named.name, deployment.pools);
    requested.push_back(found.value_or(""));
    if (!found) {
      problems.push_back({named.where, "no pool serves the model " + in_quotes(named.name),
                          "The pools serve " + quoted_names(served) +
                              ". Use such a name, or give a pool this one as its model or its "
                              "served_model_name."});
    }
  }
  // The clients of an endpoint may ask for any.
  std::ranges::copy_if(served, std::back_inserter(requested), [&](const std::string& name) {
    return std::ranges::count(requested, name) == 0;
  });
  if (!topology.traffic || topology.is_endpoint || !problems.empty()) {
    return;
  }
  const std::vector<ModelUse>& uses = topology.traffic->uses;
  for (const ModelUse& use : uses) {
    check_use(use, *topology.traffic, deployment, problems);
  }
  for (const PoolTopology& declared : topology.pools) {
    const std::string& model =
        std::ranges::find(deployment.pools, declared.name, &Pool::name)->served_model_name;
    if (served.size() > 1 && std::ranges::none_of(uses, [&](const ModelUse& use) {
          return requested[use.model] == model;
        })) {
      warnings.push_back({declared.where,
                          "no request asks for " + in_quotes(model) + ", so pool " +
                              in_quotes(declared.name) + " stays idle",
                          "Name it as a class's model. Pools share requests if they have the same "
                          "served_model_name."});
    }
  }
}

}  // namespace orrery
