#include "lp/traffic/trace/labels.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <fmt/core.h>

#include <algorithm>

#include "base/decimal.hpp"
#include "base/node.hpp"

namespace orrery {
namespace {

std::optional<std::string> read_priority(std::string_view cell, Labels& labels) {
  const auto number = parse_decimal(cell);
  const auto value = number && number->is_whole() ? number->scaled(0) : std::nullopt;
  if (!value || std::abs(*value) > max_priority) {
    return fmt::format("Write a whole number from -{0} to {0}: lower goes first", max_priority);
  }
  labels.priority = static_cast<std::int32_t>(*value);
  return std::nullopt;
}

std::optional<std::string> refuse_new_name(label::Index index, const std::string& name,
                                           const std::vector<TraceName>& known) {
  const std::int64_t most =
      index == label::adapter || index == label::replica ? max_adapters : max_traffic_names;
  if (std::ssize(known) == most) {
    return fmt::format("Keep to {} different names", most);
  }
  // The conversion leaves out what is not UTF-8.
  if (!is_printable_name(name) || boost::locale::conv::utf_to_utf<char>(name) != name) {
    return "Use 1 to 200 printable characters, and save the file as UTF-8";
  }
  // A row of such a class would quietly miss the other's timeout and SLO.
  for (std::size_t i = 0; index == label::traffic_class && i < known.size(); ++i) {
    if (boost::iequals(known[i].text, name)) {
      return fmt::format("Write it as line {} does, {}, or make the two differ by more than case",
                         known[i].line, in_quotes(known[i].text));
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::string_view> LabelReader::columns_of(label::Index index) const {
  if (const std::string& named = hints_.label_columns[index]; !named.empty()) {
    return named == no_column ? std::vector<std::string_view>()
                              : std::vector<std::string_view>{named};
  }
  if (traits_->format == TraceFormat::recorded && index != label::conversation &&
      index != label::traffic_class) {
    return {index == label::timeout ? "timeout_ns" : label::names[index]};
  }
  if (index == label::timeout) {
    return {"timeout_s", "timeout_ms"};
  }
  // BurstGPT's models are those of the service that it was recorded at.
  if (index == label::conversation || index == label::replica ||
      (index == label::adapter && !hints_.finds_adapters) ||
      (index == label::traffic_class && !hints_.finds_classes) ||
      (index == label::model &&
       (!hints_.finds_models || traits_->format == TraceFormat::burstgpt))) {
    return {};
  }
  return {label::names[index]};
}

std::optional<label::Index> LabelReader::label_in(std::string_view key) const {
  const auto* named = std::ranges::find(hints_.label_columns, key);
  if (named != hints_.label_columns.end() && !key.empty() && key != no_column) {
    return static_cast<label::Index>(named - hints_.label_columns.begin());
  }
  for (const label::Index index : label::all) {
    if (key.starts_with(label::names[index]) && std::ranges::count(columns_of(index), key) > 0) {
      return index;
    }
  }
  return std::nullopt;
}

std::optional<std::string> LabelReader::read(label::Index index, std::string_view column,
                                             std::string_view cell, int line, Demand& demand) {
  traits_->has_label[index] = true;
  const auto remedy = index == label::priority  ? read_priority(cell, demand.labels)
                      : index == label::timeout ? read_timeout(column, cell, demand.labels)
                                                : read_name(index, cell, line, demand);
  return remedy ? std::optional(fmt::format("{}. Or pass over it, with {}: {} in traffic.columns.",
                                            *remedy, label::names[index], no_column))
                : std::nullopt;
}

std::optional<std::string> LabelReader::read_timeout(std::string_view column, std::string_view cell,
                                                     Labels& labels) const {
  std::optional<std::int64_t> ns;
  if (const auto number = parse_decimal(cell)) {
    const auto unit = unit_in_name(column) ? unit_in_name(column) : hints_.time_unit;
    if (!unit) {
      return "Write its unit, as in 30s, or end the column's name in one, as in timeout_s";
    }
    ns = number->scaled(static_cast<int>(*unit));
  } else if (const auto written = as_duration_ns(cell); written && *written < 0x1p62) {
    ns = static_cast<std::int64_t>(*written);
  }
  if (!ns || *ns <= 0 || *ns > max_simulated_time.ns()) {
    return "Write a time above 0 and under 10 years, or nothing for no timeout";
  }
  labels.timeout = Time::from_ns(*ns);
  return std::nullopt;
}

std::optional<std::string> LabelReader::read_name(label::Index index, std::string_view cell,
                                                  int line, Demand& demand) {
  auto& numbers = numbers_[index];
  // An endpoint's adapters keep their numbers, in whatever order they appear.
  if (index == label::adapter && traits_->format == TraceFormat::recorded) {
    const std::int64_t last =
        std::min(as_integer(Node::plain(std::string(cell))).value_or(0), max_adapters);
    for (std::int64_t next = std::ssize(numbers) + 1; next < last; ++next) {
      if (numbers.try_emplace(std::to_string(next), std::ssize(numbers) + 1).second) {
        traits_->names[index].push_back({std::to_string(next), line});
      }
    }
  }
  const auto [entry, is_new] = numbers.try_emplace(std::string(cell), std::ssize(numbers) + 1);
  const std::int64_t number = entry->second;
  if (index == label::conversation) {
    demand.chat_id = demand.parent_chat_id = number;
    return std::nullopt;
  }
  if (auto remedy =
          is_new ? refuse_new_name(index, entry->first, traits_->names[index]) : std::nullopt) {
    numbers.erase(entry);
    return remedy;
  }
  if (is_new) {
    traits_->names[index].push_back({entry->first, line});
  }
  if (index == label::adapter || index == label::replica) {
    (index == label::adapter ? demand.labels.adapter : demand.labels.replica) =
        static_cast<std::uint16_t>(number);
  } else {
    (index == label::model ? demand.labels.model : demand.labels.traffic_class) =
        static_cast<std::uint8_t>(number);
  }
  return std::nullopt;
}

}  // namespace orrery
