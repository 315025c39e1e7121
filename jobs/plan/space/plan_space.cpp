#include "jobs/plan/space/plan_space.hpp"

#include <algorithm>
#include <cmath>

#include "cluster/topology/overrides.hpp"

namespace orrery {
namespace {

/// A misspelt name would leave its machine at the price of the others.
void warn_of_unused_prices(const std::vector<Candidate>& candidates, const PlanGoal& goal,
                           Problems& warnings) {
  std::vector<std::string> machines;
  const auto note = [&](const Node* machine) {
    if (machine != nullptr) {
      const std::string name = read_machine_spec(*machine).name;
      machines.insert(machines.end(), std::ranges::count(machines, name) == 0 ? 1 : 0, name);
    }
  };
  for (const auto& [name, price] : goal.prices_per_gpu_hour) {
    if (name.empty()) {
      continue;
    }
    for (std::size_t next = 0;
         next < candidates.size() && std::ranges::count(machines, name) == 0;) {
      const Node& topology = candidates[next++].search.topology;
      note(value_at(topology, {"machine"}));
      for (const std::string& pool : pool_names(topology)) {
        note(value_at(topology, {"engines", pool, "machine"}));
      }
    }
    if (std::ranges::count(machines, name) == 0) {
      warnings.push_back({{"--price-per-gpu-hour"},
                          "names " + in_quotes(name) + ", which no candidate uses",
                          suggest(name, machines)});
    }
  }
}

Choice joined(Choice first, const Choice& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Choice for_each_pool(const Node& topology, const char* key, const Node& value) {
  Choice choice;
  for (const std::string& pool : pool_names(topology)) {
    choice.push_back({{"engines", pool, key}, value});
  }
  return choice;
}

/// The first pool's value for this key that is not null.
const Node* in_any_pool(const Node& topology, const char* key) {
  for (const std::string& pool : pool_names(topology)) {
    if (const Node* value = value_at(topology, {"engines", pool, key})) {
      return value;
    }
  }
  return nullptr;
}

Node autoscales_of(const Node& topology) {
  Node sections = Node::map();
  for (const std::string& pool : pool_names(topology)) {
    if (const Node* section = value_at(topology, {"engines", pool, "autoscale"})) {
      sections.set(pool, *section);
    }
  }
  return sections;
}

Dimension machine_choices(const PlanGoal& goal) {
  Dimension choices;
  for (const std::string& machine : goal.machines) {
    choices.push_back({{{"machine"}, parse_flag_value(machine, "--machine")}});
  }
  return choices.empty() ? Dimension(1) : choices;
}

/// As written, and with each of the goal's drafts. The frontier also tries to do without those of a
/// file.
Dimension draft_choices(const Node& topology, const PlanGoal& goal, bool explores) {
  Dimension choices(1);
  const Node* written = in_any_pool(topology, "speculative");
  if (written != nullptr && written->where().line == 0 && !goal.acceptance_lengths.empty()) {
    throw InputError({"--acceptance-length"}, "cannot go with a flag that fixes the drafts",
                     "Give one of them.");
  }
  if (written != nullptr && written->where().line > 0 && goal.frontier && explores) {
    choices.push_back(for_each_pool(topology, "speculative", Node()));
  }
  for (const auto& [tokens, length] : goal.acceptance_lengths) {
    Node drafts = written != nullptr && written->is_map() ? *written : Node::map();
    drafts.locate({"--acceptance-length"});
    for (const auto& [key, value] :
         {std::pair("num_speculative_tokens", Node(tokens > 0 ? tokens : std::llround(length))),
          {"acceptance_length", Node(length)}}) {
      override_key(drafts, {key}, relocated(value, drafts.where()));
    }
    choices.push_back(for_each_pool(topology, "speculative", drafts));
  }
  return choices;
}

/// Whether the topology leaves open how many replicas there are, and what they do.
bool may_split(const Node& written, const CandidateReader::Outline& outline) {
  const Node* replicas = in_any_pool(written, "replicas");
  const bool is_sized =
      outline.traffic->target && (replicas == nullptr || replicas->where().line > 0);
  return outline.pools.size() == 1 && (replicas == nullptr || is_sized) &&
         value_at(written, {"failures"}) == nullptr &&
         std::ranges::none_of(std::array{"role", "joins_at", "lp_kind"}, [&](const char* key) {
           return in_any_pool(written, key) != nullptr;
         });
}

void refuse_real_scheduler(const Node& written) {
  if (const Node* scheduler = in_any_pool(written, "scheduler");
      scheduler != nullptr && scheduler->text() == "real") {
    throw InputError(scheduler->where(),
                     "scheduler: real would start the engine for each of thousands of runs, to try "
                     "every layout",
                     "Plan with the modelled scheduler, and then run winner.yaml with --scheduler "
                     "real. Or list a few candidates under 'search:'.");
  }
}

/// The frontier explores layouts beside a search that only changes what is around them.
bool leaves_layouts_open(const std::vector<Dimension>& search) {
  bool is_open = !search.empty();
  for (const Dimension& dimension : search) {
    const Setting& first = dimension.at(0).at(0);
    if (first.path[0] == "traffic" || first.path[0] == "model") {
      throw InputError(first.value.where(),
                       "search: " + in_quotes(first.dotted_key()) +
                           " changes the work, but a frontier compares ways to do the same work",
                       "Draw a frontier for each of its values.");
    }
    is_open = is_open && first.path[0] != "engines";
  }
  return is_open;
}

}  // namespace

PlanSpace::PlanSpace(const Node& topology, const PlanGoal& goal, const ClusterOptions& options,
                     const PlanWatch& watch)
    : autoscales(autoscales_of(topology)),
      base_(Node(topology).erase("search").erase("hosts")),
      goal_(goal),
      options_(options),
      watch_(watch),
      reader_(options, goal, goal.startup_delay || !autoscales.children().empty()) {
  for (const Node& pool : autoscales.children()) {
    override_key(base_, {"engines", pool.key(), "autoscale"}, Node());
  }
  const bool has_search = value_at(topology, {"search"}) != nullptr;
  std::vector<Dimension> dimensions = has_search ? read_search(topology) : std::vector<Dimension>();
  const bool explores = !has_search || (goal.frontier && leaves_layouts_open(dimensions));
  if (!goal.machines.empty()) {
    std::erase_if(dimensions, [](const Dimension& dimension) {
      return dimension.at(0).at(0).dotted_key() == "machine";
    });
  }
  dimensions.insert(dimensions.begin(), machine_choices(goal));
  std::vector<Choice> choices;
  for (const Choice& outer : combinations(dimensions)) {
    for (const Choice& drafts : draft_choices(with_choice(base_, outer), goal, explores)) {
      if (explores) {
        explore(joined(outer, drafts), choices);
      } else {
        choices.push_back(joined(outer, drafts));
      }
    }
  }
  candidates = read_all(combinations({choices}));
  check_scaling();
  Problems warnings = reader_.warnings;
  warn_of_unused_prices(candidates, goal, warnings);
  add_new_problems(warnings,
                   resolve_candidates(candidates, {explores, goal.frontier}, goal, options, watch));
  std::ranges::for_each(warnings, watch.on_warning);
  if (!goal.frontier) {
    add_promising_splits();
  }
}

void PlanSpace::check_scaling() const {
  const auto is_changing = [](const Candidate& each) { return each.traffic->changing.has_value(); };
  const bool can_scale = std::ranges::all_of(candidates, is_changing);
  if (can_scale != std::ranges::any_of(candidates, is_changing)) {
    throw InputError(base_.where(), "search: the traffic's rate changes in only some candidates",
                     "Make a plan for each kind of traffic.");
  }
  const std::string why = goal_.frontier ? "but a frontier compares fixed clusters"
                                         : "but the traffic's rate does not change";
  if (!can_scale && goal_.startup_delay) {
    throw InputError({"--startup-delay"}, "is for a fleet that scales, " + why, "Leave it out.");
  }
  Problems problems;
  for (const Node& section : autoscales.children()) {
    if (!can_scale) {
      problems.push_back({section.where(), "autoscale changes the GPUs in use, " + why,
                          "Remove it, or plan for a rate such as {0h: 2, 12h: 20, 24h: 2}."});
    }
    // What the plan finds may be left out.
    Node whole = section;
    for (const auto& [key, value] : {std::pair("max_replicas", Node(max_lps / 10)),
                                     {"target_outstanding", 1},
                                     {"startup_delay", "1s"}}) {
      if (whole.is_map() && value_at(whole, {key}) == nullptr) {
        override_key(whole, {key}, value);
      }
    }
    read_pools(Node::map({{section.key(), Node::map({{"autoscale", whole}})}}), problems);
  }
  throw_if_any(problems);
}

void PlanSpace::explore(const Choice& start, std::vector<Choice>& choices) {
  const Node written = with_choice(base_, start);
  const CandidateReader::Outline outline = reader_.outline_of(written);
  refuse_real_scheduler(written);
  const bool spreads_prefixes =
      outline.traffic->shares_prefixes && (outline.traffic->target || outline.replicas > 1);
  for (const Choice& layout :
       combinations(default_space(written, outline.pools, spreads_prefixes,
                                  goal_.frontier ? PoolUse::closed_loop : PoolUse::alone))) {
    choices.push_back(joined(start, layout));
  }
  if (may_split(written, outline)) {
    add_menu(start, outline);
  }
}

void PlanSpace::add_menu(const Choice& start, const CandidateReader::Outline& outline) {
  const Node written = with_choice(base_, start);
  const auto& [pool, specs] = *outline.pools.begin();
  const Node* own_keys = value_at(written, {"engines", pool});
  const Node section = own_keys != nullptr ? Node(*own_keys).erase("replicas") : Node::map();
  SplitMenu menu{start, specs.machine.name};
  std::erase_if(menu.common, [](const Setting& setting) { return setting.path[0] == "engines"; });
  if (value_at(written, {"router", "policy"}) == nullptr) {
    menu.common.push_back(
        {{"router", "policy"},
         outline.traffic->shares_prefixes ? "prefix-aware" : "least-outstanding"});
  }
  menu.prefills = options_for("prefill", menu.common, section, specs);
  menu.decodes = options_for("decode", menu.common, section, specs);
  keep_best_options(menu);
  menus.push_back(std::move(menu));
}

std::vector<PoolOption> PlanSpace::options_for(const char* role, const Choice& common,
                                               const Node& section, const PoolSpecs& specs) {
  const Node alone = Node::map({{"engines", Node::map({{role, Node(section).set("role", role)}})}});
  // A pool with a role resolves only beside one with the other, so each is tried beside its twin.
  std::vector<Choice> twins;
  for (const Choice& choice :
       pool_choices(alone, role, specs.model, specs.machine, PoolUse::split)) {
    const Node pool = with_choice(alone, choice).at("engines").at(role);
    twins.push_back(joined(common, {{{"engines"},
                                     Node::map({{"prefill", Node(pool).set("role", "prefill")},
                                                {"decode", Node(pool).set("role", "decode")}})}}));
  }
  std::vector<Candidate> probes = read_all(twins);
  resolve_candidates(probes, {true, true}, goal_, options_, watch_);
  std::vector<PoolOption> fitting;
  for (const Candidate& probe : probes) {
    for (const CandidatePool& pool : probe.pools) {
      if (pool.name == role) {
        fitting.push_back({probe.written.at("engines").at(role), pool.pace.value()});
      }
    }
  }
  return fitting;
}

void PlanSpace::add_promising_splits() {
  for (const SplitMenu& menu : menus) {
    const CandidateReader::Outline outline = reader_.outline_of(with_choice(base_, menu.common));
    const PlanTraffic& traffic = *outline.traffic;
    const std::optional<double> target =
        traffic.target ? std::optional(*traffic.target * traffic.requests_per_load) : std::nullopt;
    for (Candidate& split : candidates_for(promising_splits(
             menu, outline.slo, traffic.mix, target, goal_.max_gpus.value_or(default_max_gpus)))) {
      split.search.terms.sizes_pools_apart = true;
      candidates.push_back(std::move(split));
    }
  }
}

std::vector<Candidate> PlanSpace::candidates_for(const std::vector<SplitLayout>& layouts) {
  std::vector<Choice> choices;
  std::ranges::transform(layouts, std::back_inserter(choices), &SplitLayout::choice);
  std::vector<Candidate> made = read_all(choices);
  resolve_candidates(made, {.wants_paces = goal_.frontier}, goal_, options_, watch_);
  return made;
}

std::vector<Candidate> PlanSpace::read_all(const std::vector<Choice>& choices) {
  std::vector<Candidate> read;
  Problems mistakes;
  for (const Choice& choice : choices) {
    Problems problems;
    collect(problems, [&] { read.push_back(reader_.candidate(base_, choice)); });
    add_new_problems(mistakes, problems);
  }
  throw_if_any(mistakes);
  return read;
}

std::set<std::string> PlanSpace::traces() const {
  std::set<std::string> paths;
  for (const Candidate& candidate : candidates) {
    paths.merge(traces_of(candidate.search.topology));
  }
  return paths;
}

}  // namespace orrery
