#include "cluster/driver.hpp"

#include <fmt/core.h>

#include <utility>

#include "base/invariant.hpp"
#include "clock/addresses.hpp"
#include "cluster/control/node_launch.hpp"
#include "cluster/control_desk.hpp"
#include "cluster/placement.hpp"
#include "cluster/run/gather.hpp"
#include "lp/runtime/lp_actor.hpp"
#include "lp/runtime/report_wire.hpp"

namespace orrery {
namespace {

using namespace std::chrono_literals;

constexpr auto tick_period = 100ms;
/// How long a host gets to do its part in ending a run that has gone wrong.
constexpr auto parting_time = 500ms;
/// After Ctrl-C, how long LPs get to hand their grants back.
constexpr auto interrupt_patience = 1s;

/// Bad input that ends the run, which must not be taken for the refusal of a guest's command.
struct RunRefused : std::exception {
  Problems problems;
};

}  // namespace

Driver::Driver(Cluster& cluster, const RunOptions& options)
    : cluster_(cluster),
      options_(options),
      host_(*cluster.host_),
      hosts_(cluster.roster_.hosts),
      next_pause_at_(options.pause_at) {}

Driver::~Driver() {
  control_file_.reset();
  const auto deadline = WallClock::now() + parting_time;
  const auto is_a_node_up = [&] {
    return std::ranges::any_of(nodes_, [&](auto& node) { return !node.second.status(); });
  };
  try {
    for (const Address guest : guests_) {
      send(guest, goodbye_to(guest));
    }
    while ((!guests_.empty() || is_a_node_up()) && WallClock::now() < deadline) {
      if (const auto delivery = host_.receive(1ms); delivery && delivery->frame.empty()) {
        guests_.erase(delivery->from);
      }
    }
  } catch (...) {
    // An actor's failure is already on its way to the user. The nodes end with their connections.
  }
}

Control Driver::goodbye_to(Address guest) const {
  // A node that the run started shares its standard error, where this is said once.
  const auto is_guest = [&](const auto& node) { return hosts_[node.first].address == guest; };
  if (loss_.empty() || std::ranges::any_of(nodes_, is_guest)) {
    return {Control::Kind::goodbye};
  }
  return {.kind = Control::Kind::goodbye, .problems = {{{}, loss_}}};
}

RunResult Driver::run() {
  try {
    return run_to_end();
  } catch (const RunRefused& refused) {
    throw InputError(refused.problems);
  }
}

RunResult Driver::run_to_end() {
  open_port();
  spawn_local_lps();
  for (const auto& [peer, host] : members_) {
    send(peer, {Control::Kind::start});
  }
  try {
    while (!end_) {
      wait_until([&] { return end_ || !commands_.empty(); });
      if (!end_) {
        const Command command = std::move(commands_.front());
        commands_.pop_front();
        ControlDesk(*this).serve(command.peer, command.message);
      }
    }
    await_reports();
  } catch (const HostLostError& error) {
    loss_ = interrupted_at_ ? "" : error.what();
    abandon();
  }
  grants_seen_ = end_->grants;
  messages_seen_ = end_->messages;
  warn_of_round_trips();
  RunResult result = gather_result(*end_, reports_, cluster_.deployment_, cluster_.roster_,
                                   cluster_.network(), host_);
  result.engines.itl.add_buckets(itl_buckets_.buckets());
  result.loss = loss_;
  return result;
}

void Driver::await_reports() {
  wait_until([&] { return report_count_ == reports_.size(); },
             [&] { return describe_hosts(hosts_yet_to_report()); });
}

void Driver::abandon() {
  members_.clear();
  host_.send(authority_address, to_authority::abandon());
  const auto deadline = WallClock::now() + parting_time;
  // This process's own LPs get longer, for they hold the result.
  while (!end_ || (report_count_ < reports_.size() && WallClock::now() < deadline) ||
         !has_reported_[results_lp]) {
    handle_next();
  }
  end_->complete = false;
}

bool Driver::hold() {
  paused_at_.reset();
  ++clock_commands_;
  host_.send(authority_address, to_authority::pause());
  wait_until([&] { return paused_at_ || end_; });
  return !end_ && !interrupted_at_;
}

void Driver::resume() {
  paused_at_.reset();
  ++clock_commands_;
  host_.send(authority_address, to_authority::resume(next_pause_at_));
}

ClockNews Driver::ask_status() {
  status_.reset();
  host_.send(authority_address, to_authority::ask_status(true));
  while (!status_) {
    handle_next();
  }
  return *status_;
}

void Driver::wait_until(const std::function<bool()>& is_done,
                        const std::function<std::string()>& awaited) {
  silence_ = {};
  while (!is_done()) {
    handle_next();
    if (const auto now = WallClock::now(); now - last_tick_ >= tick_period) {
      silence_ +=
          std::min<WallClock::duration>(now - std::exchange(last_tick_, now), 2 * tick_period);
      tick();
      if (!is_done()) {
        check_patience(awaited);
      }
    }
  }
}

void Driver::handle_next() {
  RunRefused refused;
  if (!collect(refused.problems, [&] { dispatch_next(); })) {
    throw std::move(refused);
  }
}

void Driver::dispatch_next() {
  const auto delivery = host_.receive(tick_period / 2);
  if (!delivery) {
    return;
  }
  if (delivery->from == authority_address) {
    return on_news(decode_news(delivery->frame));
  }
  if (!is_lp(delivery->from)) {
    return delivery->frame.empty() ? on_guest_lost(delivery->from)
                                   : on_guest(delivery->from, delivery->frame);
  }
  const LpId lp = lp_at(delivery->from);
  Report report = decode_report(delivery->frame, &itl_buckets_);
  if (auto* inspection = std::get_if<Inspection>(&report)) {
    inspections_[lp] = std::move(*inspection);
  } else if (!has_reported_.at(lp)) {
    reports_[lp] = std::move(report);
    has_reported_[lp] = true;
    ++report_count_;
    silence_ = {};
  }
}

void Driver::on_news(const ClockNews& news) {
  if (std::exchange(grants_seen_, news.grants) != news.grants) {
    silence_ = {};
  }
  messages_seen_ = news.messages;
  if (news.kind == ClockNews::Kind::aborted) {
    throw InvariantError(news.abort_message);
  }
  if (news.kind == ClockNews::Kind::over) {
    end_ = news;
  } else if (news.kind == ClockNews::Kind::paused && news.commands == clock_commands_) {
    paused_at_ = news.time;
    if (news.time == next_pause_at_) {
      next_pause_at_ = Time::infinity();
      tell(fmt::format("paused at {} s", seconds_text(news.time)));
    }
  } else if (!news.table.empty()) {
    status_ = news;
    for (const Address reader : std::exchange(table_readers_, {})) {
      send(reader, {Control::Kind::done, ControlDesk(*this).table_of(news)});
    }
  }
}

void Driver::on_guest(Address peer, const Frame& frame) {
  guests_.insert(peer);
  Control message;
  try {
    message = decode_control(frame);
  } catch (const std::exception&) {
    return send(peer, {.problems = {{{}, "the run cannot read this process's message"}}});
  }
  if (const auto refusal = version_refusal(message)) {
    if (options_.on_warning) {
      options_.on_warning("turned a process away: " + refusal->cause);
    }
    send(peer, {.problems = {*refusal}});
  } else if (message.kind == Control::Kind::ready || message.kind == Control::Kind::refused) {
    answers_[peer] = std::move(message);
  } else if (message.kind == Control::Kind::serve) {
    admit_node({peer, message});
  } else if (message.kind == Control::Kind::inspect && message.body.children().empty() &&
             has_started_) {
    table_readers_.push_back(peer);
    host_.send(authority_address, to_authority::ask_status(true));
  } else {
    commands_.push_back({peer, std::move(message)});
  }
}

void Driver::on_guest_lost(Address peer) {
  guests_.erase(peer);
  std::erase_if(commands_, [&](const Command& command) { return command.peer == peer; });
  const auto member = members_.find(peer);
  if (member == members_.end()) {
    return;
  }
  const std::uint32_t host = member->second;
  const bool has_lps = std::ranges::count(cluster_.book_.latest().host_index, host) > 0;
  if (!has_started_ || (has_lps ? hosts_yet_to_report().contains(host) : !end_)) {
    throw HostLostError("lost " + describe_hosts({host}));
  }
  members_.erase(member);
}

void Driver::tick() {
  if (options_.keep_going && !options_.keep_going() && !interrupted_at_) {
    if (!has_started_) {
      throw NotStartedError("interrupted before every host had joined");
    }
    interrupted_at_ = WallClock::now();
    host_.send(authority_address, to_authority::interrupt());
  }
  if (has_started_ && !end_ && cluster_.credentials_) {
    host_.send(authority_address, to_authority::ask_status(false));
    warn_of_round_trips();
  }
  for (auto& [host, node] : nodes_) {
    // A command may return and leave its node running, but not with an error.
    if (hosts_[host].address == 0 && node.status().value_or(0) != 0) {
      throw HostLostError(fmt::format("{} did not join: its command ended with status {}",
                                      describe_hosts({host}), *node.status()));
    }
  }
}

void Driver::check_patience(const std::function<std::string()>& awaited) {
  if (!awaited && (paused_at_ || members_.empty())) {
    silence_ = {};
    return;
  }
  if (interrupted_at_ && WallClock::now() - *interrupted_at_ > interrupt_patience &&
      !members_.empty()) {
    throw HostLostError("interrupted");
  }
  if (options_.give_up_after && silence_ > *options_.give_up_after) {
    const std::string waited = duration_text(options_.give_up_after->count());
    if (awaited) {
      throw HostLostError(fmt::format("gave up on {} after {}", awaited(), waited));
    }
    const std::vector<LpStatus> table = ask_status().table;
    throw HostLostError(fmt::format("gave up on {} after {}\n{}", running_lps(table), waited,
                                    format_lp_table(table)));
  }
  // While the clock runs, it is the authority that says this.
  if (awaited && silence_ > AuthorityOptions().stall_after && options_.on_warning &&
      !std::exchange(has_warned_of_silence_, true)) {
    options_.on_warning("still waiting for " + awaited());
  }
}

void Driver::warn_of_round_trips() {
  if (has_warned_of_round_trips_ || !options_.on_warning) {
    return;
  }
  if (const auto warning =
          round_trip_warning(cluster_.book_.latest(), host_.bundles_received(), messages_seen_)) {
    has_warned_of_round_trips_ = true;
    options_.on_warning(*warning);
  }
}

void Driver::send(Address peer, const Control& message) {
  host_.send(peer, encode_control(message));
}

std::string Driver::describe_hosts(const std::set<std::uint32_t>& hosts) const {
  return describe_hosts(hosts, cluster_.book_.latest());
}

std::string Driver::describe_hosts(const std::set<std::uint32_t>& hosts,
                                   const Membership& membership) {
  std::vector<LpStatus> lps;
  for (const std::uint32_t host : hosts) {
    const std::size_t before = lps.size();
    for (LpId lp = 0; lp < membership.network.lp_count(); ++lp) {
      if (membership.host_index[lp] == host) {
        lps.push_back({.name = membership.network.name(lp), .host = membership.hosts[host].name});
      }
    }
    if (lps.size() == before) {
      lps.push_back({.name = "no LPs", .host = membership.hosts[host].name});
    }
  }
  return lps_by_host(lps);
}

std::set<std::uint32_t> Driver::hosts_yet_to_report() const {
  std::set<std::uint32_t> hosts;
  for (LpId lp = 0; lp < has_reported_.size(); ++lp) {
    if (!has_reported_[lp]) {
      hosts.insert(cluster_.book_.latest().host_index[lp]);
    }
  }
  return hosts;
}

void Driver::tell(const std::string& news) const {
  if (options_.on_news) {
    options_.on_news(news);
  }
}

}  // namespace orrery
