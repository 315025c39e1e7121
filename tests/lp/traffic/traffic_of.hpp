#pragma once

#include "base/document.hpp"
#include "lp/traffic/traffic.hpp"
#include "tests/support/files.hpp"

namespace orrery::test {

/// A `traffic:` section whose paths start at `folder`. Throws InputError.
inline Traffic whole_traffic_of(const std::string& yaml, const std::string& folder = "") {
  Problems problems;
  Problems warnings;
  Traffic traffic = read_traffic(parse_document(yaml, "t.yaml"),
                                 {[&](const Node&) { return folder; }}, problems, warnings);
  throw_if_any(problems);
  return traffic;
}

/// Likewise one that has no classes.
inline TrafficSettings traffic_of(const std::string& yaml, const std::string& folder = "") {
  return whole_traffic_of(yaml, folder).sources.at(0).settings;
}

}  // namespace orrery::test
