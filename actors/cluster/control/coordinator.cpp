#include "cluster/control/coordinator.hpp"

#include <fmt/core.h>

#include "clock/addresses.hpp"

namespace orrery {

Coordinator::Coordinator(std::vector<HostTopology> hosts, CoordinatorOptions options,
                         SendFrame send_frame)
    : hosts_(std::move(hosts)),
      options_(std::move(options)),
      send_frame_(std::move(send_frame)),
      patience_(options_.patience, options_.on_warning) {
  for (HostIndex host = 1; host < hosts_.size(); ++host) {
    vacant_.insert(host);
  }
}

void Coordinator::receive(Address from, const Frame& frame, Activity& activity) {
  if (from < first_peer_address) {
    return activity.on_frame(from, frame);
  }
  if (frame.empty()) {
    return lose(from, activity);
  }
  guests_.insert(from);
  Control message;
  try {
    message = decode_control(frame);
  } catch (const std::exception&) {
    return refuse(from,
                  {{}, "the " + options_.activity_name + " cannot read this process's message"});
  }
  on_message(from, message, activity);
}

void Coordinator::on_message(Address guest, const Control& message, Activity& activity) {
  if (message.version != own_version()) {
    const std::string cause = fmt::format("this run is Orrery {}, and cannot work with Orrery {}",
                                          own_version(), in_quotes(message.version));
    if (options_.on_warning) {
      options_.on_warning("turned a process away: " + cause);
    }
    return refuse(
        guest,
        {{},
         cause,
         "Install the same package on every host, or build them all from the same sources."});
  }
  if (message.kind == Control::Kind::serve) {
    return admit(guest, message.body, activity);
  }
  const bool is_refusal = message.kind == Control::Kind::refused;
  if (has_started_ || !members_.contains(guest) ||
      (!is_refusal && message.kind != Control::Kind::ready)) {
    return activity.on_message(guest, message);
  }
  const HostIndex host = members_.at(guest);
  preparing_.erase(host);
  if (is_refusal) {
    refusals_[host] = message.problems;
  } else {
    activity.on_message(guest, message);
  }
  start_if_ready(activity);
}

void Coordinator::admit(Address guest, const Node& request, Activity& activity) {
  const std::string name = request.find("host") != nullptr ? request.at("host").text() : "";
  std::vector<std::string> others;
  for (const HostIndex host : members_.contains(guest) ? std::set<HostIndex>() : vacant_) {
    if (name.empty() ? hosts_[host].start == HostTopology::Start::manual
                     : name == hosts_[host].name) {
      vacant_.erase(host);
      preparing_.insert(host);
      members_[guest] = host;
      patience_.note_progress();
      return activity.on_admitted(host, guest);
    }
    others.push_back(hosts_[host].name);
  }
  refuse(guest, {{},
                 fmt::format("the {} is not waiting for {}", options_.activity_name,
                             name.empty() ? "a node" : "host " + in_quotes(name)),
                 others.empty() ? options_.remedy_for_extra_node : suggest(name, others)});
}

void Coordinator::start_if_ready(Activity& activity) {
  // All answers are awaited, so that which refusal is reported does not depend on their order.
  if (preparing_.empty() && !refusals_.empty()) {
    const auto& [host, problems] = *refusals_.begin();
    throw InputError(problems_of_host(hosts_[host].name, problems));
  }
  if (preparing_.empty() && vacant_.empty()) {
    has_started_ = true;
    patience_.note_progress();
    activity.start();
  }
}

void Coordinator::lose(Address guest, Activity& activity) {
  guests_.erase(guest);
  const auto member = members_.extract(guest);
  if (member && !has_started_) {
    throw HostLostError("lost " + activity.describe({member.mapped()}));
  }
  activity.on_lost(guest, member ? std::optional(member.mapped()) : std::nullopt);
}

void Coordinator::tick(WallTime elapsed, Activity& activity) {
  patience_.wait(elapsed);
  if (has_started_) {
    return activity.on_tick(elapsed);
  }
  const auto awaited = [&] { return activity.describe(vacant_.empty() ? preparing_ : vacant_); };
  if (patience_.has_run_out()) {
    throw HostLostError(patience_.giving_up_on(awaited()));
  }
  patience_.warn_if_long(awaited);
}

void Coordinator::on_start_command_failed(HostIndex host, int status,
                                          const Activity& activity) const {
  // Once a node has joined, it is its connection that shows whether it lives.
  if (!has_started_ && vacant_.contains(host)) {
    throw HostLostError(fmt::format("{} did not join: its command ended with status {}",
                                    activity.describe({host}), status));
  }
}

void Coordinator::send(Address guest, const Control& message) const {
  send_frame_(guest, encode_control(message));
}

void Coordinator::say_goodbye() const {
  for (const Address guest : guests_) {
    // A node that was started from here shares this standard error, and would repeat the failure.
    const auto member = members_.find(guest);
    const bool was_started_here = member != members_.end() && member->second < hosts_.size() &&
                                  hosts_[member->second].start != HostTopology::Start::manual;
    send(guest, {.kind = Control::Kind::goodbye,
                 .problems =
                     failure_.empty() || was_started_here ? Problems() : Problems{{{}, failure_}}});
  }
}

Problems problems_of_host(const std::string& name, Problems problems) {
  for (Problem& problem : problems) {
    problem.cause = fmt::format("host {}: {}", name, problem.cause);
  }
  return problems;
}

}  // namespace orrery
