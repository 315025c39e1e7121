#include "jobs/sweep/figures.hpp"

#include "cluster/summary.hpp"

namespace orrery {
namespace {

/// The figures of a summary and of its classes. One that the run does not have is null.
Node flat_figures(const sdk::Summary& summary) {
  Node figures = Node::map();
  const auto add = [&](const Node& section, const std::string& prefix) {
    for (const Node& entry : section.children()) {
      if (entry.is_null() ? better_direction(entry.key()) != 0 && entry.key() != "ttft_breakdown_ms"
                          : entry.kind() == Node::Kind::plain && as_number(entry)) {
        figures.append(entry, prefix + entry.key());
      }
    }
  };
  const Node document = to_node(summary).erase("schema_version");
  add(document, "");
  if (const Node* classes = document.find("classes")) {
    for (const Node& each : classes->children()) {
      add(each, "classes." + each.key() + ".");
    }
  }
  return figures;
}

}  // namespace

std::optional<Node> figures_of_run(const Node& topology, const ClusterOptions& options,
                                   const std::function<bool()>& keep_going) {
  Cluster cluster(topology, options);
  const RunResult run = cluster.run({.keep_going = keep_going});
  if (!run.clock.complete) {
    return std::nullopt;
  }
  return flat_figures(make_summary(cluster.topology(), cluster.deployment(), run));
}

std::vector<std::string> figure_names(const Topology& topology) {
  sdk::Summary empty;
  if (topology.traffic && topology.traffic->has_classes()) {
    for (const TrafficClass& each : topology.traffic->classes) {
      empty.classes.emplace_back(each.name, sdk::ClassSummary());
    }
  }
  const Node figures = flat_figures(empty);
  std::vector<std::string> names;
  for (const Node& figure : figures.children()) {
    names.push_back(figure.key());
  }
  return names;
}

int better_direction(std::string_view figure) {
  const auto ends_with_any = [&](std::initializer_list<std::string_view> endings) {
    return std::ranges::any_of(endings, [&](auto ending) { return figure.ends_with(ending); });
  };
  if (ends_with_any({"completed", "throughput", "goodput", "slo_attainment", "hit_tokens"})) {
    return 1;
  }
  return ends_with_any({"_ms", "failed", "gpu_hours", "preemptions", "retries"}) ? -1 : 0;
}

}  // namespace orrery
