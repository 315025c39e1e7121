#include <doctest/doctest.h>
#include <fmt/core.h>

#include <map>

#include "cost/cost_wire.hpp"
#include "cost/prices/price_import.hpp"
#include "cost/prices/price_table.hpp"
#include "cost/resolver.hpp"
#include "lp/runtime/random.hpp"
#include "schema/wire.hpp"
#include "tests/support/shipped_pool.hpp"

namespace orrery::test {
namespace {

constexpr const char* list_heading = R"(schema_version: 1
provenance: {authored_by: Orrery}
measured_for: {machine: h100-sxm, model: llama-3.1-8b, tensor_parallel_size: 2, dtype: bfloat16}
)";

std::string table_text(const std::string& name, const std::string& columns, std::string rows) {
  for (std::size_t at = 0; (at = rows.find('|')) != std::string::npos;) {
    rows.replace(at, 1, "\n      ");
  }
  return fmt::format("  {}:\n    rows: |\n      {},time_us\n      {}\n", name, columns, rows);
}

/// Round figures, so that cases can be worked by hand. It has no all-reduce and no mixed attention.
std::string operator_list_text() {
  return std::string(list_heading) + "from_law: [sampling]\ntables:\n" +
         table_text("elementwise", "tokens", "1,100|8,100|1008,1100") +
         table_text("attention.projection", "tokens", "1,1000|8,1000|1008,3000") +
         table_text("mlp", "tokens", "1,4000|8,4000|16,4800|1008,14720") +
         table_text("lm_head", "requests", "1,300|8,370|64,930") +
         table_text("attention.prefill", "prefill_tokens,prefill_cached_tokens",
                    "10,0,50|1010,0,1050|10,1000,150|1010,1000,3150") +
         table_text("attention.decode", "decode_requests,decode_context_tokens",
                    "1,100,110|1,1000,200|8,800,180|8,8000,900|64,6400,740|64,64000,6500");
}

std::string mixed_table_text() {
  return table_text("attention.mixed",
                    "decode_requests,prefill_tokens,prefill_cached_tokens,decode_context_tokens",
                    "8,10,0,800,450|8,10,0,8000,2050|8,1010,0,800,1450|8,1010,0,8000,3050");
}

std::string step_list_text() {
  return std::string(list_heading) + "tables:\n" +
         table_text("step.decode", "decode_requests,decode_context_tokens",
                    "1,10,5000|1,1010,6000|9,90,7000|9,9090,12000") +
         table_text("step.prefill", "prefill_tokens,prefill_cached_tokens",
                    "100,0,9000|500,0,25000");
}

PriceList list_from(const std::string& text) {
  return read_price_list(parse_document(text, "prices.yaml"));
}

/// The pool that the lists above were measured for, with a fitted law that covers short contexts.
struct ListedPool : ShippedPool {
  ListedPool() : ShippedPool("llama-3.1-8b", "tensor_parallel_size: 2") {
    machine.fitted_law.emplace();
    machine.fitted_law->gap_s = 50e-6;
    machine.fitted_law->max_step_tokens = 512;
    machine.fitted_law->max_requests = 256;
    machine.fitted_law->max_context_tokens = 600;
  }

