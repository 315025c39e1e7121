#include "jobs/plan/layout_name.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "cluster/topology/overrides.hpp"
#include "jobs/plan/search_space.hpp"

namespace orrery {
namespace {

std::string pool_text_at(const Node& pool, const std::vector<std::string>& path,
                         const std::string& otherwise = "") {
  const Node* value = value_at(pool, path);
  return value != nullptr ? value->text() : otherwise;
}

std::string widths_name(const Node& pool) {
  const auto size = [&](const char* key) {
    return as_integer(Node::plain(pool_text_at(pool, {key}))).value_or(1);
  };
  const std::int64_t width = size("tensor_parallel_size");
  const std::int64_t ranks = size("data_parallel_size");
  std::vector<std::string> parts;
  if (width > 1 || ranks == 1) {
    parts.push_back(fmt::format("TP{}", width));
  }
  if (ranks > 1) {
    parts.push_back(fmt::format("DP{}", ranks));
  }
  // Data-parallel attention goes with whole experts so often that people leave that unsaid.
  const std::int64_t sets = size("expert_parallel_size");
  if (as_boolean(Node::plain(pool_text_at(pool, {"enable_expert_parallel"}))).value_or(false) &&
      (sets > 1 || (ranks == 1 && width > 1))) {
    parts.push_back(fmt::format("EP{}", sets > 1 ? sets : width));
  }
  if (const std::int64_t stages = size("pipeline_parallel_size"); stages > 1) {
    parts.push_back(fmt::format("PP{}", stages));
  }
  return fmt::format("{}", fmt::join(parts, " "));
}

std::string count_name(const Node& pool) {
  const std::string most = pool_text_at(pool, {"autoscale", "max_replicas"});
  return most.empty() ? pool_text_at(pool, {"replicas"}, "1")
                      : pool_text_at(pool, {"autoscale", "min_replicas"}, "1") + " to " + most;
}

std::string drafts_name(const Node& pool) {
  static const std::map<std::string, std::string> methods{
      {"mtp", "MTP"}, {"eagle", "EAGLE"}, {"eagle3", "EAGLE-3"}};
  const std::string tokens = pool_text_at(pool, {"speculative", "num_speculative_tokens"});
  const auto method = methods.find(pool_text_at(pool, {"speculative", "method"}));
  return tokens.empty()
             ? ""
             : ", " + (method != methods.end() ? method->second : "drafts") + " " + tokens;
}

}  // namespace

std::string layout_name(const Node& topology) {
  const auto section = [&](const std::string& name) {
    const Node* pool = value_at(topology, {"engines", name});
    return pool != nullptr ? *pool : Node::map();
  };
  std::vector<std::string> names = pool_names(topology);
  std::ranges::stable_sort(names, {}, [&](const std::string& name) {
    return pool_text_at(section(name), {"role"}) == "decode";
  });
  std::vector<std::string> parts;
  std::string drafts;
  for (const std::string& name : names) {
    const Node pool = section(name);
    const std::string role = pool_text_at(pool, {"role"}, names.size() > 1 ? name : "");
    const std::string machine =
        pool_text_at(pool, {"machine", "name"}, pool_text_at(pool, {"machine"}));
    parts.push_back(fmt::format("{} × {}{}{}", count_name(pool), role.empty() ? "" : role + " ",
                                widths_name(pool), machine.empty() ? "" : " on " + machine));
    drafts = drafts_name(pool).empty() ? drafts : drafts_name(pool);
  }
  return fmt::format("{}{}", fmt::join(parts, " + "), drafts);
}

bool is_told_by_layout_name(std::string_view key) {
  constexpr std::array<std::string_view, 8> keys{"replicas",
                                                 "role",
                                                 "tensor_parallel_size",
                                                 "data_parallel_size",
                                                 "pipeline_parallel_size",
                                                 "enable_expert_parallel",
                                                 "expert_parallel_size",
                                                 "speculative"};
  return std::ranges::count(keys, key) > 0;
}

}  // namespace orrery
