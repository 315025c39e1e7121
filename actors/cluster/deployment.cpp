#include "cluster/deployment.hpp"

#include <algorithm>
#include <functional>

#include "clock/addresses.hpp"
#include "cluster/extension_keys.hpp"
#include "cluster/served_models.hpp"
#include "cluster/topology/real_scheduler.hpp"
#include "cost/resolver.hpp"
#include "cost/resolver_actor.hpp"
#include "spec/engine/engine_presets.hpp"
#include "spec/model/hugging_face_ids.hpp"
#include "spec/price_list.hpp"
#include "spec/registry_actor.hpp"

namespace orrery {
namespace {

static_assert(first_resolver_address + max_pools < guest_address);

std::pair<MachineSpec, MachineOrigin> read_machine(const Node& document) {
  const Fragment machine = read_complete_fragment(document);
  return {to_machine_spec(machine), origin_of(machine)};
}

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
    own_model_where_ = topology.model.where();
    if (!model.document.is_null()) {
      collect(problems_, [&] { deployment_.model = read_model_shape(model.document); });
    }
    if (!machine.document.is_null()) {
      std::tie(deployment_.machine, deployment_.machine_origin) = read_machine(machine.document);
    }
    const std::string own_name = own_model_name(topology, deployment_.model.name);
    deployment_.requested_models = {own_name};
    add_pools(topology.pools, Node(), [&](const PoolTopology& declared, const Pool& pool) {
      return model_name_of(declared, pool.model.name, topology, own_name);
    });
    match_traffic(topology, deployment_, problems_, warnings_);
    throw_if_any(in_reading_order(problems_));
  }

  /// Gives a pool, whose spec is loaded, its `served_model_name`.
  using Namer = std::function<std::string(const PoolTopology&, const Pool&)>;

  /// `model` is that of the pools that name none. If it is null, they serve the topology's own.
  void add_pools(const std::vector<PoolTopology>& pools, const Node& model, const Namer& name) {
    for (const PoolTopology& pool : pools) {
      collect(problems_, [&] { add_pool(pool, pool.model.is_null() ? model : pool.model, name); });
    }
    if (problems_.empty() && !pools.empty()) {
      for (const std::string& served : served_model_names(deployment_.pools)) {
        check_pools_of(served, pools);
      }
    }
    if (!problems_.empty()) {
      problems_.insert(problems_.end(), deployment_.misfits.begin(), deployment_.misfits.end());
      throw InputError(in_reading_order(problems_));
    }
    std::ranges::sort(deployment_.pools, {}, &Pool::name);
  }

 private:
  /// A fault is shown at the first of the model's pools that has a role, or else at its first.
  void check_pools_of(const std::string& model, const std::vector<PoolTopology>& declared) {
    std::vector<const Pool*> own;
    const PoolTopology* culprit = nullptr;
    for (const Pool& pool : deployment_.pools) {
      const auto written = std::ranges::find(declared, pool.name, &PoolTopology::name);
      if (pool.served_model_name == model) {
        own.push_back(&pool);
        const bool is_better =
            written != declared.end() &&
            (culprit == nullptr || (!culprit->keys.has("role") && written->keys.has("role")));
        culprit = is_better ? &*written : culprit;
      }
    }
    if (culprit == nullptr) {
      return;
    }
    const Location where = culprit->keys.where("role");
    if (auto problem = check_roles(deployment_.pools, model, where)) {
      problems_.push_back(*problem);
    }
    for (const Pool* prefill : own) {
      for (const Pool* decode : own) {
        check_kv_transfer(*prefill, *decode, where);
      }
    }
  }

