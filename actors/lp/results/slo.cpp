#include "lp/results/slo.hpp"

#include <array>

namespace orrery {

std::span<const Key> slo_keys() {
  const auto bound = [](std::string_view name, std::string_view help) {
    return Key{name, Key::Type::duration, help, 1, static_cast<double>(max_simulated_time.ns())};
  };
  static const std::array<Key, 4> table{{
      bound("ttft", "the longest time to the first token"),
      bound("tpot", "the longest mean time for each later token"),
      bound("e2el", "the longest time to the last token"),
      {.name = "attainment",
       .type = Key::Type::positive,
       .help = "the share of requests that must meet every bound",
       .max = 1},
  }};
  return table;
}

Slo read_slo(const Node& section, const std::string& path, Problems& problems) {
  const Fields fields(section, slo_keys(), path, problems);
  if (section.is_map() && !fields.has("ttft") && !fields.has("tpot") && !fields.has("e2el")) {
    problems.push_back({section.where(), path + " has no bound", "Give it ttft, tpot or e2el."});
  }
  const auto bound = [&](std::string_view key) {
    const auto ns = fields.duration_ns(key);
    return ns ? std::optional(Time::from_ns(*ns)) : std::nullopt;
  };
  Slo slo{bound("ttft"), bound("tpot"), bound("e2el")};
  slo.attainment = fields.number("attainment").value_or(slo.attainment);
  return slo;
}

Node to_node(const Slo& slo) {
  Node section = Node::map();
  for (const auto& [key, bound] :
       {std::pair("ttft", slo.ttft), std::pair("tpot", slo.tpot), std::pair("e2el", slo.e2el)}) {
    if (bound) {
      section.set(key, duration_text(bound->ns()));
    }
  }
  return section.set("attainment", slo.attainment);
}

}  // namespace orrery
