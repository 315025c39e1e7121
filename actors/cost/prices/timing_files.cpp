#include "cost/prices/timing_files.hpp"

#include <algorithm>
#include <cctype>
#include <sstream>

#include "base/csv_table.hpp"
#include "spec/price_list.hpp"

namespace orrery {
namespace {

/// Sums and products of a row's counts then stay below `max_price_key`.
constexpr std::int64_t max_kernel_count = std::int64_t{1} << 24;

struct TimingLayout {
  TimingKind kind;
  std::string_view name;
  std::vector<std::string_view> labels;
  std::vector<std::string_view> counts;
  /// `time_us`, or else in milliseconds.
  std::string_view time;
  std::int64_t max_count = max_kernel_count;
};

std::vector<TimingLayout> timing_layouts() {
  using Kind = TimingKind;
  return {
      {Kind::step_log,
       "a step log",
       {},
       {"decode_requests", "prefill_tokens", "prefill_cached_tokens", "decode_context_tokens"},
       "step_ms",
       max_price_key},
      {Kind::profile_dense, "LLMServingSim dense", {"layer"}, {"tokens"}, "time_us"},
      {Kind::profile_per_sequence,
       "LLMServingSim per sequence",
       {"layer"},
       {"sequences"},
       "time_us"},
      {Kind::profile_attention,
       "LLMServingSim attention",
       {},
       {"n_decode", "prefill_chunk", "kv_prefill", "kv_decode"},
       "time_us"},
      {Kind::profile_experts, "LLMServingSim MoE", {}, {"tokens", "activated_experts"}, "time_us"},
      {Kind::kernel_gemm, "aiconfigurator GEMM", {"gemm_dtype"}, {"m", "n", "k"}, "latency"},
      {Kind::kernel_all_reduce,
       "aiconfigurator all-reduce",
       {"backend"},
       {"num_gpus", "message_size"},
       "latency",
       max_price_key},
      {Kind::kernel_experts,
       "aiconfigurator MoE",
       {"moe_dtype", "distribution"},
       {"hidden_size", "inter_size", "topk", "num_experts", "moe_tp_size", "moe_ep_size",
        "num_tokens"},
       "latency"},
      {Kind::kernel_attention,
       "aiconfigurator attention",
       {"kv_cache_dtype"},
       {"num_heads", "num_key_value_heads", "head_dim", "batch_size", "isl", "step"},
       "latency"},
  };
}

CsvFormat csv_format_of(const TimingLayout& layout) {
  CsvFormat format{layout.name};
  for (const auto& names : {layout.labels, layout.counts, {layout.time}}) {
    for (const std::string_view name : names) {
      format.columns.push_back({name});
    }
  }
  return format;
}

/// The index of the layout whose columns the file has. Throws UnknownTimings.
std::size_t find_layout(const std::string& text, const std::string& file,
                        std::span<const TimingLayout> layouts) {
  std::vector<CsvFormat> formats;
  for (const TimingLayout& layout : layouts) {
    formats.push_back(csv_format_of(layout));
  }
  try {
    std::istringstream in(text);
    return CsvTable(in, file, formats).format();
  } catch (const InputError& error) {
    throw UnknownTimings(error.problems());
  }
}

TimingLayout layout_of(const std::string& text, const std::string& file) {
  const std::vector<TimingLayout> layouts = timing_layouts();
  const TimingLayout& layout = layouts[find_layout(text, file, layouts)];
  // Only later releases of these tables have rows for a sliding window, and so the column.
  TimingLayout windowed = layout;
  windowed.counts.emplace_back("window_size");
  Problems absent;
  return layout.kind == TimingKind::kernel_attention &&
                 collect(absent,
                         [&] {
                           find_layout(text, file, {&windowed, 1});
                         })
             ? windowed
             : layout;
}

void check_logged_step(CsvTable& table, const Timing& step) {
  const std::int64_t decodes = step.counts[0];
  const std::int64_t prefill_tokens = step.counts[1];
  if (decodes == 0 && prefill_tokens == 0) {
    table.refuse(0, "with no prefill_tokens is a step with no work", "Remove the row.");
  } else if (decodes == 0 ? step.counts[3] > 0 : step.counts[3] < decodes) {
    table.refuse(3, "does not suit decode_requests",
                 "Give the sum of the decoding requests' contexts, each of at least one token.");
  } else if (prefill_tokens == 0 && step.counts[2] > 0) {
    table.refuse(2, "is in a step with no prefill_tokens", "Write 0.");
  }
}

bool is_plain_name(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '.' || c == '-';
  });
}

/// Nothing if a cell has a fault.
std::optional<Timing> read_timing(CsvTable& table, const TimingLayout& layout) {
  Timing timing{layout.kind};
  std::size_t column = 0;
  for (; column < layout.labels.size(); ++column) {
    // The import skips rows of other data types, so a damaged type name would silently lose a row.
    if (layout.kind >= TimingKind::kernel_gemm && !is_plain_name(table.text(column))) {
      table.refuse(column, "is not a plain name", "Write it as the table does, such as fp8_block.");
    }
    timing.label += column == 0 ? "" : " ";
    for (const char letter : table.text(column)) {
      timing.label += static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    }
  }
  bool is_sound = true;
  for (std::size_t index = 0; index < layout.counts.size(); ++index) {
    const auto count = table.count(column++, layout.max_count);
    timing.counts[index] = count.value_or(0);
    is_sound = is_sound && count;
  }
  const auto seconds = read_seconds(table, column, layout.time == "time_us" ? 6 : 3);
  timing.seconds = seconds.value_or(0);
  return is_sound && seconds ? std::optional(timing) : std::nullopt;
}

}  // namespace

std::vector<Timing> read_timings(const std::string& text, const std::string& file) {
  const TimingLayout layout = layout_of(text, file);
  const CsvFormat format = csv_format_of(layout);
  std::istringstream in(text);
  CsvTable table(in, file, {&format, 1});
  std::vector<Timing> timings;
  while (table.next_row()) {
    if (auto timing = read_timing(table, layout)) {
      if (layout.kind == TimingKind::step_log) {
        check_logged_step(table, *timing);
      }
      timings.push_back(std::move(*timing));
    }
  }
  if (timings.empty()) {
    throw InputError({file}, "there are no rows under the header", "Check that the file is whole.");
  }
  return timings;
}

}  // namespace orrery
