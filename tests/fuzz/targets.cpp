#include "tests/fuzz/targets.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <utility>

#include "base/document.hpp"
#include "cluster/deployment.hpp"
#include "cluster/launch/launch_keys.hpp"
#include "cost/prices/price_import.hpp"
#include "cost/resolver.hpp"
#include "jobs/calibrate/measured_runs.hpp"
#include "jobs/plan/search_space.hpp"
#include "lp/engine/modelled_engine.hpp"
#include "lp/traffic/formats/csv_trace.hpp"
#include "lp/traffic/formats/json_trace.hpp"
#include "lp/traffic/open_traffic.hpp"
#include "lp/traffic/trace/trace.hpp"
#include "spec/engine/engine_presets.hpp"
#include "spec/machine/probe.hpp"
#include "spec/machine/validate.hpp"
#include "spec/model/hugging_face.hpp"
#include "tests/support/shipped_pool.hpp"

namespace orrery::test {
namespace {

constexpr const char* fuzzed_file = "input";

bool is_taken(const std::function<void()>& read) {
  Problems problems;
  return collect(problems, read);
}

/// The files in or below a folder of the project, in order of name.
std::vector<FuzzSeed> seeds_in(const std::string& folder, std::string_view ending = "") {
  std::vector<FuzzSeed> seeds;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(source_path(folder))) {
    const std::string path = entry.path();
    if (entry.is_regular_file() && path.ends_with(ending)) {
      seeds.push_back({path, read_file(path), !entry.path().stem().string().starts_with("bad-")});
    }
  }
  std::ranges::sort(seeds, {}, &FuzzSeed::name);
  return seeds;
}

/// What ships under that name. An input can name no other file.
const Node& shipped_spec(SpecKind kind, const Node& name) {
  static std::map<std::pair<SpecKind, std::string>, Node> known;
  const std::string folder = kind == SpecKind::model ? "models/" : "engines/";
  Node& document = known[{kind, name.text()}];
  if (document.is_null() && name.text().find('/') == std::string::npos &&
      !name.text().starts_with('.')) {
    is_taken([&] {
      document = kind == SpecKind::machine ? shipped_machine(name.text())
                                           : shipped_file(folder + name.text());
    });
  }
  if (document.is_null()) {
    known.erase({kind, name.text()});
    throw InputError(name.where(), "it does not ship", "");
  }
  return document;
}

/// Sizes and prices a pool and, if it fits, has it serve a few short requests.
void try_pool(const MachineSpec& machine, const ModelShape& model, const Fields& keys,
              const Problems& problems) {
  Problems warnings;
  const Node& presets = shipped_spec(SpecKind::engine, keys.text("engine").value_or("vllm"));
  const EngineSettings settings =
      resolve_engine_settings(keys, read_engine_presets(presets), machine, model, warnings);
  throw_if_any(problems);
  const MemoryPlan memory = plan_memory(machine, model, settings);
  if (const auto misfit = check_fit(machine, model, settings, {})) {
    throw InputError({*misfit});
  }
  const CostResolver resolver(machine, model, settings);
  resolver.price({.decode_requests = 1, .decode_context_tokens = 9});
  if (settings.pipeline_parallel_size == 1 && settings.role == PoolRole::both) {
    const KvLayout kv = kv_layout(model, settings, memory);
    ModelledEngine engine(settings, kv, *resolver.plan());
    for (const Request& request :
         {Request{0, Time(), 40, 9}, {1, Time(), 1, 1}, {2, Time(), 300, 20}}) {
      engine.submit({request}, Time());
    }
    for (EngineNews news; engine.quiet_until() <= max_simulated_time;) {
      engine.advance_to(engine.quiet_until(), news);
    }
  }
}

void draw_demands(TrafficSettings traffic) {
  traffic.requests = std::min<std::int64_t>(traffic.requests.value_or(8), 8);
  if (traffic.has_conversations()) {
    open_conversations(traffic, Random(0, "traffic"))->next();
    return;
  }
  const auto workload = open_workload(traffic, Random(0, "traffic"));
  while (workload->next()) {
  }
}

/// An input can name no other file.
Node shipped_trace(const Node& source) {
  return source_path(source.at("trace").text().ends_with(".csv") ? "topologies/tenants.csv"
                                                                 : "topologies/agents.jsonl");
}

void try_topology(Node document) {
  if (const Node* traffic = document.find("traffic"); traffic != nullptr) {
    document.set("traffic", with_traces_changed(*traffic, shipped_trace));
  }
  Problems problems;
  Problems warnings;
  document = without_launch_lines(document, problems);
  const Topology topology = read_topology(document, problems, warnings);
  throw_if_any(problems);
  if (document.find("search") != nullptr) {
    with_choice(document, combinations(read_search(document)).back());
  }
  const Traffic traffic = topology.traffic.value_or(Traffic());
  for (const TrafficSource& source : traffic.sources) {
    draw_demands(source.settings);
  }
  for (const PoolTopology& pool : topology.pools) {
    const Node& machine = pool.machine.is_null() ? topology.machine : pool.machine;
    const Node& model = pool.model.is_null() ? topology.model : pool.model;
    try_pool(read_machine_spec(shipped_spec(SpecKind::machine, machine)),
             read_model_shape(shipped_spec(SpecKind::model, model)), pool.keys, problems);
    const Node written = parse_document(to_yaml(Node::map({{pool.name, 1}})), "");
    if (written.find(pool.name) == nullptr) {
      throw std::logic_error("resolved.yaml would not give a pool's name back");
    }
  }
}

bool accepts_topology(const std::string& bytes) {
  return is_taken([&] { try_topology(parse_document(bytes, fuzzed_file)); });
}

/// A pasted command or script, which may write its own file of options.
bool accepts_launch(const std::string& bytes) {
  const Node pools = Node::map({{"main", Node::map({{"launch", bytes}})}});
  return is_taken([&] { try_topology(Node::map({{"machine", "h100-sxm"}, {"engines", pools}})); });
}

/// The `search` section of a sweep, whose first and last rows are tried.
bool accepts_sweep(const std::string& bytes) {
  static const Node base = parse_document(
      "{model: qwen3-8b, machine: h100-sxm, traffic: {requests: 9, rate: 2}, engines: {main: {}}}",
      "base");
  return is_taken([&] {
    const Node topology = Node(base).set("search", parse_document(bytes, fuzzed_file));
    const std::vector<Choice> rows = combinations(read_search(topology, SearchFor::sweep));
    try_topology(with_choice(base, rows.front()));
    try_topology(with_choice(base, rows.back()));
  });
}

/// Writes what follows the first form feed to a scratch file, and returns what is before it.
std::string with_file_beside(const std::string& bytes, const ScratchFolder& folder,
                             const std::string& name) {
  const std::size_t end = std::min(bytes.find('\f'), bytes.size());
  folder.write(name, bytes.substr(std::min(end + 1, bytes.size())));
  return bytes.substr(0, end);
}

/// A `traffic` section, with its classes, rate curves and columns; then the trace that it names.
bool accepts_traffic(const std::string& bytes) {
  static const ScratchFolder folder;
  const TrafficOptions options{.folder_of = [](const Node&) { return folder.path(); },
                               .has_several_models = true,
                               .has_lora = true};
  Problems problems;
  Problems warnings;
  Traffic traffic;
  collect(problems, [&] {
    const Node section = parse_document(with_file_beside(bytes, folder, "trace"), fuzzed_file);
    traffic = read_traffic(with_traces_changed(section, [](const Node&) { return Node("trace"); }),
                           options, problems, warnings);
  });
  if (!problems.empty()) {
    return false;
  }
  // The resolved.yaml of traffic that was taken must be taken too.
  read_traffic(parse_document(to_yaml(to_node(traffic)), "resolved"), options, problems, warnings);
  throw_if_any(problems);
  return is_taken([&] {
    for (const TrafficSource& source : traffic.sources) {
      draw_demands(source.settings);
    }
  });
}

/// A model's shape or config.json, or else a machine.
bool accepts_spec(const std::string& bytes) {
  static const ShippedPool usual("llama-3.1-8b", "{}");
  return is_taken([&] {
    const Node document = parse_document(bytes, fuzzed_file);
    MachineSpec machine = usual.machine;
    machine.device.memory.capacity_bytes = std::int64_t{1} << 42;  // Room for the largest model.
    ModelShape model = usual.model;
    if (is_hugging_face_config(document)) {
      model = read_model_shape(shape_from_hugging_face(document, {}));
    } else if (document.find("layers") != nullptr) {
      model = read_model_shape(document);
    } else {
      SpecRefusals refusals;
      const Fragment fragment = read_fragment(document, fuzzed_file, refusals);
      throw_if_any(as_problems(validate_machine(fragment, {}, refusals).refusals));
      machine = read_machine_spec(to_document(fragment));
    }
    Problems problems;
    try_pool(machine, model, Fields(Node::map(), engine_keys(), "", problems), problems);
  });
}

bool accepts_trace(const std::string& bytes) {
  return is_taken([&] {
    std::istringstream start(bytes);
    std::istringstream in(bytes);
    std::unique_ptr<TraceRows> rows;
    if (!is_json_trace(start, fuzzed_file)) {
      rows = read_csv_trace(in, fuzzed_file);
    } else if (auto json = read_json_trace(in, fuzzed_file, {});
               json->traits().format != TraceFormat::weka) {
      rows = std::move(json);
    } else {
      for (std::uint64_t speaker = 0; auto log = json->next_log(speaker + 1);) {
        conversation_of(std::move(*log), Speedup(0.5), speaker);
      }
      return;
    }
    TrafficSettings traffic{.trace = TraceSettings{.speedup = 0.5, .survey = survey_trace(*rows)}};
    const auto workload = open_workload(traffic, Random(0, "traffic"));
    Time last;
    while (const auto demand = workload->next()) {
      if (demand->at < std::exchange(last, demand->at)) {
        throw std::logic_error("a trace is replayed out of order");
      }
    }
    if (traffic.has_conversations()) {
      const auto conversations = open_conversations(traffic, Random(0, "traffic"));
      while (conversations->next()) {
      }
    }
  });
}

/// A price list, or else files of timings with a form feed between them.
bool accepts_prices(const std::string& bytes) {
  static const ShippedPool pool("llama-3.1-8b", "{max_num_seqs: 4}");
  return is_taken([&] {
    Node document;
    if (bytes.starts_with("schema_version")) {
      document = parse_document(bytes, fuzzed_file);
    } else {
      std::vector<Timing> timings;
      std::istringstream files(bytes);
      for (std::string file; std::getline(files, file, '\f');) {
        std::ranges::copy(read_timings(file, fuzzed_file), std::back_inserter(timings));
      }
      document = to_node(PriceList{Node::map({{"authored_by", "a test"}}),
                                   subject_of(pool.machine, pool.model, pool.settings),
                                   import_tables(timings, pool.model, pool.settings).tables});
    }
    const PriceList list = read_price_list(document);
    const CostResolver resolver(pool.machine, pool.model, pool.settings, &list);
    const std::array<PrefillChunk, 2> chunks{{{6, 2}, {3, 0}}};
    for (const BatchView& batch : {BatchView{2, 90}, BatchView{0, 0, chunks}, {2, 90, chunks}}) {
      CostTally tally;
      if (resolver.plan()->price_ns(batch, tally) < 0 || resolver.price(batch).terms().empty()) {
        throw std::logic_error("a step has no price");
      }
    }
  });
}

/// A benchmark's result, and then AIPerf's records; or else the log of vLLM's start-up.
bool accepts_results(const std::string& bytes) {
  static const ScratchFolder folder;
  const std::string result = folder.write("r.json", with_file_beside(bytes, folder, "r.jsonl"));
  std::istringstream log(bytes);
  return read_result_file(result).problems.empty() || is_taken([&] {
           probe_document({"new", "2025-01-01", {}, {read_startup_log(log, fuzzed_file)}});
         });
}

std::vector<FuzzSeed> spec_seeds() {
  std::vector<FuzzSeed> seeds = seeds_in("configs/models");
  for (const char* name : {"h100-sxm", "mi325x"}) {
    seeds.push_back({name, to_yaml(shipped_machine(name))});
  }
  return seeds;
}

}  // namespace

