#include "cluster/served_models.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>

#include <algorithm>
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
  return is_one_of_several && topology.model.is_scalar() ? topology.model.text() : shape_name;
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
    const auto found = std::ranges::find_if(
        pools, [&](const Pool& pool) { return pool.served_model_name == model && holds(pool); });
    return found == pools.end() ? nullptr : &*found;
  };
  const auto stays = [&](PoolRole role) {
    return find([&](const Pool& pool) { return pool.settings.role == role && !pool.leaves_at; }) !=
           nullptr;
  };
  const Pool* split = find([](const Pool& pool) { return pool.settings.role != PoolRole::both; });
  const Pool* plain = find([](const Pool& pool) { return pool.settings.role == PoolRole::both; });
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

void match_traffic(const Topology& /*topology*/, Deployment& /*deployment*/, Problems& /*problems*/,
                   Problems& /*warnings*/) {}

}  // namespace orrery
