#include "jobs/flag_values.hpp"

#include <fmt/core.h>

#include "cluster/topology/hosts.hpp"
#include "host/cores.hpp"

namespace orrery {
namespace {

std::size_t whole_number_in(const std::string& text, const std::string& flag, std::int64_t least,
                            std::int64_t most) {
  const std::int64_t count = as_integer(text).value_or(-1);
  if (count < least || count > most) {
    throw InputError({flag}, "cannot be " + in_quotes(text),
                     fmt::format("Write a whole number from {} to {}.", least, most));
  }
  return count;
}

}  // namespace

std::size_t threads_in(const std::string& text) {
  return whole_number_in(text, "--threads", 1, max_threads);
}

std::size_t nodes_in(const std::string& text) {
  return whole_number_in(text, "--nodes", 0, max_hosts - 1);
}

std::int64_t seeds_in(const std::string& text) {
  return whole_number_in(text, "--seeds", 1, 1000);
}

std::int64_t gpus_in(const std::string& text) {
  return static_cast<std::int64_t>(whole_number_in(text, "--max-gpus", 1, 1'000'000));
}

Time time_in(const std::string& text, const std::string& flag) {
  const double ns = as_duration_ns(text).value_or(-1);
  if (ns < 0 || ns > static_cast<double>(max_simulated_time.ns())) {
    throw InputError({flag}, "cannot be " + in_quotes(text),
                     "Write a duration of up to 10 years with a unit, such as 30s.");
  }
  return Time::from_ns(static_cast<std::int64_t>(ns));
}

double amount_in(const std::string& text, const std::string& flag) {
  const double amount = as_number(Node::plain(text)).value_or(0);
  if (amount < 1e-6 || amount > 1e9) {
    throw InputError({flag}, "cannot be " + in_quotes(text),
                     "Write a number from 0.000001 to a billion, with no unit.");
  }
  return amount;
}

}  // namespace orrery
