#include "jobs/plan/search/trial_topology.hpp"

#include <algorithm>
#include <cmath>

#include "lp/traffic/traffic.hpp"

namespace orrery {
namespace {

/// Changes the section itself, and each of its classes.
template <class Change>
Node with_each_part(Node traffic, const Change& change) {
  if (const Node* classes = traffic.find("classes")) {
    Node changed = Node::map();
    for (Node each : classes->children()) {
      change(each);
      changed.append(each, each.key());
    }
    traffic.set("classes", changed);
  }
  change(traffic);
  return traffic;
}

/// A number, or each number of a map.
Node multiplied(const Node& value, double factor) {
  if (!value.is_map()) {
    return std::min(as_number(value).value() * factor, 1e9);
  }
  Node map = Node::map();
  for (const Node& each : value.children()) {
    map.append(multiplied(each, factor), each.key());
  }
  return map;
}

Node sized_pool(Node pool, const PoolSize& size) {
  if (size.target_outstanding == 0) {
    return pool.erase("autoscale").set("replicas", size.replicas);
  }
  Node autoscale = Node::map({{"min_replicas", size.min_replicas},
                              {"max_replicas", size.replicas},
                              {"target_outstanding", size.target_outstanding}});
  for (const Node& delay : pool.at("autoscale").children()) {
    autoscale.set(delay.key(), delay);
  }
  return pool.set("replicas", size.first_replicas).set("autoscale", autoscale);
}

}  // namespace

Node sped_up(const Node& traffic, double factor) {
  return with_each_part(traffic, [&](Node& part) {
    const char* const pace = part.find("rate") != nullptr ? "rate" : "speedup";
    if (part.find(pace) != nullptr && factor != 1) {
      part.set(pace, multiplied(part.at(pace), factor));
    }
  });
}

Node with_requests(const Node& traffic, std::int64_t requests) {
  // If the user has limited a trace to its first requests, a trial uses no more of it.
  const Node* written = traffic.find("trace") != nullptr ? traffic.find("requests") : nullptr;
  return with_each_part(traffic,
                        [](Node& part) {
                          part.erase("duration").erase("warmup");
                          if (part.find("trace") == nullptr) {
                            part.erase("requests");
                          }
                        })
      .set("requests", written != nullptr ? std::min(requests, *as_integer(*written)) : requests);
}

Node topology_for(const LoadSearch& search, const TrialOrder& order) {
  Node traffic = search.topology.at("traffic");
  if (order.load > 0 && !search.terms.can_lengthen && traffic.find("classes") != nullptr) {
    // Classes that are generated keep step with those of a trace.
    traffic = with_each_part(traffic, [&](Node& part) {
      if (const Node* duration = part.find("duration")) {
        const double ns = std::clamp(as_duration_ns(*duration).value() / order.load, 1.0,
                                     static_cast<double>(max_simulated_time.ns()));
        part.set("duration", duration_text(std::llround(ns)));
      }
    });
  }
  traffic = order.load > 0 ? sped_up(traffic, order.load) : traffic;
  Node pools = Node::map();
  for (const Node& pool : search.topology.at("engines").children()) {
    const std::size_t index = pools.children().size();
    pools.set(pool.key(), sized_pool(pool, order.pools.empty()
                                               ? PoolSize{order.replicas_of(index, search.terms)}
                                               : order.pools.at(index)));
  }
  return Node(search.topology)
      .set("traffic", order.requests > 0 ? with_requests(traffic, order.requests) : traffic)
      .set("engines", pools);
}

std::set<std::string> traces_of(const Node& topology) {
  std::set<std::string> paths;
  with_traces_changed(topology.at("traffic"), [&](const Node& section) {
    return *paths.insert(section.at("trace").text()).first;
  });
  return paths;
}

}  // namespace orrery
