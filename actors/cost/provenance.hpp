#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace orrery {

/// How a number was obtained.
enum class Species : std::uint8_t { analytical, measured, fitted, interpolated, extrapolated };

constexpr std::array<std::string_view, 5> species_names{"analytical", "measured", "fitted",
                                                        "interpolated", "extrapolated"};

/// Whether the text has nothing but white space.
bool is_blank(std::string_view text);

/// A source's reason for declining to price a step.
class Refusal {
 public:
  /// Throws std::invalid_argument if either is blank.
  Refusal(std::string source, std::string reason);

  const std::string& source() const { return source_; }
  const std::string& reason() const { return reason_; }

  bool operator==(const Refusal&) const = default;

 private:
  std::string source_;
  std::string reason_;
};

using Refusals = std::vector<Refusal>;

/// Where a number came from. It has no default, so nothing can be priced without one.
class Provenance {
 public:
  /// A backend leaves out the source and the refusals, which the ladder fills in.
  Provenance(Species species, std::string detail, std::string source = {}, Refusals refusals = {});

  Species species() const { return species_; }
  const std::string& detail() const { return detail_; }
  /// The source that answered, such as `outer/inner`.
  const std::string& source() const { return source_; }
  /// Every refusal met on the way, earliest first.
  const Refusals& refusals() const { return refusals_; }
  bool refused() const { return !refusals_.empty(); }

  bool operator==(const Provenance&) const = default;

 private:
  Species species_;
  std::string detail_;
  std::string source_;
  Refusals refusals_;
};

/// "source: reason".
std::string describe(const Refusal& refusal);

/// "source: reason; source: reason".
std::string describe(std::span<const Refusal> refusals);

/// "refused(source: reason) -> species (detail) via source", without the parts that are empty.
std::string describe(const Provenance& provenance);

}  // namespace orrery
