#include <fmt/core.h>

#include "base/document.hpp"
#include "base/json.hpp"
#include "cli/console.hpp"
#include "cli/guest_arguments.hpp"

namespace orrery {
namespace {

std::string live_table_text(const Node& table) {
  const std::vector<Node>& lps = table.at("lps").children();
  const auto width_of = [&](std::string_view key, std::size_t least) {
    for (const Node& lp : lps) {
      least = std::max(least, lp.at(key).text().size());
    }
    return least;
  };
  const auto seconds = [](const Node& time_s) {
    return time_s.is_null() ? "inf" : fmt::format("{:.9f}", as_number(time_s).value());
  };
  const auto or_dash = [](const Node& value) { return value.is_null() ? "-" : value.text(); };
  const std::size_t name_width = width_of("name", 7);
  const std::size_t host_width = width_of("host", 4);
  constexpr const char* line =
      "{2:<{0}}  {3:<7} {4:>17} {5:>17} {6:>17}  {7:<{0}}  {8:<{1}}  {9}\n";
  std::string text = table.at("paused_at_s").is_null()
                         ? "Running.\n"
                         : fmt::format("Paused at {} s.\n", seconds(table.at("paused_at_s")));
  text += fmt::format(line, name_width, host_width, "LP", "state", "clock", "next", "bound",
                      "held by", "host", "CPU");
  for (const Node& lp : lps) {
    text +=
        fmt::format(line, name_width, host_width, lp.at("name").text(), lp.at("state").text(),
                    seconds(lp.at("now_s")), seconds(lp.at("next_s")), seconds(lp.at("bound_s")),
                    or_dash(lp.at("bound_by")), lp.at("host").text(), or_dash(lp.at("cpu")));
  }
  text += "Other actors:";
  for (const Node& service : table.at("services").children()) {
    text += " " + service.text();
  }
  return text + "\n";
}

ExitStatus inspect(const Arguments& arguments) {
  const std::optional<std::string> actor = arguments.value("LP");
  const Node state = tell_run(arguments, Control::Kind::inspect,
                              actor ? Node::map({{"name", *actor}}) : Node::map());
  if (arguments.has("--json")) {
    print(to_json(state));
  } else {
    print(actor ? to_yaml(state) : live_table_text(state));
  }
  return ExitStatus::done;
}

}  // namespace

Command inspect_command() {
  return {"inspect",
          "Show the LP table of a running simulation, or one actor's state",
          "orrery inspect run.control main-0",
          {control_file_option(),
           {.name = "LP", .help = "an LP, 'registry' or 'resolver:POOL'"},
           {"--json", Option::Kind::flag, "", "print JSON"}},
          inspect};
}

}  // namespace orrery
