#include "cluster/deployment.hpp"

#include <algorithm>

#include "clock/addresses.hpp"
#include "cost/resolver.hpp"
#include "cost/resolver_actor.hpp"
#include "spec/engine/engine_presets.hpp"
#include "spec/model/hugging_face_ids.hpp"
#include "spec/registry_actor.hpp"

namespace orrery {
namespace {

static_assert(first_resolver_address + max_pools < guest_address);

class DeploymentResolver {
 public:
  DeploymentResolver(Deployment& deployment, ServiceActors& services, Problems& problems,
                     Problems& warnings)
      : deployment_(deployment), services_(services), problems_(problems), warnings_(warnings) {}

  void resolve(const Topology& topology) {
    const LoadedSpec model = load(SpecKind::model, topology.model);
    const LoadedSpec machine = load(SpecKind::machine, topology.machine);
    deployment_ = {model.document, machine.document, model.digest, machine.digest};
    deployment_.extensions = topology.extensions;
    add_pools(topology.pools);
    deployment_.machine = read_machine_spec(machine.document);
    if (const ModelShape& shape = deployment_.model;
        shape.vision_parameters + shape.audio_parameters > 0) {
      warnings_.push_back(
          {topology.model.where(),
           in_quotes(shape.name) + " has encoders, whose weights are counted, but images" +
               (shape.audio_parameters > 0 ? " and audio" : "") + " are not simulated",
           "Requests are text only. Add an image's tokens to the input length to size for it."});
    }
  }

  void check_model(const Node& reference) {
    const LoadedSpec model = load(SpecKind::model, reference);
    if (!model.document.is_null() && model.digest != deployment_.model_digest) {
      problems_.push_back({reference.where(),
                           "the run serves another model: " + deployment_.model.name,
                           "Remove the key."});
    }
  }

  void add_pools(const std::vector<PoolTopology>& pools) {
    for (const PoolTopology& pool : pools) {
      collect(problems_, [&] { add_pool(pool); });
    }
    if (problems_.empty() && !pools.empty()) {
      const auto split = std::ranges::find_if(
          pools, [](const PoolTopology& pool) { return pool.keys.has("role"); });
      if (auto problem = check_roles(
              deployment_.pools, (split != pools.end() ? *split : pools[0]).keys.where("role"))) {
        problems_.push_back(*problem);
      }
      for (const Pool& prefill : deployment_.pools) {
        for (const Pool& decode : deployment_.pools) {
          check_kv_transfer(prefill, decode, pools[0].keys.where("role"));
        }
      }
    }
    if (!problems_.empty()) {
      problems_.insert(problems_.end(), deployment_.misfits.begin(), deployment_.misfits.end());
      throw InputError(in_reading_order(problems_));
    }
    std::ranges::sort(deployment_.pools, {}, &Pool::name);
  }

 private:
  /// Says so if the real engines could not move KV from the one pool to the other.
  void check_kv_transfer(const Pool& prefill, const Pool& decode, const Location& where) {
    const EngineSettings& from = prefill.settings;
    const EngineSettings& to = decode.settings;
    if (from.role != PoolRole::prefill || to.role != PoolRole::decode) {
      return;
    }
    const std::string pair = "pools " + in_quotes(prefill.name) + " and " + in_quotes(decode.name);
    if (from.engine != to.engine ||
        (from.kv_cache_dtype == "fp8") != (to.kv_cache_dtype == "fp8")) {
      warnings_.push_back(
          {where, pair + " differ in engine or kv_cache_dtype, so real ones could not exchange KV",
           "Give them the same."});
    } else if (shipped_engine(to.engine).decode_stages_match_prefill &&
               to.pipeline_parallel_size > 1 &&
               to.pipeline_parallel_size != from.pipeline_parallel_size) {
      problems_.push_back(
          {where, pair + " differ in pipeline_parallel_size, which " + to.engine + " refuses",
           "Give the decode pool as many stages as the prefill pool, or one."});
    }
  }

