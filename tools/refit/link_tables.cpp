#include <cmath>
#include <tuple>

#include "cost/law/collective_laws.hpp"
#include "cost/law/links.hpp"
#include "tools/refit/kernel_tables.hpp"

namespace orrery::refit {
namespace {

/// From one token of a small model to a long prompt of a large one.
bool is_usual_message(std::int64_t elements) {
  return elements >= 4096 && elements <= std::int64_t{8192} * 16'384;
}

/// Seconds by the number of GPUs and of elements.
using MessageTimes = std::map<std::pair<std::int64_t, std::int64_t>, double>;

MessageTimes nccl_times(const std::string& folder, std::string_view operation) {
  MessageTimes times;
  for (const std::string& path : table_paths(folder, "nccl")) {
    for (DataTable table(path, "op_name nccl_dtype num_gpus message_size latency");
         table.next_row();) {
      if (table.text("op_name") == operation && table.text("nccl_dtype") == "half") {
        times[{table.count("num_gpus"), table.count("message_size")}] = latency_s(table);
      }
    }
  }
  return times;
}

/// The faster of the engine's own kernel and NCCL's.
void add_all_reduces(const std::string& folder, TableBuilder& builder) {
  const MessageTimes nccl = nccl_times(folder, "all_reduce");
  for (const std::string& path : table_paths(folder, "custom_allreduce")) {
    for (DataTable table(path, "num_gpus message_size latency backend"); table.next_row();) {
      const std::int64_t width = table.count("num_gpus");
      const std::int64_t elements = table.count("message_size");
      if (table.text("backend") == "vllm_graph" && width > 1 && is_usual_message(elements)) {
        const auto other = nccl.find({width, elements});
        builder.add(Stage::all_reduce, "all-reduce",
                    std::min(latency_s(table), other == nccl.end() ? 1e9 : other->second),
                    [=](const KernelLaws& laws) {
                      return all_reduce_law(laws, width, elements, false).seconds(1);
                    });
      }
    }
  }
}

/// One layer's exchange, with as many tokens on every GPU.
struct ExchangeRow {
  Exchange exchange = Exchange::gather;
  std::int64_t gpus = 0;
  std::int64_t near_gpus = 0;
  std::int64_t tokens = 0;
  std::int64_t hidden = 0;
  std::int64_t experts = 256;
  std::int64_t active = 8;
  /// Of the experts, which decides that of the tokens sent to them.
  std::string type = "fp8";

