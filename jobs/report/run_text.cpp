#include "jobs/report/run_text.hpp"

#include <fmt/core.h>

#include <utility>

#include "lp/traffic/trace_outline.hpp"

namespace orrery {
namespace {

constexpr double bytes_per_gib = 1 << 30;

std::string row(const std::string& label, const std::string& value) {
  return fmt::format("{:<40} {}\n", label + ":", value);
}

std::string decimal(const Node& value, double scale = 1) {
  return value.is_null() ? "n/a" : fmt::format("{:.2f}", as_number(value).value() * scale);
}

std::string latency_text(const Node& summary, const std::string& title, const std::string& label,
                         const std::string& metric) {
  std::string text = fmt::format("{:-^50}\n", title);
  for (const auto& [name, key] :
       {std::pair("Mean", "mean"), {"Median", "median"}, {"P90", "p90"}, {"P99", "p99"}}) {
    text += row(fmt::format("{} {} (ms)", name, label),
                decimal(summary.at(fmt::format("{}_{}_ms", key, metric))));
  }
  return text;
}

std::string totals_text(const Topology& topology, const Node& summary) {
  std::string text = row("Successful requests", summary.at("completed").text()) +
                     row("Failed requests", summary.at("failed").text());
  if (as_boolean(summary.at("complete")) == false) {
    text.insert(0, "INCOMPLETE: only the requests that had ended\n");
  }
  for (const Node& failure : summary.at("failures").children()) {
    text += row("  " + failure.key(), failure.text());
  }
  if (topology.traffic->concurrency) {
    text += row("Maximum request concurrency", std::to_string(*topology.traffic->concurrency));
  }
  if (topology.traffic->rate) {
    text += row("Request rate configured (RPS)", decimal(*topology.traffic->rate));
  }
  text += row("Benchmark duration (s)", decimal(summary.at("duration"))) +
          row("Total input tokens", summary.at("total_input_tokens").text()) +
          row("Total generated tokens", summary.at("total_output_tokens").text()) +
          row("Request throughput (req/s)", decimal(summary.at("request_throughput")));
  if (topology.slo) {
    text += row("Request goodput (req/s)", decimal(summary.at("request_goodput")));
  }
  return text + row("Output token throughput (tok/s)", decimal(summary.at("output_throughput"))) +
         row("Total token throughput (tok/s)", decimal(summary.at("total_token_throughput")));
}

std::string shares_text(const Node& seconds_by_part, double total_s) {
  std::string text;
  for (const Node& part : seconds_by_part.children()) {
    text += row("  " + part.key(), fmt::format("{:<10} {:5.1f}%", decimal(part),
                                               100 * as_number(part).value() / total_s));
  }
  return text;
}

std::string fleet_text(const Node& summary) {
  const auto hours = [](const Node& value) {
    return value.is_null() ? "n/a" : fmt::format("{:.4f}", as_number(value).value());
  };
  std::string text;
  if (as_integer(summary.at("retries")) > 0) {
    text += row("Retries", summary.at("retries").text());
  }
  text += row("GPU-hours", hours(summary.at("gpu_hours")));
  if (const auto& pools = summary.at("gpu_hours_by_pool").children(); pools.size() > 1) {
    for (const Node& pool : pools) {
      text += row("  " + pool.key(), hours(pool));
    }
  }
  return text;
}

const char* on_or_off(bool is_on) {
  return is_on ? "on" : "off";
}

std::string widths_text(const EngineSettings& engine) {
  std::string text = fmt::format("TP {}", engine.tensor_parallel_size);
  for (const auto& [name, width] :
       {std::pair("PP", engine.pipeline_parallel_size), {"DP", engine.data_parallel_size}}) {
    text += width > 1 ? fmt::format(" {} {}", name, width) : "";
  }
  return engine.enable_expert_parallel ? text + " EP" : text;
}

std::string extras_text(const EngineSettings& engine) {
  std::string text;
  if (engine.role != PoolRole::both) {
    text += engine.role == PoolRole::prefill ? "    prefills only\n" : "    decodes only\n";
  }
  if (engine.speculative.num_speculative_tokens > 0) {
    text += fmt::format("    drafts {} tokens and gains {:g} a step\n",
                        engine.speculative.num_speculative_tokens,
                        engine.speculative.acceptance_length);
  }
  return text;
}

/// Only the rows that have something to say.
std::string kv_reuse_text(const Node& summary) {
  std::string text;
  const auto count = [&](const char* key) { return as_number(summary.at(key)).value(); };
  for (const auto& [label, key] : {std::pair("Prefix cache hits (%)", "prefix_cache_hit_tokens"),
                                   {"  from the CPU", "prefix_cache_cpu_hit_tokens"}}) {
    if (count(key) > 0) {
      text += row(label, decimal(count(key), 100 / count("prefix_cache_queried_tokens")));
    }
  }
  const Node& transfer_ms = summary.at("kv_transfers").at("mean_ms");
  return transfer_ms.is_null() ? text : text + row("Mean KV transfer (ms)", decimal(transfer_ms));
}

/// The table's latencies count from the send, as vLLM's do, and so hide this wait.
std::string concurrency_wait_text(const Node& wait) {
  if (wait.is_null()) {
    return "";
  }
  std::string text;
  if (number_at(wait, "requests") > 0) {
    text = row("Requests held by the concurrency cap", wait.at("requests").text()) +
           row("  mean wait before the send (ms)", decimal(wait.at("mean_ms"))) +
           row("  P99 wait before the send (ms)", decimal(wait.at("p99_ms")));
  }
  if (number_at(wait, "missed_slo") > 0) {
    text += row("  missed the SLO by that wait alone", wait.at("missed_slo").text());
  }
  return number_at(wait, "never_sent") > 0
             ? text + row("Requests that were due but never sent", wait.at("never_sent").text())
             : text;
}

}  // namespace

std::string trace_outline_text(const Node& trace) {
  if (trace.is_null()) {
    return "";
  }
  const std::string& unit = trace.at("time_unit").text();
  std::string text =
      fmt::format("Trace: {} format, {}; {} request{}", trace.at("format").text(),
                  unit.empty()     ? "no times"
                  : unit == "date" ? "times as dates"
                                   : "times in " + unit,
                  trace.at("requests").text(), number_at(trace, "requests") == 1 ? "" : "s");
  if (!trace.at("request_rate").is_null()) {
    text += fmt::format(" that span {:.7g} s, at a rate of {:.4g} a second",
                        number_at(trace, "span_s"), number_at(trace, "request_rate"));
  } else {
    text += trace.at("span_s").is_null() ? ", paced by rate or concurrency" : ", all at once";
  }
  if (!trace.at("spread_over_s").is_null()) {
    text += fmt::format("\n  requests that share a time are spread over {:g} s",
                        number_at(trace, "spread_over_s"));
  }
  const char* separator = "\n  columns not used: ";
  for (const Node& column : trace.at("unused_columns").children()) {
    text += std::exchange(separator, ", ") + in_quotes(column.text());
  }
  return text + "\n";
}

std::string banner(const std::string& title, char rule) {
  const std::string spaced = title.empty() ? "" : " " + title + " ";
  return rule == '=' ? fmt::format("{:=^50}\n", spaced) : fmt::format("{:-^50}\n", spaced);
}

std::string deployment_text(const Topology& topology, const Deployment& deployment) {
  std::string text =
      fmt::format("{}, behind a {} router\n", deployment.model.name, topology.router_policy);
  for (const Pool& pool : deployment.pools) {
    const EngineSettings& engine = pool.settings;
    text += fmt::format(
        "  {}: {} x {} on {} ({} GPU{}), {} {}\n"
        "    {} weights, {} KV, {} sequences, {} tokens a step, max_model_len {}\n"
        "    chunked prefill {}, prefix caching {}, async scheduling {}\n",
        pool.name, pool.first_replicas(), widths_text(engine), pool.machine.name,
        pool.first_replicas() * engine.gpus(),
        pool.first_replicas() * engine.gpus() == 1 ? "" : "s", engine.engine, engine.engine_version,
        engine.quantization.empty() ? engine.dtype : engine.quantization,
        engine.kv_cache_dtype == "auto" ? engine.dtype : engine.kv_cache_dtype, engine.max_num_seqs,
        engine.max_num_batched_tokens, engine.max_model_len,
        on_or_off(engine.enable_chunked_prefill), on_or_off(engine.enable_prefix_caching),
        on_or_off(engine.async_scheduling));
    text += extras_text(engine);
    for (const auto& [verb, time] :
         {std::pair("joins", pool.joins_at), {"leaves", pool.leaves_at}}) {
      text += time ? fmt::format("    {} at {} s\n", verb, seconds_text(*time)) : "";
    }
    if (const auto& autoscale = pool.lifecycle.autoscale) {
      text += fmt::format("    scales from {} to {} replicas\n", autoscale->min_replicas,
                          autoscale->max_replicas);
    }
  }
  return text + trace_outline_text(to_node(outline_of_trace(topology.traffic)));
}

std::string benchmark_text(const Topology& topology, const Node& summary) {
  std::string text =
      banner("Serving Benchmark Result", '=') + totals_text(topology, summary) +
      latency_text(summary, "Time to First Token", "TTFT", "ttft") +
      latency_text(summary, "Time per Output Token (excl. 1st token)", "TPOT", "tpot") +
      latency_text(summary, "Inter-token Latency", "ITL", "itl") +
      latency_text(summary, "End-to-end Latency", "E2EL", "e2el") + banner("", '=');
  if (const auto is_met = as_boolean(summary.at("slo_met"))) {
    text +=
        row("SLO attainment (%)",
            fmt::format("{} ({} the {:g} asked for)", decimal(summary.at("slo_attainment"), 100),
                        *is_met ? "meets" : "MISSES", 100 * topology.slo->attainment));
  }
  return text + concurrency_wait_text(summary.at("concurrency_wait")) +
         row("Preemptions", summary.at("preemptions").text()) + kv_reuse_text(summary) +
         fleet_text(summary);
}

std::string memory_text(const Deployment& deployment) {
  const auto gib = [](std::int64_t bytes) { return decimal(bytes, 1 / bytes_per_gib); };
  std::string text;
  for (const Pool& pool : deployment.pools) {
    const MemoryPlan& memory = pool.memory;
    text += banner(fmt::format("Memory per GPU of {} (GiB)", pool.name), '-') +
            row(fmt::format("Budget, {:g}% of {}", 100 * pool.settings.gpu_memory_utilization,
                            gib(memory.capacity_bytes)),
                gib(memory.budget_bytes)) +
            row("  weights", gib(memory.weights_bytes)) +
            row("  activations", gib(memory.activations_bytes)) +
            row("  driver and collectives", gib(memory.driver_and_collective_reserve_bytes)) +
            row("  CUDA graphs", gib(memory.cuda_graphs_bytes)) +
            row("  KV cache", gib(memory.kv_bytes)) +
            row("KV tokens per replica", std::to_string(memory.kv_tokens));
  }
  return text;
}

std::string cost_text(const Node& cost) {
  const double total_s = as_number(cost.at("seconds")).value();
  std::string text = banner("How the time was priced (s)", '-') +
                     row(fmt::format("All {} steps", cost.at("steps").text()), decimal(total_s));
  if (total_s > 0) {
    text += "By term\n" + shares_text(cost.at("seconds_by_term"), total_s) + "By provenance\n" +
            shares_text(cost.at("seconds_by_species"), total_s);
  }
  for (const Node& refusal : cost.at("refusals").children()) {
    text += fmt::format("{} declined {} steps: {}\n", refusal.at("source").text(),
                        refusal.at("count").text(), refusal.at("reason").text());
  }
  if (as_boolean(cost.at("admissible")) == false) {
    text += fmt::format(
        "Not admissible: {}% of the time was priced after a better source\n"
        "declined. Take the latencies and throughputs as rough estimates.\n",
        decimal(cost.at("refused_second_fraction"), 100));
  }
  return text;
}

}  // namespace orrery
