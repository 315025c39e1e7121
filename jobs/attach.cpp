#include <fmt/core.h>

#include <mutex>

#include "base/document.hpp"
#include "cluster/launch/launch_keys.hpp"
#include "cluster/service_actors.hpp"
#include "jobs/control.hpp"
#include "spec/registry_actor.hpp"

namespace orrery {
namespace {

/// The file's pools, and its model if it names one. What they refer to is written out, since the
/// first host may not have these files.
Node attach_request(const Node& written, JobContext& job) {
  Problems problems;
  const Node file = without_launch_lines(written, problems);
  std::vector<Key> keys(topology_keys().begin(), topology_keys().end());
  for (Key& key : keys) {
    key.required = key.name == "engines";
  }
  const Fields top(file, keys, "", problems);
  for (const char* const key : {"seed", "traffic", "router", "slo", "hosts"}) {
    if (top.has(key)) {
      job.warn({{top.where(key), fmt::format("{} is not used: the run keeps its own", key)}});
    }
  }
  throw_if_any(problems);

  ServiceActors services;
  const auto written_out = [&](SpecKind kind, const Node* reference) {
    Node document;
    if (reference != nullptr && !reference->is_null()) {
      collect(problems, [&] {
        document =
            load_spec(services.registry(), kind, *reference, base_folder_of(*reference)).document;
        document.locate(reference->where());
      });
    }
    return document;
  };
  Node pools = file.at("engines");
  for (const PoolTopology& declared : read_pools(pools, problems)) {
    Node pool = pools.at(declared.name).is_map() ? pools.at(declared.name)
                                                 : Node::map().locate(declared.where);
    pool.set("machine",
             written_out(SpecKind::machine,
                         declared.machine.is_null() ? top.node("machine") : &declared.machine));
    pool.set("model", written_out(SpecKind::model, &declared.model));
    pool.erase("price-list")
        .set("price_list", written_out(SpecKind::price_list, &declared.price_list));
    if (const Node* drafts = pool.find("speculative"); drafts && drafts->find("model")) {
      pool.set("speculative",
               Node(*drafts).set("model", written_out(SpecKind::model, drafts->find("model"))));
    }
    pools.set(declared.name, pool);
  }
  Node request =
      Node::map({{"engines", pools}, {"model", written_out(SpecKind::model, top.node("model"))}});
  throw_if_any(problems);
  return request;
}

Node pool_of_each_kind(const Extensions& extensions) {
  if (extensions.lp_kinds.empty()) {
    throw InputError({}, "there is nothing to attach",
                     "Give a file with pools under 'engines:', or a plugin that has a kind of LP.");
  }
  Node pools = Node::map();
  for (const auto& kind : extensions.lp_kinds) {
    pools.append(Node::map({{"lp_kind", kind.first}}), kind.first);
  }
  return Node::map({{"engines", pools}});
}

}  // namespace

void jobs::attach(const std::string& control_file, const std::optional<Node>& document,
                  JobContext& job) {
  const ClusterOptions given = job.cluster_options();
  std::once_flag has_fault;
  Problems fault;
  const ServeOptions options{
      .threads = given.threads,
      .extensions = given.extensions,
      .on_refusal =
          [&](const Problems& problems) { std::call_once(has_fault, [&] { fault = problems; }); },
      .on_start =
          [&](const Assignment& assignment, const Network& network) {
            for (const Assignment::PoolOrder& pool : assignment.pools) {
              job.tell(joining_news(network.classes()[pool.lp_class]));
            }
          }};
  Node request = attach_request(document ? *document : pool_of_each_kind(given.extensions), job);
  request.set("extensions", outline_of(given.extensions));
  connect_as_host(load_ticket(control_file), options, job)
      .serve({Control::Kind::attach, request}, options);
  throw_if_any(fault);
}

}  // namespace orrery
