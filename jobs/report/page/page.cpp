#include "jobs/report/page/page.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "base/json.hpp"
#include "build_info.hpp"
#include "jobs/report/page/texts.hpp"
#include "lp/traffic/traffic.hpp"

namespace orrery {
namespace {

std::string without_folders(const std::string& path) {
  return std::filesystem::path(path).filename();
}

}  // namespace

std::string page_of(const char* script, Node report) {
  // Only a string can hold a '<', and without one no name can end the element that it is in.
  std::string json;
  for (const char c : to_json(report.set("version", build_info::version))) {
    if (c == '<') {
      json += "\\u003c";
    } else {
      json += c;
    }
  }
  return fmt::format(fmt::runtime(page_text::html), fmt::arg("style", page_text::style),
                     fmt::arg("report", json), fmt::arg("chart_js", page_text::chart_js),
                     fmt::arg("common", page_text::common_script), fmt::arg("script", script));
}

Node question_of(const Node& model, Node traffic) {
  traffic = with_traces_changed(
      traffic, [](const Node& section) { return without_folders(section.at("trace").text()); });
  // A value from a flag has no line.
  const Location where = model.where();
  return Node::map({{"file", where.line > 0 ? Node(without_folders(where.file)) : Node()},
                    {"traffic", traffic.erase("trace_digest")}});
}

Node plotted(double value) {
  return Node::plain(fmt::format("{:.5g}", value));
}

}  // namespace orrery
