#include "jobs/files/perfetto_file.hpp"

#include <fmt/core.h>

#include "base/json.hpp"
#include "cluster/summary.hpp"

namespace orrery {
namespace {

std::string microseconds_text(Time time) {
  return fmt::format("{}.{:03}", time.ns() / 1000, time.ns() % 1000);
}

/// Process 0 is the system's idle task to Perfetto.
LpId process_of(LpId lp) {
  return lp + 1;
}

std::string_view step_name(const Slice& step) {
  if (step.kind == Slice::Kind::stage) {
    return "stage";
  }
  if (step.tokens == 0) {
    return "decode";
  }
  return step.requests == 0 ? "prefill" : "mixed";
}

}  // namespace

PerfettoFile::PerfettoFile(const std::string& path, const MembershipBook& book)
    : book_(book), file_(path) {
  file_.write(R"({"displayTimeUnit":"ms","traceEvents":[)");
}

void PerfettoFile::introduce(LpId lp) {
  const bool is_first = is_introduced_.empty();
  is_introduced_.resize(std::max<std::size_t>(is_introduced_.size(), lp + 1));
  if (!is_introduced_[lp]) {
    is_introduced_[lp] = true;
    std::string name = to_json(Node(book_.latest().network.name(lp)));
    name.pop_back();
    file_.write(fmt::format(R"({0}
{{"ph":"M","pid":{1},"name":"process_name","args":{{"name":{2}}}}},
{{"ph":"M","pid":{1},"tid":{1},"name":"thread_name","args":{{"name":"steps"}}}})",
                            is_first ? "" : ",", process_of(lp), name));
  }
}

void PerfettoFile::add_span(LpId lp, std::string_view name, std::uint64_t request_id, Time start,
                            Time end, const std::string& arguments) {
  file_.write(fmt::format(R"(,
{{"ph":"b","pid":{0},"tid":{0},"cat":"{1}","name":"{1}","id":{2},"ts":{3},"args":{{"request":{2},{5}}}}},
{{"ph":"e","pid":{0},"tid":{0},"cat":"{1}","name":"{1}","id":{2},"ts":{4}}})",
                          process_of(lp), name, request_id, microseconds_text(start),
                          microseconds_text(end), arguments));
}

void PerfettoFile::add(const RequestRecord& record) {
  introduce(record.replica);
  const RequestProgress& ending = record.ending;
  const Request& request = ending.request;
  add_span(record.replica, "request", request.id, request.sent_at, record.ended_at,
           fmt::format(R"("input_tokens":{},"output_tokens":{},"cached_tokens":{},"ttft_us":{},)"
                       R"("outcome":"{}")",
                       request.input_tokens, request.output_tokens, ending.cached_tokens,
                       record.ttft ? microseconds_text(*record.ttft) : "null",
                       outcome_name(ending.outcome)));
}

void PerfettoFile::add(LpId lp, const Slices& slices) {
  introduce(lp);
  for (const Slice& slice : slices) {
    if (slice.kind == Slice::Kind::transfer) {
      add_span(lp, "transfer", slice.requests, slice.start, slice.end,
               fmt::format(R"("tokens":{})", slice.tokens));
      continue;
    }
    file_.write(fmt::format(
        R"(,
{{"ph":"X","pid":{0},"tid":{0},"name":"{1}","ts":{2},"dur":{3},"args":{{{4}}}}})",
        process_of(lp), step_name(slice), microseconds_text(slice.start),
        microseconds_text(slice.end - slice.start),
        slice.kind == Slice::Kind::stage
            ? ""
            : fmt::format(R"("prefill_tokens":{},"decode_requests":{})", slice.tokens,
                          slice.requests)));
  }
}

OutputFile& PerfettoFile::finish() {
  file_.write("\n]}\n");
  return file_;
}

}  // namespace orrery
