#include "cluster/control/guest.hpp"

#include <fmt/core.h>

#include <map>
#include <thread>

#include "clock/addresses.hpp"
#include "cluster/placement.hpp"
#include "cost/resolver_actor.hpp"
#include "lp/runtime/lp_actor.hpp"
#include "spec/registry_actor.hpp"

namespace orrery {
namespace {

std::unique_ptr<HostIo> connected_host(const Ticket& ticket, std::size_t most_workers) {
  auto host = std::make_unique<ActorHost>(most_workers, ActorHost::NetworkRole{ticket.identity});
  if (!host->connect(ticket.address, ticket.port)) {
    throw InputError(
        {}, fmt::format("no run lets this process in at {}, port {}", ticket.address, ticket.port),
        "The run may have finished. If it is on another machine, its first host needs an "
        "'address'.");
  }
  return host;
}

/// The LPs of an assignment, spread over `workers`.
std::vector<PlacedActor> assigned_actors(const Assignment& assignment, const MembershipBook& book,
                                         const ServeOptions& options, std::size_t workers,
                                         HostIo& host) {
  const Ask registry = host.ask(registry_address);
  const Network& network = book.latest().network;
  std::map<ClassId, MakePoolLp> pools;
  for (const Assignment::PoolOrder& pool : assignment.pools) {
    const ModelShape model = read_model_shape(fetch_spec(registry, pool.model_digest));
    const MachineSpec machine = read_machine_spec(fetch_spec(registry, pool.machine_digest));
    const OwnSource own =
        options.extensions.cost_source(pool.cost_source, {}, machine, model, pool.settings);
    pools[pool.lp_class] = lp_maker_for(
        make_engine_pool(machine, model, pool.settings, fetch_plan(host.ask(pool.resolver), own),
                         assignment.aborts_on_refusal, assignment.telemetry,
                         pool.keeps_kv_in_domain, pool.slowdowns, options.extensions),
        pool.lp_kind, {network.classes()[pool.lp_class].name, machine, model, assignment.names},
        options.extensions);
  }
  std::vector<PlacedActor> actors;
  for (const LpId lp : assignment.lps) {
    const std::optional<ClassId> part_of = network.classes()[network.class_of(lp)].part_of;
    const ClassId lp_class = part_of.value_or(network.class_of(lp));
    const std::size_t worker = actors.size() % workers;
    auto made = pools.at(lp_class)(worker, lp - network.first_of(lp_class), part_of.has_value());
    actors.push_back(
        {address_of(lp), worker,
         make_lp_actor(book, lp, assignment.seed, std::move(made), options.on_refusal)});
  }
  return actors;
}

}  // namespace

std::size_t most_guest_workers(const ServeOptions& options) {
  // Too many cost little, since a worker that gets no LPs sleeps.
  return std::max<std::size_t>(options.threads.value_or(8), std::thread::hardware_concurrency());
}

Guest::Guest(const Ticket& ticket, std::size_t most_workers, std::function<void()> on_wait)
    : Guest(connected_host(ticket, most_workers), most_workers, std::move(on_wait)) {}

Guest::Guest(std::unique_ptr<HostIo> host, std::size_t most_workers, std::function<void()> on_wait)
    : most_workers_(most_workers), on_wait_(std::move(on_wait)), host_(std::move(host)) {}

std::optional<Control> Guest::next_message() {
  while (true) {
    const auto delivery = host_->receive(std::chrono::milliseconds(100));
    if (!delivery && on_wait_) {
      on_wait_();
    }
    if (delivery && delivery->frame.empty()) {
      return std::nullopt;
    }
    if (delivery) {
      Control message = decode_control(delivery->frame);
      throw_if_any(message.kind == Control::Kind::refused ? message.problems : Problems());
      if (message.kind == Control::Kind::goodbye && !message.problems.empty()) {
        throw HostLostError("the run has failed: " + message.problems[0].cause);
      }
      return message;
    }
  }
}

Control Guest::request(const Control& command) {
  host_->send(driver_address, encode_control(command));
  std::optional<Control> answer = next_message();
  if (!answer || answer->kind == Control::Kind::goodbye) {
    if (command.kind == Control::Kind::serve) {
      throw InputError({}, "the run ended before it had given this node its part",
                       "The first host says why.");
    }
    throw InputError({}, "the run has finished", "Use --pause-at to hold a run that is short.");
  }
  return *answer;
}

void Guest::refuse(const Problems& problems) {
  host_->send(driver_address, encode_control({.problems = problems}));
  next_message();  // Leaving before its answer could look like a lost host.
  throw InputError(problems);
}

void Guest::serve(const Control& command, const ServeOptions& options) {
  Control order = request(command);
  if (order.kind == Control::Kind::plan) {
    return options.on_plan(*this, order, options);
  }
  const Assignment assignment = read_assignment(order.body);
  book_.publish(std::move(order.membership.value()));
  Problems problems;
  if (!collect(problems, [&] { take_on(assignment, options); })) {
    refuse(problems);
  }
  while (std::optional<Control> message = next_message()) {
    if (message->kind == Control::Kind::goodbye) {
      return;
    }
    if (message->kind == Control::Kind::update) {
      book_.publish(std::move(message->membership.value()));
      host_->send(driver_address, encode_control({Control::Kind::ready}));
    } else {
      for (const LpId lp : assignment.lps) {
        host_->start(address_of(lp));
      }
      if (options.on_start) {
        options.on_start(assignment, book_.latest().network);
      }
    }
  }
  throw HostLostError(fmt::format("host {}: the first host has gone", assignment.host));
}

void Guest::take_on(const Assignment& assignment, const ServeOptions& options) {
  const auto threads = options.threads ? options.threads : assignment.threads;
  const std::size_t wanted = std::min(most_workers_, threads.value_or(assignment.useful_workers));
  cores_.emplace(options.binds_workers ? wanted : 0, assignment.cores);
  const std::size_t workers =
      std::min(most_workers_, workers_on(*cores_, threads, assignment.cores));
  host_->pin(*cores_);

  Node placements = Node::list();
  for (PlacedActor& lp : assigned_actors(assignment, book_, options, workers, *host_)) {
    host_->spawn(lp.address, lp.worker, std::move(lp.actor));
    placements.append(Node::map({{"worker", lp.worker}, {"cpu", cores_->cpu_of(lp.worker)}}));
  }
  host_->send(driver_address, encode_control({Control::Kind::ready, placements}));
}

}  // namespace orrery