  auto operator<=>(const ExchangeRow&) const = default;
};

void add_exchange(const std::string& kind, const ExchangeRow& row, double measured_s,
                  TableBuilder& builder) {
  const auto up = matrix_of(row.type, row.hidden, 1);
  if (!up || row.gpus < 2 || row.tokens > 32'768) {
    return;
  }
  const ExpertLayers layers{1, row.experts, row.active, {}, *up, {}, row.gpus};
  builder.add(Stage::exchange, kind + (row.near_gpus < row.gpus ? ", across nodes" : ""),
              measured_s, [row, layers](const KernelLaws& laws) {
                return exchange_law(laws, row.exchange, {row.gpus, 1, row.near_gpus}, layers)
                    .seconds(static_cast<double>(row.tokens), 0);
              });
}

/// A message's size is that of all ranks together, and the law counts what a rank receives.
void add_gathers(const std::string& folder, TableBuilder& builder) {
  const MessageTimes scatters = nccl_times(folder, "reduce_scatter");
  for (const auto& [key, gather_s] : nccl_times(folder, "all_gather")) {
    const auto [gpus, elements] = key;
    if (gpus > 1 && is_usual_message(elements) && scatters.contains(key)) {
      add_exchange("all-gather", {Exchange::gather, gpus, gpus, 1, elements / gpus * (gpus - 1)},
                   gather_s + scatters.at(key), builder);
    }
  }
}

void add_deepep(const std::string& path, Exchange exchange, std::int64_t gpus_per_node,
                TableBuilder& builder) {
  const bool is_low_latency = exchange == Exchange::low_latency;
  const std::vector<std::string> parts =
      is_low_latency ? std::vector<std::string>{"dispatch_avg_t_us", "combine_avg_t_us"}
                     : std::vector<std::string>{"dispatch_transmit_us", "dispatch_notify_us",
                                                "combine_transmit_us", "combine_notify_us"};
  std::string columns = "node_num hidden_size num_token num_topk num_experts";
  for (const std::string& part : parts) {
    columns += " " + part;
  }
  columns += is_low_latency ? "" : " dispatch_sms";
  for (DataTable table(path, columns); table.next_row();) {
    // Engines give the exchange 20 of the GPU's processors.
    if (!is_low_latency && table.count("dispatch_sms") != 20) {
      continue;
    }
    double total_us = 0;
    for (const std::string& part : parts) {
      total_us += table.number(part).value_or(0);
    }
    add_exchange(
        is_low_latency ? "low-latency exchange" : "high-throughput exchange",
        {exchange, table.count("node_num") * gpus_per_node, gpus_per_node, table.count("num_token"),
         table.count("hidden_size"), table.count("num_experts"), table.count("num_topk")},
        total_us / 1e6, builder);
  }
}

/// Each phase has a row of its own. The results come back in 16 bits.
void add_nvlink_exchanges(const std::string& path, TableBuilder& builder) {
  std::map<ExchangeRow, double> totals_s;
  for (DataTable table(path,
                       "op_name kernel_source moe_dtype num_tokens hidden_size topk num_experts "
                       "moe_ep_size latency");
       table.next_row();) {
    if (!table.text("op_name").ends_with("low_precision")) {
      const std::int64_t gpus = table.count("moe_ep_size");
      totals_s[{table.text("kernel_source") == "NVLinkOneSided" ? Exchange::one_sided
                                                                : Exchange::two_sided,
                gpus, gpus, table.count("num_tokens"), table.count("hidden_size"),
                table.count("num_experts"), table.count("topk"),
                std::string(table.text("moe_dtype"))}] += latency_s(table);
    }
  }
  for (const auto& [row, total_s] : totals_s) {
    add_exchange(row.exchange == Exchange::one_sided ? "one-sided exchange" : "two-sided exchange",
                 row, total_s, builder);
  }
}

void add_published_exchanges(const std::string& path, std::string_view gpu, TableBuilder& builder) {
  for (DataTable table(path,
                       "library gpu nic mode ep tokens_per_gpu hidden top_k dispatch_us combine_us "
                       "dispatch_gb_per_s combine_gb_per_s");
       table.next_row();) {
    // Amazon's network is not the one that the machines describe.
    if (table.text("gpu") != gpu || table.text("nic").starts_with("EFA")) {
      continue;
    }
    const bool is_mori = table.text("library") == "MORI";
    const ExchangeRow row{is_mori || table.text("mode") == "normal" ? Exchange::high_throughput
                                                                    : Exchange::low_latency,
                          table.count("ep"),
                          8,
                          table.count("tokens_per_gpu"),
                          table.count("hidden"),
                          256,
                          table.count("top_k")};
    double measured_s =
        (table.number("dispatch_us").value_or(0) + table.number("combine_us").value_or(0)) / 1e6;
    if (measured_s == 0) {
      // A bandwidth counts a token once for each node that it goes to or, within one, each GPU.
      const auto places = static_cast<double>(row.gpus > 8 ? row.gpus / 8 : row.gpus);
      const double gigabytes = places * (1 - std::pow(1 - 1 / places, row.active)) *
                               static_cast<double>(row.tokens * row.hidden) / 1e9;
      measured_s = gigabytes / table.number("dispatch_gb_per_s").value_or(1) +
                   2 * gigabytes / table.number("combine_gb_per_s").value_or(1);
    }
    add_exchange(std::string(table.text("library")), row, measured_s, builder);
  }
}

/// Mooncake's rows move a model's KV between two sets of eight GPUs, each of which has one head of
/// 128. MORI's move 128 messages between two GPUs over 400 Gb/s, with no layers to post.
void add_published_transfers(const std::string& path, std::string_view gpu, TableBuilder& builder) {
  const std::map<std::string_view, std::int64_t> layers_of{{"Qwen3-8B", 36},
                                                           {"Qwen3-235B-A22B", 94}};
  for (DataTable table(path,
                       "model gpus_a_side line_rate_gb_per_s prompt_tokens message_bytes "
                       "transfer_ms");
       table.next_row();) {
    const auto model = layers_of.find(table.text("model"));
    const std::int64_t layers = model == layers_of.end() ? 0 : model->second;
    const std::int64_t bytes =
        layers * 512 * table.count("prompt_tokens") + 128 * table.count("message_bytes");
    const double line_s =
        static_cast<double>(bytes) / (table.number("line_rate_gb_per_s").value_or(400) / 8 * 1e9);
    if (layers > 0 ? gpu == "H800" : gpu.starts_with("MI")) {
      builder.add(Stage::kv_transfer, "KV transfer", table.number("transfer_ms").value_or(0) / 1e3,
                  [=](const KernelLaws& laws) {
                    const MachineSpec::Link& link = laws.machine().inter_node;
                    return (layers > 0 ? 2 : 1) * link.link_latency_s +
                           kv_transfer_law(laws.machine(), layers, false)
                               .seconds(line_s * link.link_bandwidth_bytes_per_s);
                  });
    }
  }
}

}  // namespace

void add_collective_timings(const std::string& folder, std::int64_t gpus_per_node,
                            TableBuilder& builder) {
  add_all_reduces(folder, builder);
  add_gathers(folder, builder);
  for (const std::string& path : table_paths(folder, "wideep_deepep_ll")) {
    add_deepep(path, Exchange::low_latency, gpus_per_node, builder);
  }
  for (const std::string& path : table_paths(folder, "wideep_deepep_normal")) {
    add_deepep(path, Exchange::high_throughput, gpus_per_node, builder);
  }
  for (const std::string& path : table_paths(folder, "trtllm_alltoall")) {
    add_nvlink_exchanges(path, builder);
  }
}

void add_published_timings(const std::string& ops, std::string_view gpu, TableBuilder& builder) {
  // The H800 has the H100's network, but less NVLink, so only its KV transfers carry over.
  if (gpu != "H800") {
    add_published_exchanges(ops + "/all_to_all.csv", gpu, builder);
  }
  add_published_transfers(ops + "/kv_transfer.csv", gpu, builder);
}

}  // namespace orrery::refit
