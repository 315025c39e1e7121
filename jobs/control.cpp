#include "jobs/control.hpp"

#include <fmt/core.h>

#include "base/document.hpp"
#include "base/table.hpp"
#include "jobs/wait_notice.hpp"

namespace orrery {
namespace {

Guest cancellable_guest(const Ticket& ticket, std::size_t most_workers, JobContext& job) {
  return {ticket, most_workers, [&job] { job.go_on_or_throw({.stage = "waiting"}); }};
}

/// Sends one command to the run, and returns the answer.
Node tell_run(const std::string& control_file, const Control& command, JobContext& job) {
  const Ticket ticket = load_ticket(control_file);
  const WaitNotice notice([&job] {
    job.tell("still waiting for the run: one of its hosts may be stopped, cut off, or yet to join");
  });
  return cancellable_guest(ticket, 1, job).request(command).body;
}

std::string live_table_text(const Node& table) {
  const auto seconds = [](const Node& time_s) {
    return time_s.is_null() ? "inf" : fmt::format("{:.9f}", as_number(time_s).value());
  };
  const auto or_dash = [](const Node& value) { return value.is_null() ? "-" : value.text(); };
  std::size_t name_width = 7;
  std::vector<TableRow> rows{{"LP", "state", "clock", "next", "bound", "held by", "host", "CPU"}};
  for (const Node& lp : table.at("lps").children()) {
    rows.push_back({lp.at("name").text(), lp.at("state").text(), seconds(lp.at("now_s")),
                    seconds(lp.at("next_s")), seconds(lp.at("bound_s")), or_dash(lp.at("bound_by")),
                    lp.at("host").text(), or_dash(lp.at("cpu"))});
    name_width = std::max(name_width, rows.back()[0].size());
  }
  const TableColumn name{TableColumn::left, name_width};
  const TableColumn time{TableColumn::right, 17, 1};
  std::string text = table.at("paused_at_s").is_null()
                         ? "Running.\n"
                         : fmt::format("Paused at {} s.\n", seconds(table.at("paused_at_s")));
  text += table_text({name, {TableColumn::left, 7}, time, time, time, name, {}, {}}, rows);
  text += "Other actors:";
  for (const Node& service : table.at("services").children()) {
    text += " " + service.text();
  }
  return text + "\n";
}

}  // namespace

Guest connect_as_host(const Ticket& ticket, const ServeOptions& options, JobContext& job) {
  const WaitNotice notice(
      [&job] { job.tell("still waiting for the first host, which may be stopped or cut off"); });
  return cancellable_guest(ticket, most_guest_workers(options), job);
}

std::string joining_news(const LpClass& joined) {
  return joined.name + " joins at " + seconds_text(joined.joins_at.value()) +
         " s, and is hosted here until the run ends";
}

ControlAnswer jobs::inspect(const std::string& control_file,
                            const std::optional<std::string>& actor, JobContext& job) {
  const Node question = actor ? Node::map({{"name", *actor}}) : Node::map();
  const Node state = tell_run(control_file, {Control::Kind::inspect, question}, job);
  return {state, actor ? to_yaml(state) : live_table_text(state)};
}

ControlAnswer jobs::pause(const std::string& control_file, JobContext& job) {
  const Node answer = tell_run(control_file, {Control::Kind::pause, Node::map()}, job);
  return {answer, fmt::format("Paused at {} s.\n", answer.at("time_s").text())};
}

ControlAnswer jobs::resume(const std::string& control_file, JobContext& job) {
  const Node answer = tell_run(control_file, {Control::Kind::resume, Node::map()}, job);
  const Node& time_s = answer.at("time_s");
  return {answer, time_s.is_null() ? "The run was not paused, and will not stop at a --pause-at.\n"
                                   : fmt::format("Resumed from {} s.\n", time_s.text())};
}

ControlAnswer jobs::detach(const std::string& control_file, const std::string& pool,
                           JobContext& job) {
  const Node answer =
      tell_run(control_file, {Control::Kind::detach, Node::map({{"pool", pool}})}, job);
  return {answer, fmt::format("{} starts to drain at {} s.\n", pool, answer.at("time_s").text())};
}

}  // namespace orrery