std::vector<FuzzSeed> FuzzTarget::seeds() const {
  std::vector<FuzzSeed> all = own_seeds != nullptr ? own_seeds() : std::vector<FuzzSeed>();
  if (const std::string folder = "tests/fuzz/cases/" + name;
      std::filesystem::exists(source_path(folder))) {
    std::ranges::move(seeds_in(folder), std::back_inserter(all));
  }
  return all;
}

std::span<const FuzzTarget> fuzz_targets() {
  static const std::vector<FuzzTarget> targets{
      {"topology", accepts_topology, [] { return seeds_in("topologies", ".yaml"); }},
      {"launch", accepts_launch},
      {"sweep", accepts_sweep},
      {"traffic", accepts_traffic},
      {"spec", accepts_spec, spec_seeds},
      {"trace", accepts_trace, [] { return seeds_in("topologies", ".jsonl"); }},
      {"prices", accepts_prices},
      {"results", accepts_results},
      {"request", accepts_request},
      {"wire", accepts_frame, frame_seeds},
  };
  return targets;
}

}  // namespace orrery::test

namespace {

const orrery::test::FuzzTarget* chosen_target = nullptr;

}  // namespace

/// libFuzzer's set-up: ORRERY_FUZZ names the target, whose seeds go to the folder ORRERY_CORPUS.
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  const char* name = std::getenv("ORRERY_FUZZ");
  const auto targets = orrery::test::fuzz_targets();
  const auto found =
      std::ranges::find(targets, name != nullptr ? name : "", &orrery::test::FuzzTarget::name);
  if (found == targets.end()) {
    std::fputs("ORRERY_FUZZ names no target.\n", stderr);
    std::exit(2);
  }
  chosen_target = &*found;
  if (const char* corpus = std::getenv("ORRERY_CORPUS")) {
    int count = 0;
    for (const auto& seed : found->seeds()) {
      std::ofstream(std::string(corpus) + "/seed-" + std::to_string(++count)) << seed.bytes;
    }
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  chosen_target->accepts({bytes, size});
  return 0;
}
