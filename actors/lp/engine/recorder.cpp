#include "lp/engine/recorder.hpp"

namespace orrery {

void Recorder::observe(histogram::Index index, double value, std::int64_t times) {
  const std::span<const double> bounds = histogram::bounds(index);
  // Most values are in the first few buckets.
  const auto bound = std::ranges::find_if(bounds, [&](double most) { return value <= most; });
  histograms_[index].counts[bound - bounds.begin()] += times;
  histograms_[index].sum += value * static_cast<double>(times);
}

void Recorder::first_token(const Request& request, Time at) {
  observe(histogram::ttft, (at - request.sent_at).seconds());
}

void Recorder::step(Time start, Time end, const Ranks::Work& work) {
  observe(histogram::step_tokens, static_cast<double>(work.prefill_tokens + work.decode_requests +
                                                      work.accepted_draft_tokens));
  add({Slice::Kind::step, start, end, work.prefill_tokens,
       static_cast<std::uint64_t>(work.decode_requests)});
}

void Recorder::steady_steps(Time start, std::span<const std::int64_t> durations_ns,
                            std::int64_t requests) {
  observe(histogram::step_tokens, static_cast<double>(requests), std::ssize(durations_ns));
  if (keeps_slices_) {
    for (const std::int64_t duration_ns : durations_ns) {
      const Time end = start + Time::from_ns(duration_ns);
      add({Slice::Kind::step, start, end, 0, static_cast<std::uint64_t>(requests)});
      start = end;
    }
  }
}

void Recorder::finish(const Sequence& sequence, Time now) {
  const Request& request = sequence.progress.request;
  const Time started_at = sequence.started_at;
  const Time first_token_at = sequence.progress.first_token_at;
  const auto outputs = static_cast<double>(sequence.final_tokens - request.input_tokens);
  const double decode_s = (now - first_token_at).seconds();
  observe(histogram::e2el, (now - request.sent_at).seconds());
  observe(histogram::queue, (started_at - sequence.queued_at).seconds());
  observe(histogram::prefill, (first_token_at - started_at).seconds());
  observe(histogram::decode, decode_s);
  observe(histogram::inference, (now - started_at).seconds());
  observe(histogram::tpot, outputs > 1 ? decode_s / (outputs - 1) : 0);
  observe(histogram::prompt_tokens, static_cast<double>(request.input_tokens));
  observe(histogram::output_tokens, outputs);
}

void Recorder::add(const Slice& slice) {
  if (keeps_slices_) {
    slices_.push_back(slice);
  }
}

void Recorder::cut_short(Time now) {
  std::erase_if(slices_, [&](const Slice& slice) { return slice.start >= now; });
  for (Slice& slice : slices_) {
    slice.end = std::min(slice.end, now);
  }
}

Slices Recorder::take_slices(Time now) {
  const auto is_over = [&](const Slice& slice) { return slice.end <= now; };
  Slices over;
  std::ranges::copy_if(slices_, std::back_inserter(over), is_over);
  std::erase_if(slices_, is_over);
  return over;
}

void add_transfer(const Slice& transfer, EngineTotals& totals, Recorder* recorder) {
  ++totals.transfers;
  totals.transferred_tokens += transfer.tokens;
  totals.transfer_ns += (transfer.end - transfer.start).ns();
  if (recorder != nullptr) {
    recorder->add(transfer);
  }
}

void add_token_gaps(const TokenGaps& gaps, EngineSample& sample) {
  Histogram& itl = sample.histograms[histogram::itl];
  std::vector<Time> bounds;
  for (const double bound_s : histogram::bounds(histogram::itl)) {
    bounds.push_back(Time::from_seconds(bound_s));
  }
  const auto add = [&](const Distribution& part) {
    part.count_by_bound(bounds, itl.counts);
    itl.sum += part.mean_ms().value_or(0) / 1e3 * static_cast<double>(part.moments().count);
  };
  add(gaps.first);
  for (const auto& other : gaps.others) {
    add(other.second);
  }
}

}  // namespace orrery
