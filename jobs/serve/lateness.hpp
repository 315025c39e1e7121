#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <string>

namespace orrery {

/// How much later tokens were written than the simulation had them reach their clients.
class Lateness {
 public:
  using Seconds = std::chrono::duration<double>;

  void count(Seconds late, std::int64_t tokens);
  /// Ends a period, at whose end the simulation was `overdue`. Returns the worst of it.
  Seconds close_period(Seconds overdue);

  /// In Prometheus's text format.
  std::string metrics() const;

 private:
  static constexpr std::array bounds_s{0.001, 0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0, 5.0};

  /// The last is for the rest.
  std::array<std::int64_t, bounds_s.size() + 1> counts_{};
  Seconds sum_{};
  Seconds worst_{};
  Seconds last_periods_worst_{};
};

}  // namespace orrery
