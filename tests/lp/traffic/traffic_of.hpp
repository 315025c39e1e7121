#pragma once

#include "base/document.hpp"
#include "lp/traffic/traffic_settings.hpp"
#include "tests/support/files.hpp"

namespace orrery::test {

/// A `traffic:` section whose paths start at `folder`. Throws InputError.
inline TrafficSettings traffic_of(const std::string& yaml, const std::string& folder = "") {
  Problems problems;
  Problems warnings;
  TrafficSettings settings =
      read_traffic(parse_document(yaml, "t.yaml"), folder, problems, warnings);
  throw_if_any(problems);
  return settings;
}

}  // namespace orrery::test