  /// Its document is null if the reference is, or if it cannot be loaded.
  LoadedSpec load(SpecKind kind, const Node& reference) {
    LoadedSpec spec;
    if (!reference.is_null()) {
      collect(problems_, [&] {
        spec = load_spec(services_.registry(), kind, reference, base_folder_of(reference));
      });
    }
    return spec;
  }

  /// An EAGLE head is one layer of about the model's own sizes, which can stand in for it.
  Node draft_shape_of(const PoolTopology& declared) {
    const Node* section = declared.keys.node("speculative");
    const Node* named = section != nullptr ? section->find("model") : nullptr;
    const Node* method = named != nullptr ? section->find("method") : nullptr;
    const std::string kind = method != nullptr ? method->text() : "";
    if (named == nullptr || kind == "mtp") {
      return {};
    }
    const std::size_t before = problems_.size();
    Node shape = load(SpecKind::model, *named).document;
    if (problems_.size() > before && kind.starts_with("eagle") &&
        is_hugging_face_id(named->text())) {
      Problem missing = problems_[before];
      missing.cause = "one layer of the served model stands in for the drafter: " + missing.cause;
      warnings_.push_back(missing);
      problems_.resize(before);
    }
    return shape;
  }

  void add_pool(const PoolTopology& declared) {
    const LoadedSpec own_machine = load(SpecKind::machine, declared.machine);
    Pool pool{.name = declared.name,
              .replicas = declared.replicas,
              .machine_document = own_machine.document,
              .price_list = load(SpecKind::price_list, declared.price_list),
              .machine_digest =
                  declared.machine.is_null() ? deployment_.machine_digest : own_machine.digest,
              .joins_at = declared.joins_at,
              .leaves_at = declared.leaves_at,
              .cost_source = declared.keys.text("cost_source").value_or(""),
              .lifecycle = declared.lifecycle};
    const Node& machine =
        declared.machine.is_null() ? deployment_.machine_document : pool.machine_document;
    if (machine.is_null() || deployment_.model_document.is_null()) {
      return;
    }
    const EnginePresets& presets = shipped_engine(declared.keys.text("engine").value_or("vllm"));
    pool.engine_document = presets.document;
    pool.machine = read_machine_spec(machine);
    deployment_.model = read_model_shape(deployment_.model_document);
    const std::size_t problems_before = problems_.size();
    pool.settings = resolve_engine_settings(declared.keys, presets, pool.machine, deployment_.model,
                                            warnings_, draft_shape_of(declared));
    if (problems_.size() > problems_before || !declared.keys.is_valid()) {
      return;
    }
    pool.memory = plan_memory(pool.machine, deployment_.model, pool.settings);
    if (auto misfit = check_fit(pool.machine, deployment_.model, pool.settings,
                                declared.keys.where("tensor_parallel_size"),
                                StartupRules(presets.document))) {
      misfit->cause = "pool " + in_quotes(pool.name) + ": " + misfit->cause;
      deployment_.misfits.push_back(*misfit);
    }
    const OwnSource own =
        deployment_.extensions.cost_source(pool.cost_source, declared.keys.where("cost_source"),
                                           pool.machine, deployment_.model, pool.settings);
    attach_resolver(pool, machine, own, declared.keys.where("dtype"));
    if (pool.plan && pool.plan->list() == nullptr && !pool.price_list.document.is_null()) {
      warnings_.push_back({declared.price_list.where(),
                           "pool " + in_quotes(pool.name) + " does not use its price list: " +
                               pool.plan->paths().front().refusals().front().reason(),
                           "Give a list that was measured for this pool."});
    }
    deployment_.pools.push_back(std::move(pool));
  }

