#pragma once

#include "tools/refit/table_builder.hpp"

namespace orrery::refit {

// Each of these throws InputError. A `folder` holds one GPU's tables from NVIDIA's aiconfigurator.

void add_product_timings(const std::string& folder, TableBuilder& builder);
void add_expert_timings(const std::string& folder, TableBuilder& builder);
void add_attention_timings(const std::string& folder, TableBuilder& builder);
/// All-reduces and exchanges.
void add_collective_timings(const std::string& folder, std::int64_t gpus_per_node,
                            TableBuilder& builder);

/// The exchanges and KV transfers that their libraries' makers have published for this `gpu`, from
/// the two tables of the folder `ops`.
void add_published_timings(const std::string& ops, std::string_view gpu, TableBuilder& builder);

/// One folder of LLMServingSim's tables, for the dense model that `shard` describes.
void add_llmservingsim_timings(const std::string& folder, const GpuShard& shard,
                               TableBuilder& builder);

}  // namespace orrery::refit
