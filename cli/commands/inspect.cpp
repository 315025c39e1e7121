#include <fmt/core.h>

#include "base/document.hpp"
#include "base/json.hpp"
#include "base/table.hpp"
#include "cli/console.hpp"
#include "cli/guest_arguments.hpp"

namespace orrery {
namespace {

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