  void attach_resolver(Pool& pool, const Node& machine, const OwnSource& own,
                       const Location& where) {
    const auto like = std::ranges::find_if(deployment_.pools, [&](const Pool& other) {
      return other.plan && other.settings == pool.settings &&
             other.cost_source == pool.cost_source &&
             other.price_list.digest == pool.price_list.digest &&
             other.machine_digest == pool.machine_digest;
    });
    if (like != deployment_.pools.end()) {
      pool.resolver = like->resolver;
      pool.plan = like->plan;
      return;
    }
    pool.resolver = first_resolver_address + static_cast<Address>(deployment_.pools.size());
    services_.add(pool.resolver,
                  make_resolver_actor(machine, deployment_.model_document,
                                      to_document(pool.settings), pool.price_list.document, own));
    Problems refusals;
    collect(refusals, [&] { pool.plan = fetch_plan(services_.ask(pool.resolver), own); });
    for (const Problem& refusal : refusals) {
      deployment_.unpriced.push_back(
          {where, "pool " + in_quotes(pool.name) + ": " + refusal.cause, refusal.remedy});
    }
  }

  /// Each file's problems by line, and none twice.
  static Problems in_reading_order(const Problems& found) {
    Problems problems = found;
    std::ranges::stable_sort(problems, {}, [](const Problem& problem) {
      return std::tie(problem.where.file, problem.where.line);
    });
    problems.erase(std::unique(problems.begin(), problems.end()), problems.end());
    return problems;
  }

  Deployment& deployment_;
  ServiceActors& services_;
  Problems& problems_;
  Problems& warnings_;
};

/// Either every pool has a role or none has. Pools that join later are taken to be elsewhere, since
/// they may have been attached to a running simulation.
void place_split_pools(std::vector<Pool>& pools) {
  const auto is_first = [](const Pool& pool) { return !pool.joins_at; };
  const auto first = std::ranges::find_if(pools, is_first);
  std::int64_t gpus = 0;
  bool is_one_machine = true;
  for (const Pool& pool : pools) {
    if (is_first(pool)) {
      gpus += pool.replicas * pool.settings.gpus();
      is_one_machine = is_one_machine && pool.machine.name == first->machine.name;
    }
  }
  for (Pool& pool : pools) {
    pool.keeps_kv_in_domain =
        is_first(pool) && is_one_machine && gpus <= pool.machine.domain_gpus();
  }
}

}  // namespace

Deployment resolve_deployment(const Topology& topology, ServiceActors& services, Problems& problems,
                              Problems& warnings) {
  Deployment deployment;
  DeploymentResolver(deployment, services, problems, warnings).resolve(topology);
  place_split_pools(deployment.pools);
  return deployment;
}

Deployment priced_again(Deployment deployment, ServiceActors& services) {
  Address address = first_resolver_address;
  for (Pool& pool : deployment.pools) {
    auto resolver = std::make_unique<CostResolver>(pool.machine, deployment.model, pool.settings);
    pool.plan = resolver->plan();
    pool.resolver = address++;
    services.add(pool.resolver, make_resolver_actor(std::move(resolver)));
  }
  return deployment;
}

void add_pools(Deployment& deployment, const std::vector<PoolTopology>& pools, const Node& model,
               ServiceActors& services, Problems& problems, Problems& warnings) {
  DeploymentResolver resolver(deployment, services, problems, warnings);
  resolver.check_model(model);
  resolver.add_pools(pools);
}

std::optional<Problem> check_roles(const std::vector<Pool>& pools, const Location& where) {
  const auto split = std::ranges::find_if(
      pools, [](const Pool& pool) { return pool.settings.role != PoolRole::both; });
  if (split == pools.end()) {
    return std::nullopt;
  }
  for (const Pool& pool : pools) {
    if (pool.settings.role == PoolRole::both) {
      return Problem{where,
                     "pool " + in_quotes(split->name) + " has a role, but pool " +
                         in_quotes(pool.name) + " has none",
                     "Give every pool the role prefill or decode, or none of them."};
    }
  }
  for (const auto& [role, name] :
       {std::pair(PoolRole::prefill, "prefill"), {PoolRole::decode, "decode"}}) {
    bool stays = false;
    for (const Pool& pool : pools) {
      stays = stays || (pool.settings.role == role && !pool.leaves_at);
    }
    if (!stays) {
      return Problem{where,
                     "pool " + in_quotes(split->name) + " has a role, but no pool with role " +
                         name + " stays to the end",
                     "Have a prefill pool and a decode pool that do not leave, or no role at all."};
    }
  }
  return std::nullopt;
}

}  // namespace orrery
