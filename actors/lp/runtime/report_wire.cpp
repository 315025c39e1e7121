#include "lp/runtime/report_wire.hpp"

#include <utility>

#include "cost/cost_wire.hpp"
#include "lp/runtime/sample_wire.hpp"
#include "schema/lp.capnp.h"
#include "schema/wire.hpp"
#include "spec/document_wire.hpp"

namespace orrery {
namespace {

void write_distribution(const Distribution& distribution, wire::Distribution::Builder out) {
  const Distribution::Moments& moments = distribution.moments();
  out.setCount(moments.count);
  out.setOrigin(moments.origin.ns());
  out.setSum(moments.sum_ns);
  out.setSumOfSquares(moments.sum_ns_squared);
  out.setMin(moments.min.ns());
  out.setMax(moments.max.ns());
  const std::vector<Distribution::Bucket> buckets = distribution.buckets();
  auto list = out.initBuckets(list_size(buckets));
  for (unsigned i = 0; i < list.size(); ++i) {
    list.set(i, buckets[i].count << 16 | buckets[i].index);
  }
}

Distribution read_distribution(wire::Distribution::Reader in, Distribution* bucket_pool = nullptr) {
  std::vector<Distribution::Bucket> buckets;
  buckets.reserve(in.getBuckets().size());
  for (const std::uint64_t bucket : in.getBuckets()) {
    buckets.push_back({static_cast<std::uint16_t>(bucket), bucket >> 16});
  }
  if (bucket_pool != nullptr) {
    bucket_pool->add_buckets(std::exchange(buckets, {}));
  }
  return {{in.getCount(), Time::from_ns(in.getOrigin()), in.getSum(), in.getSumOfSquares(),
           Time::from_ns(in.getMin()), Time::from_ns(in.getMax())},
          buckets};
}

TrafficReport read_traffic_report(wire::Report::Traffic::Reader in) {
  TrafficReport report{in.getSent()};
  for (const std::int64_t count : in.getNeverSent()) {
    report.never_sent.push_back(count);
  }
  return report;
}

void write_engine(const EngineReport& report, wire::Report::Engine::Builder out) {
  out.setSteps(report.steps);
  write_totals(report.totals, out.initTotals(EngineTotals::fields.size()));
  write_distribution(report.itl.first, out.initItl());
  auto others = out.initOtherItl(list_size(report.itl.others));
  for (unsigned i = 0; const auto& [cohort, gaps] : report.itl.others) {
    others[i].setCohort(static_cast<std::uint32_t>(cohort));
    write_distribution(gaps, others[i++].initGaps());
  }
  to_wire(report.cost, out.initCost());
  if (report.sample) {
    write_sample(*report.sample, out.initSample());
  }
}

EngineReport read_engine(wire::Report::Engine::Reader in, Distribution* itl_buckets) {
  TokenGaps itl{read_distribution(in.getItl(), itl_buckets)};
  for (const auto other : in.getOtherItl()) {
    itl.others[other.getCohort()] = read_distribution(other.getGaps());
  }
  return {in.getSteps(), read_totals(in.getTotals()), std::move(itl), from_wire(in.getCost()),
          in.hasSample() ? read_sample(in.getSample()) : nullptr};
}

void write_results(const ResultsReport& report, wire::Report::Results::Builder out) {
  out.setCountByOutcome(kj::arrayPtr(report.count_by_outcome.data(), outcome_count));
  out.setMetSlo(report.met_slo);
  out.setInputTokens(report.input_tokens);
  out.setOutputTokens(report.output_tokens);
  out.setLastEndingAt(report.last_ending_at.ns());
  write_distribution(report.ttft, out.initTtft());
  write_distribution(report.tpot, out.initTpot());
  write_distribution(report.e2el, out.initE2el());
  write_distribution(report.cap_wait, out.initCapWait());
  out.setMissedByCapWait(report.missed_by_cap_wait);
  out.setTtftPartSums(kj::arrayPtr(report.ttft_part_sums_ns.data(), ttft_part::count));
  out.setRetryWaitSum(report.retry_wait_sum_ns);
  out.setRetriesByOutcome(kj::arrayPtr(report.retries_by_outcome.data(), outcome_count));
  out.setWastedInputTokens(report.wasted_input_tokens);
  out.setWastedOutputTokens(report.wasted_output_tokens);
  out.setWarmupRequests(report.warmup_requests);
  auto classes = out.initClasses(list_size(report.classes));
  for (unsigned i = 0; i < classes.size(); ++i) {
    write_results(report.classes[i], classes[i].initResults());
  }
}

ResultsReport read_results(wire::Report::Results::Reader in) {
  ResultsReport report{.met_slo = in.getMetSlo(),
                       .input_tokens = in.getInputTokens(),
                       .output_tokens = in.getOutputTokens(),
                       .last_ending_at = Time::from_ns(in.getLastEndingAt()),
                       .ttft = read_distribution(in.getTtft()),
                       .tpot = read_distribution(in.getTpot()),
                       .e2el = read_distribution(in.getE2el()),
                       .cap_wait = read_distribution(in.getCapWait()),
                       .missed_by_cap_wait = in.getMissedByCapWait(),
                       .retry_wait_sum_ns = in.getRetryWaitSum(),
                       .wasted_input_tokens = in.getWastedInputTokens(),
                       .wasted_output_tokens = in.getWastedOutputTokens(),
                       .warmup_requests = in.getWarmupRequests()};
  for (unsigned i = 0; i < in.getRetriesByOutcome().size(); ++i) {
    report.retries_by_outcome.at(i) = in.getRetriesByOutcome()[i];
  }
  for (const auto each : in.getClasses()) {
    report.classes.push_back(read_results(each.getResults()));
  }
  for (unsigned i = 0; i < in.getCountByOutcome().size(); ++i) {
    report.count_by_outcome.at(i) = in.getCountByOutcome()[i];
  }
  for (unsigned i = 0; i < in.getTtftPartSums().size(); ++i) {
    report.ttft_part_sums_ns.at(i) = in.getTtftPartSums()[i];
  }
  return report;
}

void write_router(const RouterReport& report, wire::Report::Router::Builder out) {
  auto shifts = out.initShifts(list_size(report.shifts));
  for (unsigned i = 0; i < shifts.size(); ++i) {
    shifts[i].setReplica(report.shifts[i].replica);
    shifts[i].setFrom(report.shifts[i].from.ns());
    shifts[i].setUntil(report.shifts[i].until.ns());
  }
}

RouterReport read_router(wire::Report::Router::Reader in) {
  RouterReport report;
  for (const auto shift : in.getShifts()) {
    report.shifts.push_back(
        {shift.getReplica(), Time::from_ns(shift.getFrom()), Time::from_ns(shift.getUntil())});
  }
  return report;
}

}  // namespace

Frame encode_report(const Report& report) {
  return encode<wire::Report>([&](wire::Report::Builder out) {
    if (const auto* traffic = std::get_if<TrafficReport>(&report)) {
      out.initTraffic().setSent(traffic->sent);
      out.getTraffic().setNeverSent(
          kj::arrayPtr(traffic->never_sent.data(), traffic->never_sent.size()));
    } else if (const auto* engine = std::get_if<EngineReport>(&report)) {
      write_engine(*engine, out.initEngine());
    } else if (const auto* results = std::get_if<ResultsReport>(&report)) {
      write_results(*results, out.initResults());
    } else if (const auto* router = std::get_if<RouterReport>(&report)) {
      write_router(*router, out.initRouter());
    } else if (const auto* inspection = std::get_if<Inspection>(&report)) {
      to_wire(inspection->state, out.initInspection().initState());
      to_wire(inspection->cost, out.getInspection().initCost());
    }
  });
}

Frame encode_refusal(const Problems& problems) {
  return encode<wire::Report>(
      [&](wire::Report::Builder out) { to_wire(problems, out.initRefused(list_size(problems))); });
}

Report decode_report(const Frame& frame, Distribution* itl_buckets) {
  Decoded<wire::Report> decoded(frame);
  const auto in = decoded.root();
  switch (in.which()) {
    case wire::Report::REFUSED:
      throw InputError(from_wire(in.getRefused()));
    case wire::Report::TRAFFIC:
      return read_traffic_report(in.getTraffic());
    case wire::Report::ENGINE:
      return read_engine(in.getEngine(), itl_buckets);
    case wire::Report::RESULTS:
      return read_results(in.getResults());
    case wire::Report::ROUTER:
      return read_router(in.getRouter());
    case wire::Report::INSPECTION:
      return Inspection{from_wire(in.getInspection().getState()),
                        from_wire(in.getInspection().getCost())};
    default:
      return {};
  }
}

}  // namespace orrery