  CostResolver with(const std::string& list_text) const {
    const PriceList list = list_from(list_text);
    return {machine, model, settings, &list};
  }
};

CostTerm term_named(const StepCost& cost, const std::string& name) {
  const auto found = std::ranges::find(cost.terms(), name, &CostTerm::name);
  REQUIRE_MESSAGE(found != cost.terms().end(), name);
  return *found;
}

void check_term(const StepCost& cost, const std::string& name, double us, Species species) {
  CAPTURE(name);
  CHECK(term_named(cost, name).seconds * 1e6 == doctest::Approx(us).epsilon(1e-12));
  CHECK(term_named(cost, name).provenance.species() == species);
}

std::string refusals_in(const StepCost& cost) {
  return describe(cost.terms().front().provenance.refusals());
}

/// The step in the plan has the explained duration, and its tally the explained provenance.
void check_listed_step(const CostResolver& resolver, const PricePlan& plan, const BatchView& batch,
                       std::map<Species, int>& seen) {
  const StepCost explained = resolver.price(batch);
  CostTally tally;
  REQUIRE(plan.price_ns(batch, tally) == explained.duration_ns());
  const CostMix mix = resolver.mix({&tally, 1});
  REQUIRE(mix.steps == 1);
  REQUIRE(mix.total_ns == static_cast<double>(explained.duration_ns()));
  std::array<double, species_names.size()> ns_by_species{};
  Refusals refusals;
  for (const CostTerm& part : explained.terms()) {
    REQUIRE(std::ranges::count(plan.paths(), part.provenance) == 1);
    ns_by_species[static_cast<std::size_t>(part.provenance.species())] += part.seconds * 1e9;
    refusals = part.provenance.refused() ? part.provenance.refusals() : refusals;
    ++seen[part.provenance.species()];
  }
  for (std::size_t species = 0; species < ns_by_species.size(); ++species) {
    REQUIRE(std::abs(mix.ns_by_species[species] - ns_by_species[species]) < term::count);
  }
  REQUIRE(mix.refusals.size() == refusals.size());
  REQUIRE(plan.first_refusal(tally).value_or("") ==
          (refusals.empty() ? "" : describe(refusals[0])));
}

void check_listed_run(const CostResolver& resolver, const PricePlan& plan, BatchView batch,
                      std::size_t taken) {
  DecodeRun run;
  plan.price_decode_run(batch, 12, run);
  CostTally at_once;
  plan.tally_decode_run(run, taken, at_once);
  CostTally one_by_one;
  for (std::size_t step = 0; step < 12; ++step) {
    REQUIRE(run.durations_ns()[step] == resolver.price(batch).duration_ns());
    if (step < taken) {
      plan.price_ns(batch, one_by_one);
    }
    batch.decode_context_tokens += batch.decode_requests;
  }
  REQUIRE(at_once == one_by_one);
}

ImportedTables imported(const ShippedPool& pool, const std::vector<std::string>& files) {
  std::vector<Timing> timings;
  for (const std::string& file : files) {
    const std::vector<Timing> more = read_timings(file, "timings.csv");
    timings.insert(timings.end(), more.begin(), more.end());
  }
  return import_tables(timings, pool.model, pool.settings);
}

/// The rows as "KEY KEY KEY KEY: MICROSECONDS".
std::string rows_text(const ListedTable& table) {
  std::string text;
  for (const auto& [keys, seconds] : table.rows) {
    text += fmt::format("{}{} {} {} {}: {:.6g}", text.empty() ? "" : ", ", keys[0], keys[1],
                        keys[2], keys[3], seconds * 1e6);
  }
  return text;
}

TEST_CASE("a table gives back a function that is linear in each key, and nothing outside") {
  const auto truth = [](const PriceTable::Key& key) {
    return 5 + key[0] * key[3] + 2 * key[1] * key[2] + key[0] * key[1];
  };
  std::vector<PriceTable::Point> points;
  for (int index = 0; index < 81; ++index) {
    // The inner keys differ from one outer key to the next, so the points are no grid.
    const int outer = index / 27;
    const std::array<double, 3> along{0, 2.0 + outer, 10};
    const PriceTable::Key key{along[outer], along[index / 9 % 3], along[index / 3 % 3],
                              along[index % 3]};
    points.push_back({key, truth(key)});
  }
  const PriceTable table(4, points);
  for (const auto& [key, seconds] : points) {
    CHECK((table.find(key)->seconds == seconds && table.find(key)->is_exact));
  }
  Random random(1, "table");
  for (int round = 0; round < 500; ++round) {
    PriceTable::Key key;
    std::ranges::generate(key, [&] { return static_cast<double>(random() % 12) - 0.5; });
    const auto price = table.find(key);
    REQUIRE(price.has_value() == (std::ranges::min(key) > 0 && std::ranges::max(key) < 10));
    CHECK((!price || (!price->is_exact && price->seconds == doctest::Approx(truth(key)))));
  }
}

TEST_CASE("a table looks past a neighbour that lacks the other key, but not over an edge") {
  const PriceTable table(2,
                         {{{1, 10}, 1}, {{1, 20}, 3}, {{2, 50}, 99}, {{3, 10}, 5}, {{3, 20}, 7}});
  CHECK(table.find({2, 15})->seconds == 4);
  CHECK_FALSE(table.find({2, 30}).has_value());
  CHECK_FALSE(table.find({1.5, 50}).has_value());
  CHECK_FALSE(PriceTable().find({}).has_value());
}

TEST_CASE("a price list reads back as it was written") {
  const PriceList list = list_from(operator_list_text() + mixed_table_text());
  const std::string text = to_yaml(to_node(list));
  CHECK_CONTAINS(text, "rows: |\n      tokens,time_us\n      1,100.000\n");
  CHECK(list_from(text).tables == list.tables);
  CHECK(to_yaml(parse_document(text, "again.yaml")) == text);
}

TEST_CASE("a price list's faults come at once, each with its line") {
  const std::string message = refusal_of([] {
    list_from(std::string(list_heading) + "from_law: [mlp, lm_hed]\ntables:\n" +
              table_text("mlp", "tokens", "1,5") +
              table_text("elementwise", "tokens", "1,5|1,6|0,5|2,0|3,nan|4,1e300") +
              table_text("sampling", "tokens", "1,5") + "  mlp.expert: {}\n");
  });
  for (const char* part :
       {":4: from_law has mlp, which a table prices", ":4: from_law has the unknown operator",
        ":14: tables.elementwise: tokens", "an earlier row", ":15: tables.elementwise: tokens",
        ":16: tables.elementwise: time_us", ":17: ", ":18: ", "no column 'requests'",
        "mlp.experts"}) {
    CHECK_CONTAINS(message, part);
  }
  CHECK_CONTAINS(
      refusal_of([] { list_from(step_list_text() + table_text("mlp", "tokens", "1,5")); }),
      "both operators and whole steps");
  CHECK_CONTAINS(refusal_of([] { list_from("schema_version: 2"); }), "schema_version");
  CHECK_CONTAINS(refusal_of([] { list_from("schema_version: 1"); }), "provenance is missing");
}

TEST_CASE("an exact key is measured, one between keys is interpolated, and neither is refused") {
  const ListedPool pool;
  const CostResolver resolver = pool.with(operator_list_text());
  // Five requests are padded to a graph of eight tokens.
  const BatchView batch{5, 2500};
  const StepCost cost = resolver.price(batch);
  check_term(cost, "mlp", 4000, Species::measured);
  check_term(cost, "lm_head", 340, Species::interpolated);
  check_term(cost, "attention.decode", 100 + 2500 * 0.1, Species::interpolated);
  CHECK(describe(term_named(cost, "mlp").provenance) == "measured via price_list/exact");
  CHECK(term_named(cost, "lm_head").provenance.source() == "price_list/interpolated");
  const StepCost by_law = CostResolver(pool.machine, pool.model, pool.settings).price(batch);
  for (const char* name : {"collective.all_reduce", "sampling", "host"}) {
    check_term(cost, name, term_named(by_law, name).seconds * 1e6, Species::fitted);
    CHECK(term_named(cost, name).provenance.source() == "price_list/fitted_law");
  }
  CostTally tally;
  resolver.plan()->price_ns(batch, tally);
  const Node mix = to_node(summary_of(resolver.mix({&tally, 1})));
  CHECK(as_number(mix.at("seconds_by_species").at("measured")) == 5100e-6);
  CHECK(as_number(mix.at("seconds_by_species").at("interpolated")) == 690e-6);
  CHECK(as_number(mix.at("seconds_by_species").at("fitted")) > 50e-6);
  CHECK(as_number(mix.at("refused_step_fraction")) == 0);
  CHECK(as_boolean(mix.at("admissible")) == true);
}

TEST_CASE("attention over chunks, alone and beside decodes") {
  const ListedPool pool;
  const std::array<PrefillChunk, 2> chunks{{{110, 500}, {510, 0}}};
  const CostResolver apart = pool.with(operator_list_text());
  // 300 and 550, less the kernel's fixed 50 for the second.
  check_term(apart.price({8, 8000, chunks}), "attention.prefill", 800, Species::interpolated);
  check_term(apart.price({8, 8000, chunks}), "attention.decode", 900, Species::measured);
  // The larger chunk takes 2550 with the decodes, and 550 without.
  check_term(pool.with(operator_list_text() + mixed_table_text()).price({8, 8000, chunks}),
             "attention.decode", 2000, Species::interpolated);

  PriceList whole_prompts = list_from(operator_list_text());
  whole_prompts.tables[listed::attention_prefill].rows.resize(2);
  // The second half of a prompt has three quarters of its pairs.
  const PrefillChunk half{505, 505};
  check_term(CostResolver(pool.machine, pool.model, pool.settings, &whole_prompts)
                 .price({0, 0, {&half, 1}}),
             "attention.prefill", 50 + 750, Species::interpolated);
}

TEST_CASE("a step that the list declines has the law's price, and names the table") {
  const ListedPool pool;
  const BatchView far{8, 8008};
  const StepCost cost = pool.with(operator_list_text()).price(far);
  CHECK(cost.total_s() ==
        CostResolver(pool.machine, pool.model, pool.settings).price(far).total_s());
  CHECK(cost.terms().front().provenance.source() == "fitted_law");
  CHECK(refusals_in(cost) ==
        "price_list: the step is outside what was measured of attention.decode "
        "(decode_requests 1 to 64, mean context 100 to 1000)");
  std::string lacking = operator_list_text();
  lacking.erase(lacking.find("from_law"), std::string("from_law: [sampling]").size());
  CHECK(refusals_in(pool.with(lacking).price({8, 800})) ==
        "price_list: it has no table for sampling");
}

TEST_CASE("a list of another deployment is declined by name") {
  ListedPool pool;
  pool.machine.name = "other";
  pool.resolve("{tensor_parallel_size: 4, kv_cache_dtype: fp8}");
  const CostResolver resolver = pool.with(operator_list_text());
  std::map<Species, int> seen;
  check_listed_step(resolver, *resolver.plan(), {8, 800}, seen);
  CHECK(refusals_in(resolver.price({8, 800})) ==
        "price_list: it was measured for machine h100-sxm, not other, and for "
        "tensor_parallel_size 2, not 4, and for kv_cache_dtype auto, not fp8");
  const PriceSubject measured = subject_of(pool.machine, pool.model, pool.settings);
  CHECK_FALSE(difference(measured, measured).has_value());
  ++pool.model.vocab_size;
  CHECK_FALSE(difference(measured, subject_of(pool.machine, pool.model, pool.settings)));
  pool.model.vocab_size *= 2;
  CHECK_CONTAINS(*difference(measured, subject_of(pool.machine, pool.model, pool.settings)),
                 "model_parameters");
}

TEST_CASE("a list declines a layout that it was not measured in") {
  ListedPool pool;
  pool.settings.pipeline_parallel_size = 2;
  CHECK(refusals_in(pool.with(operator_list_text()).price({8, 800})) ==
        "price_list: it was measured without pipeline_parallel_size");
  pool.settings.pipeline_parallel_size = 1;
  pool.settings.kv_offloading_size = 1;
  CHECK(refusals_in(pool.with(step_list_text()).price({9, 90})) ==
        "price_list: it was measured without kv_offloading_size");
  const CostResolver by_operator = pool.with(operator_list_text());
  const BatchView loading{8, 800, {}, 0, 0, 64};
  std::map<Species, int> seen;
  check_listed_step(by_operator, *by_operator.plan(), loading, seen);
  CHECK(refusals_in(by_operator.price(loading)).empty());
  CHECK(by_operator.price(loading).total_s() > by_operator.price({8, 800}).total_s());
}

TEST_CASE("a whole step is one term") {
  const CostResolver resolver = ListedPool().with(step_list_text());
  CHECK(resolver.price({9, 90}).terms().size() == 1);
  check_term(resolver.price({9, 90}), "step", 7000, Species::measured);
  check_term(resolver.price({5, 2550}), "step", (5500 + 9500) / 2.0, Species::interpolated);
  const std::array<PrefillChunk, 2> chunks{{{100, 0}, {200, 0}}};
  check_term(resolver.price({0, 0, chunks}), "step", 17'000, Species::interpolated);
  CHECK(refusals_in(resolver.price({1, 10, chunks})) ==
        "price_list: it has no table for step.mixed");
}

TEST_CASE("the first refusal is the earliest, also inside a decode run") {
  const auto plan = ListedPool().with(operator_list_text()).plan();
  DecodeRun run;
  plan->price_decode_run({8, 7984}, 10, run);
  CostTally tally;
  plan->tally_decode_run(run, 3, tally);
  CHECK_FALSE(plan->first_refusal(tally).has_value());
  plan->tally_decode_run(run, 4, tally);
  plan->price_ns({2000, 200'000}, tally);
  CHECK_CONTAINS(plan->first_refusal(tally).value_or(""), "attention.decode");
}

TEST_CASE("with a price list, the plan equals the explained cost, in runs and over the wire") {
  Random random(7, "price lists");
  const auto below = [&](std::uint64_t limit) {
    return static_cast<std::int64_t>(random() % limit);
  };
  std::map<Species, int> seen;
  for (int variant = 0; variant < 6; ++variant) {
    ListedPool pool;
    if (variant >= 3) {
      pool.machine.fitted_law.reset();
      pool.settings.async_scheduling = false;
    }
    const CostResolver resolver =
        pool.with(std::array{operator_list_text(), operator_list_text() + mixed_table_text(),
                             step_list_text()}[variant % 3]);
    const Frame frame = encode<wire::PricePlan>([&](auto out) { to_wire(*resolver.plan(), out); });
    const PricePlan sent = from_wire(Decoded<wire::PricePlan>(frame).root());
    for (int round = 0; round < 150; ++round) {
      const PricePlan& plan = round % 2 == 0 ? sent : *resolver.plan();
      const std::int64_t requests = below(3) == 0 ? 8 : 1 + below(below(2) == 0 ? 9 : 70);
      const BatchView decodes{requests,
                              requests * (below(2) == 0 ? 990 + below(25) : 90 + below(600))};
      std::vector<PrefillChunk> chunks(1 + below(3));
      std::ranges::generate(chunks, [&] {
        return PrefillChunk{1 + below(400), below(2) * below(1100)};
      });
      check_listed_step(resolver, plan, decodes, seen);
      check_listed_step(resolver, plan, {0, 0, chunks}, seen);
      check_listed_step(resolver, plan, {requests, decodes.decode_context_tokens, chunks}, seen);
      check_listed_run(resolver, plan, decodes, below(13));
    }
  }
  CHECK(seen.size() == species_names.size());
}

TEST_CASE("an LLMServingSim profile is summed over the layers") {
  const ShippedPool pool("qwen3-32b", "tensor_parallel_size: 2");
  const std::string dense =
      "layer,tokens,time_us\nembedding,4,3\nlayernorm,4,1\nqk_norm,4,2\nrotary_emb,4,4\nact_fn,4,"
      "8\n"
      "final_layernorm,4,5\nqkv_proj,4,20\no_proj,4,10\ngate_up_proj,4,100\n";
  const std::string per_sequence = "layer,sequences,time_us\nlm_head,2,500\nsampler,2,12\n";
  const std::string attention =
      "prefill_chunk,kv_prefill,n_decode,kv_decode,time_us\n0,0,2,16,10\n32,64,0,0,20\n32,64,2,16,"
      "40\n";
  const ListedTables tables =
      imported(pool, {dense + "down_proj,4,50\n", per_sequence, attention}).tables;
  CHECK(rows_text(tables[listed::elementwise]) == "4 0 0 0: 1160");  // 3 + 64 x 18 + 5
  CHECK(rows_text(tables[listed::attention_projection]) == "4 0 0 0: 1920");
  CHECK(rows_text(tables[listed::mlp]) == "4 0 0 0: 9600");
  CHECK(rows_text(tables[listed::lm_head]) == "2 0 0 0: 500");
  CHECK(rows_text(tables[listed::sampling]) == "2 0 0 0: 12");
  CHECK(rows_text(tables[listed::attention_decode]) == "2 34 0 0: 640");
  CHECK(rows_text(tables[listed::attention_prefill]) == "32 64 0 0: 1280");
  CHECK(rows_text(tables[listed::attention_mixed]) == "2 32 64 34: 2560");
  CHECK_FALSE(tables[listed::mlp].is_interpolated);
  CHECK_CONTAINS(refusal_of([&] {
                   imported(pool, {dense, per_sequence, attention});
                 }),
                 "down_proj");
  CHECK_CONTAINS(refusal_of([&] {
                   imported(pool, {dense, attention});
                 }),
                 "without per_sequence.csv");
  CHECK_CONTAINS(refusal_of([&] {
                   imported(pool, {dense + "down_proj,4,50\nconv,4,9\n", per_sequence, attention});
                 }),
                 "unknown layer");

  ShippedPool sparse = pool;
  sparse.reshape("experts: {layers: 64, count: 4, active: 2, intermediate_size: 512}");
  const std::string moe = "tokens,activated_experts,time_us\n4,2,100\n4,4,180\n";
  // Four tokens touch 4 x (1 - 1/16) = 3.75 experts.
  CHECK(
      rows_text(imported(sparse, {dense, per_sequence, attention, moe}).tables[listed::experts]) ==
      "4 0 0 0: 10880");
}

TEST_CASE("aiconfigurator's tables are read at the shapes of one GPU") {
  const ShippedPool pool("llama-3.1-8b", "tensor_parallel_size: 2");
  // The attention's matrices are 4096 by 3072 and 2048 by 4096; the MLP's 4096 by 14336 and 7168
  // by 4096.
  const std::string gemm =
      "gemm_dtype,m,n,k,latency\nbfloat16,8,3072,4096,0.01\nbfloat16,8,4096,2048,0.02\n"
      "bfloat16,8,12288,4096,0.03\nbfloat16,8,16384,4096,0.05\nbfloat16,8,4096,7168,0.06\n"
      "fp8,8,3072,4096,9\n";
  const std::string heading =
      "batch_size,isl,num_heads,num_key_value_heads,head_dim,kv_cache_dtype,step,";
  const std::string context = heading +
                              "window_size,latency\n1,512,16,4,128,bfloat16,0,0,0.1\n"
                              "1,512,16,4,128,bfloat16,0,128,9\n1,512,16,4,128,fp8,0,0,9\n"
                              "1,512,32,8,128,bfloat16,0,0,9\n2,512,16,4,128,bfloat16,0,0,9\n";
  const std::string generation = heading + "latency\n4,1,16,4,128,bfloat16,63,0.02\n";
  const std::string all_reduce =
      "num_gpus,message_size,latency,backend\n2,8192,0.005,vllm_graph\n2,8192,9,vllm_eager\n"
      "4,8192,9,vllm_graph\n";
  const auto [source, tables, warnings] = imported(pool, {gemm, context, generation, all_reduce});
  CHECK(rows_text(tables[listed::attention_projection]) == "8 0 0 0: 960");
  CHECK_FALSE(tables[listed::attention_projection].is_interpolated);
  CHECK(rows_text(tables[listed::mlp]) == "8 0 0 0: 3200");
  CHECK(tables[listed::mlp].is_interpolated);
  CHECK(rows_text(tables[listed::all_reduce]) == "2 0 0 0: 320");
  CHECK(rows_text(tables[listed::attention_prefill]) == "512 0 0 0: 3200");
  CHECK(rows_text(tables[listed::attention_decode]) == "4 256 0 0: 640");
  CHECK((tables[listed::lm_head].from_law && tables[listed::elementwise].from_law));
  REQUIRE(warnings.size() == 1);
  CHECK_CONTAINS(warnings.front().cause, "lm_head is left to the law");
}

TEST_CASE("a kernel table's row with a spoilt type is refused, not passed over") {
  const std::string message = refusal_of([] {
    read_timings("gemm_dtype,m,n,k,latency\nFP8_block,1,1,1,1\n**fp8**,1,1,1,1\n,1,1,1,1\n", "t");
  });
  CHECK(message.starts_with("t:3: gemm_dtype '**fp8**' is not a plain name"));
  CHECK_CONTAINS(message, "t:4: gemm_dtype ''");
}

TEST_CASE("a step log keeps the median of each key, and refuses steps that cannot be") {
  const ShippedPool pool("llama-3.1-8b", "");
  const std::string heading =
      "decode_requests,decode_context_tokens,prefill_tokens,prefill_cached_tokens,step_ms\n";
  const std::string log =
      heading + "2,50,0,0,900\n2,50,0,0,5\n2,50,0,0,6\n0,0,64,16,7\n2,50,64,16,8\n";
  const ListedTables tables = imported(pool, {log}).tables;
  CHECK(rows_text(tables[listed::step_decode]) == "2 50 0 0: 6000");
  CHECK(rows_text(tables[listed::step_prefill]) == "64 16 0 0: 7000");
  CHECK(rows_text(tables[listed::step_mixed]) == "2 64 16 50: 8000");
  const std::string message = refusal_of(
      [&] { imported(pool, {heading + "0,0,0,0,1\n4,3,0,0,1\n1,1,0,5,1\n1,1,0,0,-1\n"}); });
  for (const char* part : {":2: decode_requests", ":3: decode_context_tokens",
                           ":4: prefill_cached_tokens", ":5: step_ms"}) {
    CHECK_CONTAINS(message, part);
  }
  CHECK_CONTAINS(refusal_of([&] {
                   imported(pool, {log, "layer,tokens,time_us\nx,1,1\n"});
                 }),
                 "two sources");
}

}  // namespace
}  // namespace orrery::test
