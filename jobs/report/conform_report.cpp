#include "jobs/report/conform_report.hpp"

#include <fmt/core.h>

#include "base/node_of.hpp"
#include "base/table.hpp"

namespace orrery {
namespace {

double step_ms(sdk::Time time) {
  return std::chrono::duration<double, std::milli>(time).count();
}

TableRow step_row(std::int64_t number, const std::string& whose,
                  const std::optional<sdk::Step>& step) {
  if (!step) {
    return {std::to_string(number), whose, "none", "", "", ""};
  }
  return {std::to_string(number),
          whose,
          fmt::format("{:.6f}", step_ms(step->start)),
          fmt::format("{:.6f}", step_ms(step->end - step->start)),
          std::to_string(step->prefill_tokens),
          std::to_string(step->decode_requests)};
}

Node step_node(const std::optional<sdk::Step>& step) {
  return step ? Node::map({{"start_ms", step_ms(step->start)},
                           {"end_ms", step_ms(step->end)},
                           {"prefill_tokens", step->prefill_tokens},
                           {"decode_requests", step->decode_requests}})
              : Node();
}

}  // namespace

std::string conform_text(const sdk::ConformResult& result) {
  if (result.identical()) {
    return fmt::format("The real scheduler and its model agree on all {} steps and {} requests.\n",
                       result.steps, result.requests);
  }
  std::string text = fmt::format("The schedulers agree on all {} steps.\n", result.steps);
  if (const auto& parting = result.parting) {
    const TableColumn right{TableColumn::right};
    std::vector<TableRow> rows{
        {"step", "scheduler", "start (ms)", "length (ms)", "prefill tokens", "decode requests"}};
    std::int64_t number = parting->step - std::ssize(parting->shared);
    for (const sdk::Step& step : parting->shared) {
      rows.push_back(step_row(number++, "both", step));
    }
    rows.push_back(step_row(number, "modelled", parting->modelled));
    rows.push_back(step_row(number, "real", parting->real));
    text = fmt::format("The schedulers part at step {} of {}.\n\n{}\n", parting->step,
                       parting->replica, table_text({right, {}, right, right, right, right}, rows));
  }
  if (result.differing_requests.empty()) {
    return text + fmt::format("All {} requests end alike.\n", result.requests);
  }
  return text + fmt::format("{} of {} requests differ. The first is request {}.\n",
                            result.differing_requests.size(), result.requests,
                            result.differing_requests.front());
}

Node to_node(const sdk::ConformResult& result) {
  Node parting;
  if (result.parting) {
    parting = Node::map({{"replica", result.parting->replica},
                         {"step", result.parting->step},
                         {"modelled", step_node(result.parting->modelled)},
                         {"real", step_node(result.parting->real)}});
  }
  return Node::map({{"identical", result.identical()},
                    {"steps", result.steps},
                    {"requests", result.requests},
                    {"parting", parting},
                    {"differing_requests", list_of(result.differing_requests)}});
}

}  // namespace orrery
