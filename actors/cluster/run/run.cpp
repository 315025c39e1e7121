#include "cluster/run/run.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/invariant.hpp"
#include "cluster/placement.hpp"
#include "cluster/run/door.hpp"
#include "cluster/run/gather.hpp"
#include "lp/runtime/report_wire.hpp"

namespace orrery {
namespace {

/// After a host is lost, how long the others get to report.
constexpr std::chrono::milliseconds last_report_patience(500);
/// After an interruption, how long other hosts' LPs get to hand their grants back.
constexpr std::chrono::seconds interrupt_patience(1);

}  // namespace

CoordinatorOptions run_coordinator_options(const RunOptions& options) {
  return {"run",
          "To add engines to it, use 'orrery attach'.",
          {AuthorityOptions().stall_after, options.give_up_after},
          options.on_warning};
}

Run::Run(ClusterState& cluster, const RunOptions& options, Coordinator& coordinator,
         LocalActors actors)
    : cluster_(cluster),
      options_(options),
      coordinator_(coordinator),
      actors_(std::move(actors)),
      clock_(coordinator, options.pause_at),
      commands_(cluster, options, coordinator, clock_, reports_) {}

void Run::on_admitted(HostIndex host, Address guest) {
  cluster_.roster.hosts[host].address = guest;
  // An assignment has every host's address, so it waits for the last.
  if (coordinator_.have_all_joined()) {
    cluster_.book.publish(cluster_.roster.membership());
    for (const auto& [member, index] : coordinator_.members()) {
      coordinator_.send(member,
                        assign_message(cluster_, options_.lps, index, cluster_.book.latest(),
                                       cluster_.deployment, cluster_.roster));
    }
  }
}

void Run::start() {
  phase_ = Phase::running;
  actors_.start(first_host_actors(cluster_, options_));
  for (const auto& [member, host] : coordinator_.members()) {
    coordinator_.send(member, {Control::Kind::start});
  }
  advance_commands();
}

void Run::on_message(Address guest, const Control& message) {
  if (phase_ == Phase::starting && message.kind == Control::Kind::ready &&
      coordinator_.members().contains(guest)) {
    return note_placements(cluster_, coordinator_.members().at(guest), cluster_.book.latest(),
                           message.body);
  }
  commands_.on_message(guest, message);
  advance_commands();
}

void Run::on_frame(Address from, const Frame& frame) {
  if (from == authority_address) {
    on_news(decode_news(frame));
  } else if (is_lp(from)) {
    on_report(lp_at(from), decode_report(frame, &itl_buckets_));
  }
  advance_commands();
}

void Run::on_news(const ClockNews& news) {
  if (news.kind == ClockNews::Kind::aborted) {
    throw InvariantError(news.abort_message);
  }
  if (std::exchange(grants_seen_, news.grants) != news.grants ||
      news.kind == ClockNews::Kind::over) {
    coordinator_.patience().note_progress();
  }
  messages_seen_ = news.messages;
  if (clock_.on_news(news) && options_.on_news) {
    options_.on_news(fmt::format("paused at {} s", seconds_text(news.time)));
  }
  if (news.table.empty()) {
    return;
  }
  commands_.on_table(news.table);
  if (phase_ != Phase::giving_up) {
    return;
  }
  // The host may have come back since the table was asked for. It would then name the wrong LPs.
  phase_ = Phase::running;
  if (const std::string holders = running_lps(news.table);
      coordinator_.patience().has_run_out() && !holders.empty()) {
    abandon(coordinator_.patience().giving_up_on(holders) + "\n" + format_lp_table(news.table));
  }
}

void Run::on_report(LpId lp, Report report) {
  if (auto* inspection = std::get_if<Inspection>(&report)) {
    commands_.on_inspection(lp, std::move(*inspection));
  } else if (!has_reported_.at(lp)) {
    reports_[lp] = std::move(report);
    has_reported_[lp] = true;
    ++report_count_;
    coordinator_.patience().note_progress();
  }
}

void Run::on_lost(Address guest, std::optional<HostIndex> host) {
  commands_.on_lost(guest);
  if (host && phase_ != Phase::abandoned) {
    // A host may go once all its LPs have reported, as a detached pool's do before the end.
    const bool has_lps = std::ranges::count(cluster_.book.latest().host_index, *host) > 0;
    if (has_lps ? hosts_yet_to_report().contains(*host) : !clock_.end()) {
      abandon("lost " + describe({*host}));
    }
  }
  advance_commands();
}

void Run::on_tick(WallTime elapsed) {
  if (phase_ == Phase::abandoned) {
    since_abandon_ += elapsed;
    return;
  }
  since_interrupt_ += clock_.is_interrupted() ? elapsed : WallTime();
  if (options_.keep_going && !options_.keep_going() && !clock_.is_interrupted()) {
    clock_.interrupt();
  }
  if (!clock_.end() && needs_port(cluster_.topology.hosts, cluster_.options)) {
    clock_.ask_status(false);  // Its count of grants shows whether the run makes progress.
    warn_of_round_trips();
  }
  if (options_.door != nullptr && options_.door->is_last_pace_sent() && clock_.paused_at() &&
      commands_.is_idle()) {
    clock_.resume();  // A pause must not keep an endpoint from draining.
  }
  commands_.on_tick(elapsed);
  advance_commands();
  if (phase_ == Phase::running && !is_over()) {
    check_patience();
  }
}

void Run::advance_commands() {
  if (phase_ == Phase::running) {
    commands_.advance();
    // The run has just started, or an attach may have added LPs.
    reports_.resize(cluster_.book.latest().network.lp_count());
    has_reported_.resize(reports_.size());
  }
}

void Run::check_patience() {
  Patience& patience = coordinator_.patience();
  const bool has_members = !coordinator_.members().empty();
  const bool awaits_hosts = clock_.end() || commands_.awaits_hosts();
  const auto awaited = [&] {
    return clock_.end() ? describe(hosts_yet_to_report()) : commands_.awaited_hosts();
  };
  if (!awaits_hosts && (clock_.paused_at() || !has_members)) {
    patience.note_progress();  // No other host holds the run up.
  } else if (since_interrupt_ > interrupt_patience && has_members) {
    abandon("");
  } else if (patience.has_run_out() && awaits_hosts) {
    abandon(patience.giving_up_on(awaited()));
  } else if (patience.has_run_out()) {
    phase_ = Phase::giving_up;
    clock_.ask_status(true);
  } else if (awaits_hosts) {
    patience.warn_if_long(awaited);  // While the clock runs, it is the authority that warns.
  }
}

void Run::abandon(const std::string& cause) {
  phase_ = Phase::abandoned;
  // After an interruption the user expects a partial result, whatever else happens.
  loss_ = clock_.is_interrupted() ? "" : cause;
  coordinator_.note_failure(loss_);
  clock_.abandon();
}

bool Run::is_over() const {
  // The results LP is on this host and holds the result, so it is waited for without limit.
  return clock_.end() && has_reported_[results_lp] &&
         (report_count_ == reports_.size() || since_abandon_ >= last_report_patience);
}

RunResult Run::result(const Ask& authority) {
  ClockNews end = clock_.end().value();
  end.complete = end.complete && phase_ != Phase::abandoned;
  messages_seen_ = end.messages;
  warn_of_round_trips();
  RunResult result = gather_result(end, std::move(reports_), cluster_, authority);
  result.engines.itl.first.add_buckets(itl_buckets_.buckets());
  result.loss = loss_;
  return result;
}

void Run::warn_of_round_trips() {
  if (has_warned_of_round_trips_ || !options_.on_warning || options_.door != nullptr) {
    return;
  }
  if (const auto warning =
          round_trip_warning(cluster_.book.latest(), actors_.bundles_received(), messages_seen_)) {
    has_warned_of_round_trips_ = true;
    options_.on_warning(*warning);
  }
}

std::string Run::describe(const std::set<HostIndex>& hosts) const {
  return describe_hosts(hosts, cluster_.book.latest());
}

std::set<HostIndex> Run::hosts_yet_to_report() const {
  std::set<HostIndex> hosts;
  for (LpId lp = 0; lp < has_reported_.size(); ++lp) {
    if (!has_reported_[lp]) {
      hosts.insert(cluster_.book.latest().host_index[lp]);
    }
  }
  return hosts;
}

}  // namespace orrery
