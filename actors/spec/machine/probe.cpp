#include "spec/machine/probe.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/line_reader.hpp"
#include "spec/engine/engine_settings.hpp"
#include "spec/machine/merge.hpp"

namespace orrery {
namespace {

constexpr std::string_view figure_letters = "-0123456789.";

/// The figure that follows `lead`, or "".
std::string figure_after(std::string_view line, std::string_view lead) {
  const std::size_t start = line.find(lead);
  line = start == std::string_view::npos ? "" : line.substr(start + lead.size());
  return std::string(line.substr(0, line.find_first_not_of(figure_letters)));
}

/// The figure that precedes `tail`, or "".
std::string figure_before(std::string_view line, std::string_view tail) {
  const std::size_t end = line.find(tail);
  line = end == std::string_view::npos ? "" : line.substr(0, end);
  return std::string(line.substr(line.find_last_not_of(figure_letters) + 1));
}

std::optional<std::int64_t> logged_bytes(const std::string& gib, const Location& where) {
  if (gib.empty()) {
    return std::nullopt;
  }
  const double value = as_number(gib).value_or(-1);
  if (value < 0 || value > 0x1p20) {
    throw InputError(where, in_quotes(gib) + " GiB is not an amount of GPU memory",
                     "Start the engine again on GPUs that nothing else is using.");
  }
  return std::llround(value * 0x1p30);
}

void read_logged_width(std::string_view line, const Location& where, StartupFacts& facts) {
  for (const char* other : {"pipeline_parallel_size=", "data_parallel_size="}) {
    if (as_integer(figure_after(line, other)) > 1) {
      throw InputError(where,
                       fmt::format("the engine ran with {}{}, which changes its reserve", other,
                                   figure_after(line, other)),
                       "Give the log of a start-up with tensor parallelism alone.");
    }
  }
  const std::string text = figure_after(line, "tensor_parallel_size=");
  if (text.empty()) {
    return;
  }
  const std::int64_t width = as_integer(text).value_or(0);
  if (width < 1 || width > max_tensor_parallel_size || facts.width.value_or(width) != width) {
    throw InputError(where, fmt::format("tensor_parallel_size cannot be {} here", in_quotes(text)),
                     "Give each start-up as a --log of its own, with one width from 1 to 1024.");
  }
  facts.width = width;
}

void read_logged_memory(std::string_view line, const Location& where, StartupFacts& facts) {
  for (const std::string& gib :
       {figure_before(line, " GiB) on startup"), figure_after(line, "total_gpu_memory (")}) {
    if (const auto bytes = logged_bytes(gib, where)) {
      facts.capacity_bytes = std::min(*bytes, facts.capacity_bytes.value_or(*bytes));
    }
  }
  for (const std::string& gib : {figure_before(line, " GiB for non-torch memory"),
                                 figure_after(line, "non-torch forward increase memory: "),
                                 figure_after(line, "non_torch_memory takes ")}) {
    if (const auto bytes = logged_bytes(gib, where)) {
      facts.reserve_bytes = std::max(*bytes, facts.reserve_bytes.value_or(0));
    }
  }
}

void add_probed(Fragment& fragment, std::string_view field, const std::string& entry, Node value) {
  fragment.values[std::string(field) + (entry.empty() ? "" : "." + entry)] = {
      find_machine_field(field), entry, std::move(value.locate({fragment.file}))};
}

Fragment logged_fragment(const StartupFacts& log) {
  Fragment fragment{.file = log.file};
  if (log.capacity_bytes) {
    add_probed(fragment, "device.memory.capacity_bytes", "", log.capacity_bytes);
  }
  if (log.reserve_bytes && log.width) {
    add_probed(fragment, reserve_path, std::to_string(*log.width), log.reserve_bytes);
  }
  if (!log.nccl_version.empty()) {
    add_probed(fragment, pins_path, "nccl", log.nccl_version);
  }
  return fragment;
}

}  // namespace

StartupFacts read_startup_log(std::istream& in, const std::string& file) {
  StartupFacts facts{file};
  LineReader lines(in, file);
  while (const auto line = lines.next()) {
    read_logged_width(*line, lines.where(), facts);
    read_logged_memory(*line, lines.where(), facts);
    if (std::string version = figure_after(*line, "is using nccl=="); !version.empty()) {
      facts.nccl_version = std::move(version);
    }
  }
  if (!facts.capacity_bytes && !facts.reserve_bytes) {
    throw InputError({file}, "the log has no line on total or non-torch GPU memory",
                     "Start vLLM with VLLM_LOGGING_LEVEL=DEBUG, and save all that it prints.");
  }
  if (facts.reserve_bytes && !facts.width) {
    throw InputError({file}, "the log does not say at which width its memory was measured",
                     "Keep the line that has 'tensor_parallel_size='.");
  }
  return facts;
}

Node probe_document(const Probed& probed) {
  std::vector<Fragment> parts(1);
  std::vector<std::string> sources;
  if (probed.cores) {
    add_probed(parts.front(), "host.cores", "", probed.cores);
    sources.emplace_back("this host, through hwloc");
  }
  for (const StartupFacts& log : probed.logs) {
    parts.push_back(logged_fragment(log));
    sources.push_back("the start-up log " + log.file);
  }
  SpecRefusals refusals;
  Fragment fragment{.name = probed.name,
                    .authors = {"orrery spec probe"},
                    .date = probed.date,
                    .method = "probed",
                    .notes = fmt::format("Read from {}.", fmt::join(sources, "; ")),
                    .values = merge_fragments(parts, refusals).values};
  for (SpecRefusal& refusal : refusals) {
    refusal.problem.remedy = "Give logs of one machine and one stack, one for each width.";
  }
  for (auto& [path, value] : fragment.values) {
    value.overrides = probed.overrides && !is_within(path, pins_path);
  }
  Node document = to_document(fragment);
  read_fragment(document, "", refusals);
  throw_if_any(as_problems(refusals));
  return document;
}

}  // namespace orrery