  /// Says so if the real engines could not move KV from the one pool to the other.
  void check_kv_transfer(const Pool& prefill, const Pool& decode, const Location& where) {
    const EngineSettings& from = prefill.settings;
    const EngineSettings& to = decode.settings;
    if (from.role != PoolRole::prefill || to.role != PoolRole::decode) {
      return;
    }
    const std::string pair = "pools " + in_quotes(prefill.name) + " and " + in_quotes(decode.name);
    if (prefill.model.name != decode.model.name) {
      problems_.push_back(
          {where, pair + " share a served_model_name, but the KV of one is of no use to the other",
           "Give them the same model."});
    } else if (from.engine != to.engine ||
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

  /// Returns the spec, which is null if it could not be loaded.
  Node load_model(Pool& pool, const PoolTopology& declared, const Node& reference,
                  const Namer& name) {
    const LoadedSpec spec = reference.is_null()
                                ? LoadedSpec{deployment_.model_digest, deployment_.model_document}
                                : load(SpecKind::model, reference);
    if (spec.document.is_null()) {
      return {};
    }
    pool.model = reference.is_null() ? deployment_.model : read_model_shape(spec.document);
    pool.model_digest = spec.digest;
    pool.served_model_name = name(declared, pool);
    if (spec.digest != deployment_.model_digest ||
        pool.served_model_name != deployment_.requested_models[0]) {
      pool.model_document = spec.document;
    }
    if (const ModelShape& shape = pool.model;
        shape.vision_parameters + shape.audio_parameters > 0 &&
        std::ranges::count(deployment_.pools, spec.digest, &Pool::model_digest) == 0) {
      warnings_.push_back(
          {reference.is_null() ? own_model_where_ : reference.where(),
           in_quotes(shape.name) + " has encoders, whose weights are counted, but images" +
               (shape.audio_parameters > 0 ? " and audio" : "") + " are not simulated",
           "Requests are text only. Add an image's tokens to the input length to size for it."});
    }
    return spec.document;
  }

  void add_pool(const PoolTopology& declared, const Node& model_reference, const Namer& name) {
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
    const Node model = load_model(pool, declared, model_reference, name);
    if (machine.is_null() || model.is_null()) {
      return;
    }
    const EnginePresets& presets = shipped_engine(declared.keys.text("engine").value_or("vllm"));
    pool.engine_document = presets.document;
    std::tie(pool.machine, pool.machine_origin) =
        declared.machine.is_null() ? std::pair(deployment_.machine, deployment_.machine_origin)
                                   : read_machine(machine);
    const std::size_t problems_before = problems_.size();
    pool.settings = resolve_engine_settings(
        with_installed_engine(declared.keys, deployment_.extensions), presets, pool.machine,
        pool.model, warnings_, draft_shape_of(declared));
    if (problems_.size() > problems_before || !declared.keys.is_valid()) {
      return;
    }
    read_extension_keys(declared, deployment_.extensions, pool);
    if (problems_.size() > problems_before) {
      return;
    }
    pool.memory = plan_memory(pool.machine, pool.model, pool.settings);
    if (auto misfit =
            check_fit(pool.machine, pool.model, pool.settings,
                      declared.keys.where("tensor_parallel_size"), StartupRules(presets.document));
        misfit && pool.gpus() > 0) {
      misfit->cause = "pool " + in_quotes(pool.name) + ": " + misfit->cause;
      deployment_.misfits.push_back(*misfit);
    }
    const OwnSource own =
        deployment_.extensions.cost_source(pool.cost_source, declared.keys.where("cost_source"),
                                           pool.machine, pool.model, pool.settings);
    attach_resolver(pool, own, declared.keys.where("dtype"));
    if (pool.plan && pool.plan->list() == nullptr && !pool.price_list.document.is_null()) {
      warnings_.push_back({declared.price_list.where(),
                           "pool " + in_quotes(pool.name) + " does not use its price list: " +
                               pool.plan->paths().front().refusals().front().reason(),
                           "Give a list that was measured for this pool."});
    }
    deployment_.pools.push_back(std::move(pool));
  }

  void attach_resolver(Pool& pool, const OwnSource& own, const Location& where) {
    const auto like = std::ranges::find_if(deployment_.pools, [&](const Pool& other) {
      return other.plan && other.settings == pool.settings &&
             other.cost_source == pool.cost_source &&
             other.price_list.digest == pool.price_list.digest &&
             other.machine_digest == pool.machine_digest && other.model_digest == pool.model_digest;
    });
    if (like != deployment_.pools.end()) {
      pool.resolver = like->resolver;
      pool.plan = like->plan;
      return;
    }
    pool.resolver = first_resolver_address + static_cast<Address>(deployment_.pools.size());
    MachineSpec machine = pool.machine;
    if (machine.fitted_law && pool.machine_origin != MachineOrigin::shipped) {
      machine.fitted_law->max_step_tokens = 0;  // No step of this machine was fitted.
    }
    const auto make = [machine, own, model = pool.model, settings = pool.settings,
                       prices = pool.price_list.document] {
      const auto list = prices.is_null() ? std::nullopt : std::optional(read_price_list(prices));
      return std::make_unique<CostResolver>(machine, model, settings, list ? &*list : nullptr, own);
    };
    services_.add(pool.resolver, make_resolver_actor(make));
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
  Location own_model_where_;
};

/// Either every pool of a model has a role or none has. Pools that join later are taken to be
/// elsewhere, since they may have been attached to a running simulation.
void place_split_pools(std::vector<Pool>& pools, const std::string& model) {
  const auto is_first = [&](const Pool& pool) {
    return !pool.joins_at && pool.served_model_name == model;
  };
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
    if (is_first(pool)) {
      pool.keeps_kv_in_domain = is_one_machine && gpus <= pool.machine.domain_gpus();
    }
  }
}

}  // namespace

Deployment resolve_deployment(const Topology& topology, ServiceActors& services, Problems& problems,
                              Problems& warnings) {
  Deployment deployment;
  DeploymentResolver(deployment, services, problems, warnings).resolve(topology);
  for (const std::string& model : served_model_names(deployment.pools)) {
    place_split_pools(deployment.pools, model);
  }
  return deployment;
}

Deployment priced_again(Deployment deployment, ServiceActors& services) {
  Address address = first_resolver_address;
  for (Pool& pool : deployment.pools) {
    pool.resolver = address++;
    services.add(pool.resolver, make_resolver_actor([pool] {
                   return std::make_unique<CostResolver>(pool.machine, pool.model, pool.settings);
                 }));
    pool.plan = fetch_plan(services.ask(pool.resolver));
  }
  return deployment;
}

void add_pools(Deployment& deployment, const std::vector<PoolTopology>& pools, const Node& model,
               ServiceActors& services, Problems& problems, Problems& warnings) {
  DeploymentResolver(deployment, services, problems, warnings)
      .add_pools(pools, model, [&](const PoolTopology& declared, const Pool& pool) {
        return attached_model_name(declared, declared.model.is_null() ? model : declared.model,
                                   pool.model_digest, deployment);
      });
}

}  // namespace orrery
