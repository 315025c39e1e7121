#include "cluster/control/assignment.hpp"

#include <algorithm>

#include "base/node_of.hpp"
#include "cluster/topology/real_scheduler.hpp"
#include "cost/law/links.hpp"

namespace orrery {
namespace {

template <class Number>
Number number_in(const Node& node) {
  return static_cast<Number>(as_integer(node).value());
}

template <class Number>
std::vector<Number> numbers_in(const Node& list) {
  std::vector<Number> numbers;
  for (const Node& item : list.children()) {
    numbers.push_back(number_in<Number>(item));
  }
  return numbers;
}

Node slowdown_node(const Slowdown& slowdown) {
  return Node::map({{"member", slowdown.member},
                    {"rank", slowdown.rank},
                    {"at_ns", slowdown.at.ns()},
                    {"returns_at_ns", slowdown.returns_at.ns()},
                    {"factor", slowdown.factor}});
}

std::vector<Slowdown> slowdowns_in(const Node& list) {
  std::vector<Slowdown> slowdowns;
  for (const Node& item : list.children()) {
    slowdowns.push_back({number_in<std::int64_t>(item.at("member")), as_integer(item.at("rank")),
                         Time::from_ns(number_in<std::int64_t>(item.at("at_ns"))),
                         Time::from_ns(number_in<std::int64_t>(item.at("returns_at_ns"))),
                         as_number(item.at("factor")).value()});
  }
  return slowdowns;
}

}  // namespace

Node to_node(const Assignment& assignment) {
  Node pools = Node::list();
  for (const Assignment::PoolOrder& pool : assignment.pools) {
    pools.append(Node::map({{"class", pool.lp_class},
                            {"machine", pool.machine_digest},
                            {"settings", to_document(pool.settings)},
                            {"resolver", pool.resolver},
                            {"cost_source", pool.cost_source},
                            {"lp_kind", pool.lp_kind},
                            {"keeps_kv_in_domain", pool.keeps_kv_in_domain},
                            {"model", pool.model_digest},
                            {"slowdowns", list_of(pool.slowdowns, slowdown_node)}}));
  }
  Node first_spares = Node::map();
  for (const auto& [pool, member] : assignment.telemetry.first_spares) {
    first_spares.append(member, pool);
  }
  const std::optional<Cadence>& pushes = assignment.telemetry.pushes;
  return Node::map(
      {{"host", assignment.host},
       {"pushes", pushes ? list_of(std::vector{pushes->first_period.ns(), pushes->most_periods,
                                               assignment.telemetry.full_pushes.most_periods})
                         : Node::list()},
       {"first_spares", first_spares},
       {"sends_slices", assignment.telemetry.sends_slices},
       {"seed", assignment.seed},
       {"aborts_on_refusal", assignment.aborts_on_refusal},
       {"useful_workers", assignment.useful_workers},
       {"threads", assignment.threads},
       {"cores", list_of(assignment.cores)},
       {"lps", list_of(assignment.lps)},
       {"classes", list_of(assignment.names.classes)},
       {"models", list_of(assignment.names.models)},
       {"pools", pools}});
}

Assignment read_assignment(const Node& node) {
  Assignment assignment{node.at("host").text(),
                        number_in<std::int64_t>(node.at("seed")),
                        as_boolean(node.at("aborts_on_refusal")).value(),
                        number_in<std::size_t>(node.at("useful_workers")),
                        as_integer(node.at("threads")),
                        numbers_in<unsigned>(node.at("cores")),
                        numbers_in<LpId>(node.at("lps"))};
  for (const Node& pool : node.at("pools").children()) {
    assignment.pools.push_back(
        {number_in<ClassId>(pool.at("class")), pool.at("machine").text(),
         read_engine_settings(pool.at("settings")), number_in<Address>(pool.at("resolver")),
         pool.at("cost_source").text(), as_boolean(pool.at("keeps_kv_in_domain")).value(),
         pool.at("model").text(), slowdowns_in(pool.at("slowdowns")), pool.at("lp_kind").text()});
  }
  if (const auto pushes = numbers_in<std::int64_t>(node.at("pushes")); !pushes.empty()) {
    assignment.telemetry.pushes = {Time::from_ns(pushes.at(0)), pushes.at(1)};
    assignment.telemetry.full_pushes = {Time::from_ns(pushes.at(0)), pushes.at(2)};
  }
  for (const Node& member : node.at("first_spares").children()) {
    assignment.telemetry.first_spares[member.key()] = number_in<std::int64_t>(member);
  }
  assignment.telemetry.sends_slices = as_boolean(node.at("sends_slices")).value();
  std::ranges::transform(node.at("classes").children(),
                         std::back_inserter(assignment.names.classes), &Node::text);
  std::ranges::transform(node.at("models").children(), std::back_inserter(assignment.names.models),
                         &Node::text);
  return assignment;
}

EnginePool make_engine_pool(const MachineSpec& machine, const ModelShape& model,
                            const EngineSettings& settings, std::shared_ptr<const PricePlan> plan,
                            bool aborts_on_refusal, const Telemetry& telemetry,
                            bool keeps_kv_in_domain, const std::vector<Slowdown>& slowdowns,
                            const Extensions& extensions) {
  const KvLayout kv = kv_layout(model, settings, plan_memory(machine, model, settings));
  return {
      settings,
      kv,
      std::move(plan),
      aborts_on_refusal,
      telemetry,
      stage_layers(model, settings),
      kv_transfer_law(machine, model.layers / settings.pipeline_parallel_size, keeps_kv_in_domain),
      slowdowns,
      real_engine_for(settings, extensions)};
}

MakePoolLp lp_maker_for(EnginePool engines, const std::string& lp_kind, const OwnPool& pool,
                        const Extensions& extensions) {
  if (!lp_kind.empty()) {
    return [make = extensions.lp_kind(lp_kind, {}).maker_for(engines, pool)](
               std::size_t /*worker*/, std::uint32_t member, bool /*is_part*/) {
      return make(member);
    };
  }
  engines.own_scheduling =
      extensions.scheduling_policy(engines.settings.scheduling_policy, {}, pool.names);
  return [maker = std::make_shared<PoolLpMaker>(std::move(engines))](
             std::size_t worker, std::uint32_t /*member*/, bool is_part) {
    return maker->make(worker, is_part);
  };
}

}  // namespace orrery
