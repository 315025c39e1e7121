#include "jobs/report/run_text.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/table.hpp"
#include "cluster/served_models.hpp"
#include "jobs/report/sureness_text.hpp"
#include "lp/traffic/trace/trace_outline.hpp"

namespace orrery {
namespace {

constexpr double bytes_per_gib = 1 << 30;

template <class Value>
std::string row(const std::string& label, const Value& value) {
  return fmt::format("{:<40} {}\n", label + ":", value);
}

std::string decimal(const std::optional<double>& value, double scale = 1) {
  return value ? fmt::format("{:.2f}", *value * scale) : "n/a";
}

std::string latency_text(const std::string& title, const std::string& label,
                         const sdk::Latency& latency) {
  std::string text = fmt::format("{:-^50}\n", title);
  for (const auto& [name, value_ms] : {std::pair("Mean", latency.mean_ms),
                                       {"Median", latency.median_ms},
                                       {"P90", latency.p90_ms},
                                       {"P99", latency.p99_ms}}) {
    text += row(fmt::format("{} {} (ms)", name, label), decimal(value_ms));
  }
  return text;
}

std::string totals_text(const Topology& topology, const sdk::Summary& summary) {
  std::string text = summary.complete ? "" : "INCOMPLETE: only the requests that had ended\n";
  text += row("Successful requests", summary.completed) + row("Failed requests", summary.failed);
  for (const auto& [outcome, count] : summary.failures) {
    text += row("  " + outcome, count);
  }
  if (topology.warmup() > Time()) {
    text += row("Warm-up requests, not counted", summary.warmup_requests);
  }
  const TrafficSettings* source = topology.traffic ? topology.traffic->only_source() : nullptr;
  if (source != nullptr && source->concurrency) {
    text += row("Maximum request concurrency", *source->concurrency);
  }
  if (source != nullptr && source->rate) {
    text += row("Request rate configured (RPS)",
                decimal(source->rate) + (source->rate_curve.empty() ? "" : " on average"));
  }
  text += row("Benchmark duration (s)", decimal(summary.duration_s)) +
          row("Total input tokens", summary.total_input_tokens) +
          row("Total generated tokens", summary.total_output_tokens) +
          row("Request throughput (req/s)", decimal(summary.request_throughput));
  if (topology.has_slo()) {
    text += row("Request goodput (req/s)", decimal(summary.request_goodput));
  }
  return text + row("Output token throughput (tok/s)", decimal(summary.output_throughput)) +
         row("Total token throughput (tok/s)", decimal(summary.total_token_throughput));
}

std::string shares_text(const sdk::Named<double>& seconds_by_part, double total_s) {
  std::string text;
  for (const auto& [part, seconds] : seconds_by_part) {
    text +=
        row("  " + part, fmt::format("{:<10} {:5.1f}%", decimal(seconds), 100 * seconds / total_s));
  }
  return text;
}

std::string fleet_text(const sdk::Summary& summary) {
  const auto hours = [](const std::optional<double>& value) {
    return value ? fmt::format("{:.4f}", *value) : "n/a";
  };
  std::string text = summary.retries > 0 ? row("Retries", summary.retries) : "";
  for (const auto& [cause, count] : summary.retries_by_cause) {
    text += row("  after " + cause, count);
  }
  if (summary.wasted_input_tokens + summary.wasted_output_tokens > 0) {
    text += "Computed for attempts that timed out\n" +
            row("  input tokens", summary.wasted_input_tokens) +
            row("  output tokens", summary.wasted_output_tokens);
  }
  text += row("GPU-hours", hours(summary.gpu_hours));
  if (summary.gpu_hours_by_pool.size() > 1) {
    for (const auto& [pool, gpu_hours] : summary.gpu_hours_by_pool) {
      text += row("  " + pool, hours(gpu_hours));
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
  text += engine.serves_by_priority() ? "    schedules by priority\n" : "";
  if (engine.enable_lora) {
    text += fmt::format("    LoRA adapters of rank {}: {} on the GPUs, {} in CPU memory\n",
                        engine.max_lora_rank, engine.max_loras, engine.cpu_loras());
  }
  if (engine.speculative.num_speculative_tokens > 0) {
    text += fmt::format("    drafts {} tokens and gains {:g} a step\n",
                        engine.speculative.num_speculative_tokens,
                        engine.speculative.acceptance_length);
  }
  return text;
}

std::string bottleneck_text(const sdk::Summary& summary) {
  if (!summary.limit || !summary.ttft.mean_ms) {
    return "";
  }
  sdk::Named<double> parts = summary.ttft_breakdown_ms;
  std::erase_if(parts, [](const auto& part) { return part.second == 0; });
  return row("Limited by", summary.limit->cause) + "  " + summary.limit->text +
         "\nMean TTFT by where it was spent (ms)\n" + shares_text(parts, *summary.ttft.mean_ms);
}

/// Only the rows that have something to say.
std::string kv_reuse_text(const sdk::Summary& summary) {
  std::string text;
  const auto queried = static_cast<double>(summary.prefix_cache_queried_tokens);
  for (const auto& [label, tokens] :
       {std::pair("Prefix cache hits (%)", summary.prefix_cache_hit_tokens),
        {"  from the CPU", summary.prefix_cache_cpu_hit_tokens}}) {
    if (tokens > 0) {
      text += row(label, decimal(static_cast<double>(tokens), 100 / queried));
    }
  }
  if (const std::optional<sdk::LoraSummary>& lora = summary.lora) {
    text += row("Adapters loaded onto GPUs", lora->gpu_loads) +
            row("  from disk", lora->disk_loads) +
            row("Waits for a LoRA slot, in all (s)", decimal(lora->slot_wait_s));
  }
  const std::optional<double>& transfer_ms = summary.kv_transfers.mean_ms;
  return transfer_ms ? text + row("Mean KV transfer (ms)", decimal(transfer_ms)) : text;
}

/// The table's latencies count from the send, as vLLM's do, and so hide this wait.
std::string concurrency_wait_text(const sdk::ConcurrencyWait& wait) {
  std::string text;
  if (wait.requests > 0) {
    text = row("Requests held by the concurrency cap", wait.requests) +
           row("  mean wait before the send (ms)", decimal(wait.mean_ms)) +
           row("  P99 wait before the send (ms)", decimal(wait.p99_ms));
  }
  if (wait.missed_slo > 0) {
    text += row("  missed the SLO by that wait alone", *wait.missed_slo);
  }
  return wait.never_sent > 0 ? text + row("Requests that were due but never sent", wait.never_sent)
                             : text;
}

std::string classes_text(const Topology& topology, const sdk::Summary& summary) {
  if (summary.classes.empty()) {
    return "";
  }
  std::vector<TableRow> rows{{"class", "completed", "failed", "retries", "tok/s", "mean TTFT",
                              "P99 TTFT", "mean TPOT", "P99 TPOT", "P99 E2EL", "SLO (%)"}};
  std::string failures;
  for (const std::optional<Slo>& slo : topology.slos()) {
    const auto& [name, each] = summary.classes[rows.size() - 1];
    rows.push_back(
        {name, std::to_string(each.completed), std::to_string(each.failed),
         std::to_string(each.retries), decimal(each.output_throughput), decimal(each.ttft.mean_ms),
         decimal(each.ttft.p99_ms), decimal(each.tpot.mean_ms), decimal(each.tpot.p99_ms),
         decimal(each.e2el.p99_ms),
         !each.slo_met ? "n/a"
                       : fmt::format("{} {} {:g}", decimal(each.slo_attainment, 100),
                                     *each.slo_met ? "meets" : "MISSES", 100 * slo->attainment)});
    for (const auto& [outcome, count] : each.failures) {
      failures += row(fmt::format("{}, {}", name, outcome), count);
    }
  }
  std::vector<TableColumn> columns(rows[0].size(), {TableColumn::right});
  columns.front().align = columns.back().align = TableColumn::left;
  return banner("By class (latencies in ms)", '-') + table_text(columns, rows) + failures;
}

/// The table of `vllm bench serve`, and what Orrery adds below it.
std::string benchmark_text(const Topology& topology, const sdk::Summary& summary) {
  std::string text = banner("Serving Benchmark Result", '=') + totals_text(topology, summary) +
                     latency_text("Time to First Token", "TTFT", summary.ttft) +
                     latency_text("Time per Output Token (excl. 1st token)", "TPOT", summary.tpot) +
                     latency_text("Inter-token Latency", "ITL", summary.itl) +
                     latency_text("End-to-end Latency", "E2EL", summary.e2el) + banner("", '=');
  if (summary.slo_met && !summary.classes.empty()) {
    text += row("SLO attainment (%)", fmt::format("{} ({})", decimal(summary.slo_attainment, 100),
                                                  *summary.slo_met ? "each class meets its SLO"
                                                                   : "a class MISSES its SLO"));
  } else if (summary.slo_met) {
    text += row(
        "SLO attainment (%)",
        fmt::format("{} ({} the {:g} asked for)", decimal(summary.slo_attainment, 100),
                    *summary.slo_met ? "meets" : "MISSES", 100 * topology.slos()[0]->attainment));
  }
  return text + concurrency_wait_text(summary.concurrency_wait.value_or(sdk::ConcurrencyWait())) +
         row("Preemptions", summary.preemptions) + kv_reuse_text(summary) + fleet_text(summary) +
         bottleneck_text(summary) + classes_text(topology, summary);
}

std::string cost_text(const sdk::CostSummary& cost) {
  std::string text = banner("How the time was priced (s)", '-') +
                     row(fmt::format("All {} steps", cost.steps), decimal(cost.seconds));
  if (cost.seconds > 0) {
    text += "By term\n" + shares_text(cost.seconds_by_term, cost.seconds) + "By provenance\n" +
            shares_text(cost.seconds_by_species, cost.seconds);
  }
  for (const auto& [source, reason, count] : cost.refusals) {
    text += fmt::format("{} declined {} steps: {}\n", source, count, reason);
  }
  if (!cost.admissible) {
    text += fmt::format(
        "Not admissible: {}% of the time was priced after a better source\n"
        "declined. Take the latencies and throughputs as rough estimates.\n",
        decimal(cost.refused_second_fraction, 100));
  }
  return text;
}

std::string engine_pool_text(const Pool& pool) {
  const EngineSettings& engine = pool.settings;
  return fmt::format(
      "  {}: {} x {} on {} ({} GPU{}), {} {}\n"
      "    {} weights, {} KV, {} sequences, {} tokens a step, max_model_len {}\n"
      "    chunked prefill {}, prefix caching {}, async scheduling {}\n",
      pool.name, pool.first_replicas(), widths_text(engine), pool.machine.name,
      pool.first_replicas() * engine.gpus(), pool.first_replicas() * engine.gpus() == 1 ? "" : "s",
      engine.engine, engine.engine_version,
      engine.quantization.empty() ? engine.dtype : engine.quantization,
      engine.kv_cache_dtype == "auto" ? engine.dtype : engine.kv_cache_dtype, engine.max_num_seqs,
      engine.max_num_batched_tokens, engine.max_model_len, on_or_off(engine.enable_chunked_prefill),
      on_or_off(engine.enable_prefix_caching), on_or_off(engine.async_scheduling));
}

std::string own_pool_text(const Pool& pool) {
  const std::int64_t gpus = pool.first_replicas() * pool.gpus();
  return fmt::format("  {}: {} x {}{}\n", pool.name, pool.first_replicas(),
                     pool.own_kind.value().name,
                     gpus == 0 ? ""
                               : fmt::format(", {} on {} ({} GPU{})", widths_text(pool.settings),
                                             pool.machine.name, gpus, gpus == 1 ? "" : "s"));
}

}  // namespace

std::string trace_outline_text(const std::optional<TraceOutline>& trace) {
  if (!trace) {
    return "";
  }
  const std::optional<std::string>& unit = trace->time_unit;
  std::string text = fmt::format("Trace: {} format, {}; {} request{}", trace->format,
                                 !unit            ? "no times"
                                 : unit == "date" ? "times as dates"
                                                  : "times in " + *unit,
                                 trace->requests, trace->requests == 1 ? "" : "s");
  if (trace->request_rate) {
    text += fmt::format(" that span {:.7g} s, at a rate of {:.4g} a second", trace->span_s.value(),
                        *trace->request_rate);
  } else {
    text += trace->span_s ? ", all at once" : ", paced by rate or concurrency";
  }
  if (trace->spread_over_s) {
    text +=
        fmt::format("\n  requests that share a time are spread over {:g} s", *trace->spread_over_s);
  }
  const char* separator = "\n  columns not used: ";
  for (const std::string& column : trace->unused_columns) {
    text += std::exchange(separator, ", ") + in_quotes(column);
  }
  return text + "\n";
}

std::string banner(const std::string& title, char rule) {
  const std::string spaced = title.empty() ? "" : " " + title + " ";
  return rule == '=' ? fmt::format("{:=^50}\n", spaced) : fmt::format("{:-^50}\n", spaced);
}

std::string deployment_text(const Topology& topology, const Deployment& deployment) {
  const std::vector<std::string> models = served_model_names(deployment.pools);
  std::string text =
      fmt::format("{}, behind a {} router{}\n", fmt::join(models, " and "), topology.router_policy,
                  topology.router_is_dp_aware ? " that picks ranks" : "");
  for (const Pool& pool : deployment.pools) {
    text += pool.own_kind ? own_pool_text(pool) : engine_pool_text(pool);
    text += models.size() > 1 ? "    serves " + pool.served_model_name + "\n" : "";
    text += pool.own_kind ? "" : extras_text(pool.settings);
    for (const auto& [verb, time] :
         {std::pair("joins", pool.joins_at), {"leaves", pool.leaves_at}}) {
      text += time ? fmt::format("    {} at {} s\n", verb, seconds_text(*time)) : "";
    }
    if (const auto& autoscale = pool.lifecycle.autoscale) {
      text += fmt::format("    scales from {} to {} replicas\n", autoscale->min_replicas,
                          autoscale->max_replicas);
    }
  }
  for (std::size_t i = 0; topology.traffic && i < topology.traffic->sources.size(); ++i) {
    const std::string& name = topology.traffic->sources[i].name;
    if (const auto trace = outline_of_trace(topology.traffic, name)) {
      text += (name.empty() ? "" : "Class " + name + ". ") + trace_outline_text(trace);
    }
  }
  return text;
}

std::string memory_text(const Deployment& deployment) {
  const auto gib = [](std::int64_t bytes) {
    return decimal(static_cast<double>(bytes), 1 / bytes_per_gib);
  };
  std::string text;
  for (const Pool& pool : deployment.pools) {
    if (pool.own_kind) {
      continue;
    }
    const MemoryPlan& memory = pool.memory;
    text += banner(fmt::format("Memory per GPU of {} (GiB)", pool.name), '-') +
            row(fmt::format("Budget, {:.3g}% of {}",
                            100 * static_cast<double>(memory.budget_bytes) /
                                static_cast<double>(memory.capacity_bytes),
                            gib(memory.capacity_bytes)),
                gib(memory.budget_bytes)) +
            row("  weights", gib(memory.weights_bytes)) +
            (memory.lora_bytes > 0 ? row("    of which LoRA slots", gib(memory.lora_bytes)) : "") +
            row("  activations", gib(memory.activations_bytes)) +
            row("  driver and collectives", gib(memory.driver_and_collective_reserve_bytes)) +
            row("  CUDA graphs", gib(memory.cuda_graphs_bytes)) +
            row("  KV cache", gib(memory.kv_bytes)) +
            (memory.all_to_all_buffers_bytes > 0
                 ? row("All-to-all buffers", gib(memory.all_to_all_buffers_bytes))
                 : "") +
            row("KV tokens per replica", memory.kv_tokens);
  }
  return text;
}

std::string run_text(const Topology& topology, const Deployment& deployment,
                     const sdk::Summary& summary) {
  return deployment_text(topology, deployment) + benchmark_text(topology, summary) +
         sureness_text(summary.expected_range, summary.evidence) + memory_text(deployment) +
         cost_text(summary.cost);
}

}  // namespace orrery
