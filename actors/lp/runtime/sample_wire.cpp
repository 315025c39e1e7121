#include "lp/runtime/sample_wire.hpp"

#include <algorithm>

namespace orrery {

void write_totals(const EngineTotals& totals, capnp::List<std::int64_t>::Builder out) {
  for (unsigned i = 0; i < out.size(); ++i) {
    out.set(i, totals.*EngineTotals::fields.at(i));
  }
}

EngineTotals read_totals(capnp::List<std::int64_t>::Reader in) {
  EngineTotals totals;
  for (unsigned i = 0; i < in.size(); ++i) {
    totals.*EngineTotals::fields.at(i) = in[i];
  }
  return totals;
}

void write_sample(const EngineSample& sample, wire::Sample::Builder out) {
  out.setAt(sample.at.ns());
  out.setRunning(sample.counts.running);
  out.setWaiting(sample.counts.waiting);
  out.setUsedBlocks(sample.counts.used_blocks);
  out.setUsableBlocks(sample.counts.usable_blocks);
  write_totals(sample.counts.totals, out.initTotals(EngineTotals::fields.size()));
  if (std::ranges::all_of(sample.histograms,
                          [](const Histogram& one) { return one.counts == Histogram().counts; })) {
    return;
  }
  auto histograms = out.initHistograms(histogram::count);
  for (unsigned i = 0; i < histograms.size(); ++i) {
    const Histogram& one = sample.histograms.at(i);
    histograms[i].setCounts(kj::arrayPtr(one.counts.data(), one.counts.size()));
    histograms[i].setSum(one.sum);
  }
}

SampleRef read_sample(wire::Sample::Reader in) {
  auto sample = std::make_shared<EngineSample>();
  sample->at = Time::from_ns(in.getAt());
  sample->counts = {in.getRunning(), in.getWaiting(), in.getUsedBlocks(), in.getUsableBlocks(),
                    read_totals(in.getTotals())};
  const auto histograms = in.getHistograms();
  for (unsigned i = 0; i < histograms.size(); ++i) {
    Histogram& one = sample->histograms.at(i);
    const auto counts = histograms[i].getCounts();
    for (unsigned bucket = 0; bucket < counts.size(); ++bucket) {
      one.counts.at(bucket) = counts[bucket];
    }
    one.sum = histograms[i].getSum();
  }
  return sample;
}

}  // namespace orrery
