#include "cluster/run/commands.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cluster/run/inspection.hpp"
#include "lp/runtime/lp_actor.hpp"

namespace orrery {
namespace {

constexpr std::chrono::seconds inspection_patience(3);

std::string text_under(const Node& body, std::string_view key) {
  return body.find(key) != nullptr ? body.at(key).text() : "";
}

Node reply_with_time(const std::optional<Time>& time) {
  return Node::map({{"time_s", time ? Node(seconds_text(*time)) : Node()}});
}

}  // namespace

void RunCommands::on_message(Address guest, const Control& message) {
  if (message.kind == Control::Kind::ready || message.kind == Control::Kind::refused) {
    if (current_ && current_->awaited.erase(guest) > 0 && current_->step == Step::guest_ready) {
      current_->guests_answer = message;
    }
  } else if (message.kind == Control::Kind::inspect && message.body.children().empty()) {
    table_readers_.push_back(guest);
    has_new_reader_ = true;
  } else {
    queue_.emplace_back(guest, message);
  }
}

void RunCommands::on_table(const std::vector<LpStatus>& table) {
  for (const Address reader : std::exchange(table_readers_, {})) {
    coordinator_.send(reader,
                      {Control::Kind::done, describe_lps(cluster_, table, clock_.paused_at())});
  }
  if (current_ && current_->step == Step::table) {
    current_->table = table;
  }
}

void RunCommands::on_inspection(LpId lp, Inspection inspection) {
  if (current_ && current_->step == Step::inspections) {
    current_->inspections[lp] = std::move(inspection);
  }
}

void RunCommands::on_lost(Address guest) {
  std::erase_if(queue_, [&](const auto& queued) { return queued.first == guest; });
  if (current_) {
    current_->awaited.erase(guest);
  }
}

void RunCommands::on_tick(WallTime elapsed) {
  if (current_ && current_->step == Step::inspections) {
    current_->waited += elapsed;
  }
}

std::string RunCommands::awaited_hosts() const {
  std::set<HostIndex> hosts;
  for (const auto& [guest, host] : current_->awaited) {
    hosts.insert(host);
  }
  return describe_hosts(hosts, current_->proposed ? *current_->proposed : cluster_.book.latest());
}

void RunCommands::advance() {
  if (std::exchange(has_new_reader_, false)) {
    clock_.ask_status(true);
  }
  // Commands that are still queued at the end are answered by the goodbye.
  for (bool has_moved = true; has_moved && (current_ || (!queue_.empty() && !clock_.end()));) {
    if (!current_) {
      current_ = Command{queue_.front().first, std::move(queue_.front().second)};
      queue_.pop_front();
    }
    if (!collect(current_->problems, [&] { has_moved = take_step(*current_); })) {
      finish(*current_);
    }
    if (has_moved) {
      coordinator_.patience().note_progress();
    }
  }
}

bool RunCommands::take_step(Command& command) {
  const auto when = [&](bool is_ready, void (RunCommands::*next)(Command&)) {
    if (is_ready) {
      (this->*next)(command);
    }
    return is_ready;
  };
  const bool is_still = clock_.paused_at() || clock_.end();
  switch (command.step) {
    case Step::its_turn:
      return when(true, &RunCommands::begin);
    case Step::table:
      return when(!command.table.empty(), &RunCommands::ask_lps);
    case Step::inspections:
      return finish_inspecting(command);
    case Step::pause:
      return when(is_still, &RunCommands::on_paused);
    case Step::members_awake:
      return when(command.awaited.empty() || clock_.end(), &RunCommands::assign_guest);
    case Step::guest_ready:
      return when(command.awaited.empty() || clock_.end(), &RunCommands::admit_guest);
    case Step::members_updated:
      return when(command.awaited.empty(), &RunCommands::announce_change);
    case Step::pause_again:
      return when(is_still, &RunCommands::finish);
  }
  return false;
}

void RunCommands::begin(Command& command) {
  const Control::Kind kind = command.message.kind;
  if (kind == Control::Kind::inspect) {
    command.step = Step::table;
    return clock_.ask_status(true);
  }
  if (kind == Control::Kind::resume) {
    command.reply = reply_with_time(clock_.paused_at());
    // Told to go on before it has reached its --pause-at, the run does not stop there.
    if (!clock_.paused_at()) {
      clock_.cancel_planned_pause();
    }
    clock_.resume();
    return finish(command);
  }
  if (kind == Control::Kind::attach && !coordinator_.members().contains(command.guest)) {
    command.addition = check_addition(cluster_, command.message.body,
                                      [&](const Problem& warning) { tell(describe(warning)); });
  } else if (kind == Control::Kind::detach) {
    check_detachable(cluster_, text_under(command.message.body, "pool"));
  } else if (kind != Control::Kind::pause) {
    throw InputError({}, "the run does not know this command", "");
  }
  command.was_paused = clock_.paused_at().has_value();
  command.planned_pause = clock_.planned_pause();
  command.step = Step::pause;
  clock_.pause();
}

void RunCommands::ask_lps(Command& command) {
  command.inspected = lps_to_inspect(cluster_, text_under(command.message.body, "name"));
  command.step = Step::inspections;
  const Membership& membership = cluster_.book.latest();
  for (const LpId lp : command.inspected) {
    if (membership.host_index[lp] == 0 ||
        coordinator_.members().contains(membership.host_of(lp).address)) {
      coordinator_.send_frame(address_of(lp), encode_inspect(clock_.paused_at().value_or(Time())));
    } else {
      // Its host has gone, which it may once its LPs have ended and reported.
      const auto* report = std::get_if<EngineReport>(&reports_[lp]);
      command.inspections[lp] = {.cost = report != nullptr ? report->cost : CostTally()};
    }
  }
}

bool RunCommands::finish_inspecting(Command& command) {
  const bool is_late = clock_.end() || command.waited > inspection_patience;
  if (command.inspections.size() < command.inspected.size() && !is_late) {
    return false;
  }
  std::vector<Inspection> inspections;
  for (const LpId lp : command.inspected) {
    if (command.inspections.contains(lp)) {
      inspections.push_back(command.inspections.at(lp));
    } else if (is_late) {
      const Membership& membership = cluster_.book.latest();
      throw InputError({},
                       fmt::format("{} on host {} does not answer", membership.network.name(lp),
                                   membership.host_of(lp).name),
                       "The run may have finished, or that host may be stopped or cut off.");
    } else {
      return false;  // One of the answers was to an earlier command.
    }
  }
  command.reply = describe_actor(cluster_, text_under(command.message.body, "name"), command.table,
                                 inspections);
  finish(command);
  return true;
}

void RunCommands::on_paused(Command& command) {
  refuse_if_over();
  command.reply = reply_with_time(clock_.paused_at());
  if (command.message.kind == Control::Kind::pause) {
    return finish(command);
  }
  command.changes_at = clock_.paused_at();
  if (command.addition) {
    return publish(command, Step::members_awake);
  }
  detach_pool(cluster_, text_under(command.message.body, "pool"), *command.changes_at);
  publish(command, Step::members_updated);
}

void RunCommands::assign_guest(Command& command) {
  refuse_if_over();
  Addition& addition = *command.addition;
  const HostIndex host = place_addition(addition, command.guest, *command.changes_at);
  command.proposed = addition.roster.membership();
  command.step = Step::guest_ready;
  if (coordinator_.guests().contains(command.guest)) {
    command.awaited[command.guest] = host;
    coordinator_.send(command.guest, assign_message(cluster_, options_.lps, host, *command.proposed,
                                                    addition.deployment, addition.roster));
  }
}

void RunCommands::admit_guest(Command& command) {
  refuse_if_over();
  const auto host = static_cast<HostIndex>(command.proposed->hosts.size() - 1);
  const std::optional<Control>& answer = command.guests_answer;
  if (!answer || answer->kind != Control::Kind::ready) {
    throw InputError(problems_of_host(command.proposed->hosts[host].name,
                                      answer ? answer->problems : Problems{{{}, "it has gone"}}));
  }
  note_placements(cluster_, host, *command.proposed, answer->body);
  cluster_.roster = command.addition->roster;
  cluster_.deployment = command.addition->deployment;
  coordinator_.add_member(command.guest, host);
  publish(command, Step::members_updated);
}

void RunCommands::announce_change(Command& command) {
  const std::string time = seconds_text(*command.changes_at);
  if (command.addition) {
    coordinator_.send(command.guest, {Control::Kind::start});
    tell(fmt::format("attached {} at {} s", fmt::join(command.addition->names, ", "), time));
  } else {
    tell(fmt::format("detached {} at {} s", text_under(command.message.body, "pool"), time));
  }
  finish(command);
}

void RunCommands::publish(Command& command, Step next) {
  cluster_.book.publish(cluster_.roster.membership());
  command.step = next;
  command.awaited = coordinator_.members();
  for (const auto& [member, host] : command.awaited) {
    coordinator_.send(member,
                      {.kind = Control::Kind::update, .membership = cluster_.book.latest()});
  }
}

void RunCommands::finish(Command& command) {
  command.awaited.clear();
  if (const std::optional<Time> changed_at = std::exchange(command.changes_at, std::nullopt)) {
    if (command.was_paused || changed_at == command.planned_pause) {
      // The authority takes up the new membership, and says when the run is still again.
      command.step = Step::pause_again;
      return clock_.pause();
    }
    clock_.resume();
  }
  if (!command.problems.empty()) {
    coordinator_.send(command.guest, {.problems = command.problems});
  } else if (!command.addition) {  // An attached guest's answer was `start`.
    coordinator_.send(command.guest, {Control::Kind::done, command.reply});
  }
  current_.reset();
}

void RunCommands::refuse_if_over() const {
  if (clock_.end() || clock_.is_interrupted()) {
    throw InputError({}, "the run has finished", "Use --pause-at to hold a run that is short.");
  }
}

void RunCommands::tell(const std::string& news) const {
  if (options_.on_news) {
    options_.on_news(news);
  }
}

}  // namespace orrery
