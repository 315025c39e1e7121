// Whole clusters under a seeded network, with commands and faults at drawn frames.
// ORRERY_FAULTS=FIRST-LAST chooses the seeds, and has the count of each ending printed.

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "tests/cluster/control/seeded_cluster.hpp"
#include "tests/support/seed_range.hpp"

namespace orrery::test {
namespace {

using std::chrono::milliseconds;

/// A topology with the pools `main` and `side`, small enough to run in a millisecond.
struct TinyFleet {
  std::string traffic;
  std::string main_keys;
  /// Also of the pools that are attached.
  std::string side_keys;
  std::string other_sections;
  std::vector<std::string> lps{"main-0", "main-1", "side-0"};
};

const std::vector<TinyFleet>& tiny_fleets() {
  static const std::vector<TinyFleet> fleets{
      {"rate: 3", "replicas: 2", ""},
      {"rate: 30", "replicas: 2", "", "router: {policy: least-outstanding}"},
      {"concurrency: 3", "replicas: 2", "", "metrics: {interval: 50ms}"},
      {"rate: 40, timeout: 30ms, retries: 1", "replicas: 2", "", "router: {max_outstanding: 3}"},
      {"rate: 30", "role: prefill", "role: decode, ", "", {"main-0", "side-0"}},
      {"rate: 20", "pipeline_parallel_size: 2", "", "", {"main-0", "main-0.stage-1", "side-0"}},
      {"rate: 20",
       "pipeline_parallel_size: 1",
       "pipeline_parallel_size: 2, ",
       "router: {policy: power-of-two}",
       {"main-0", "side-0", "side-0.stage-1"}},
      {"rate: 60",
       "autoscale: {max_replicas: 2, target_outstanding: 1, period: 100ms, startup_delay: 20ms}",
       "",
       "failures: [{replica: side-0, at: 60ms, returns_at: 120ms}]",
       {"main-0", "side-0"}}};
  return fleets;
}

/// One seed: a fleet on up to three hosts, and what is done to it.
class FaultStory {
 public:
  explicit FaultStory(std::uint64_t seed)
      : dice_(seed),
        fleet_(tiny_fleets()[dice_.between(0, std::ssize(tiny_fleets()) - 1)]),
        is_steered_(!dice_.one_in(8)),
        options_(draw_options()),
        nodes_(dice_.one_of({is_steered_ ? 0 : 1, 1, 2, 2, 2})),
        cluster_(seed, topology({}) + draw_hosts(), options_, is_steered_) {}

  /// Plays it, checks all that came of it, and names its ending.
  std::string play() {
    for (std::int64_t index = 0; index < nodes_; ++index) {
      const std::string host(1, static_cast<char>('b' + index));
      const bool has_cores = !dice_.one_in(100);
      cast(cluster_.node(host, has_cores), {.host = host, .is_faulty = !has_cores}, "node " + host);
    }
    const bool has_faults = dice_.one_in(2);
    for (std::int64_t acts = dice_.between(is_steered_ ? 1 : 0, 7); acts > 0; --acts) {
      wait_for_drawn_frame();
      if (has_faults && dice_.one_in(3)) {
        draw_fault();
      } else if (is_steered_) {
        draw_command();
      }
    }
    // A run cannot know of a node that was killed before it had spoken, and waits for another.
    for (ProcessId id = 1; id <= static_cast<ProcessId>(nodes_); ++id) {
      if (roles_[id].is_gone && !cluster_.finish()) {
        cast(cluster_.node(roles_[id].host), {}, "node " + roles_[id].host + ", as all is silent");
      }
    }
    // Only the user's own pauses may need the user to end them.
    const int pauses = (has_pause_ ? 1 : 0) + (options_.pause_at.is_finite() ? 1 : 0);
    for (; !cluster_.finish() && last_resumes_ < pauses; ++last_resumes_) {
      cast(cluster_.command(Control::Kind::resume), {}, "resume, as all is silent");
    }
    for (ProcessId id = 0; id < roles_.size(); ++id) {
      log_ += fmt::format("process {} ends with '{}'\n", id, cluster_.exit_of(id).message);
    }
    INFO(log_, cluster_.news(), cluster_.outcome().result ? cluster_.outcome().result->loss : "");
    return check();
  }

 private:
  using ProcessId = SeededCluster::ProcessId;

  struct Role {
    /// If it is to host LPs.
    std::string host;
    /// The pool that it attaches or detaches.
    std::string pool;
    bool pauses = false;
    /// It refuses its part, or has been killed or frozen.
    bool is_faulty = false;
    /// It is killed, or frozen for good.
    bool is_gone = false;
  };

  RunOptions draw_options() {
    RunOptions options{.uses_leases = !dice_.one_in(6)};
    if (is_steered_ && dice_.one_in(4)) {
      options.pause_at = Time::from_ns(dice_.one_of({0, 1, 70'000'000, 150'000'000}));
    }
    if (dice_.one_in(3)) {
      options.give_up_after = std::chrono::seconds(2);
    }
    log_ += fmt::format("leases {}, pause at {} s, gives up {}\n", options.uses_leases,
                        seconds_text(options.pause_at), options.give_up_after.has_value());
    return options;
  }

  /// With the times at which those pools joined and left.
  std::string topology(const std::vector<Pool>& pools) const {
    std::map<std::string, std::string> keys{{"main", fleet_.main_keys + ", "},
                                            {"side", fleet_.side_keys}};
    for (const Pool& pool : pools) {
      std::string& own = keys.try_emplace(pool.name, fleet_.side_keys).first->second;
      own += pool.joins_at ? fmt::format("joins_at: {}ns, ", pool.joins_at->ns()) : "";
      own += pool.leaves_at ? fmt::format("leaves_at: {}ns, ", pool.leaves_at->ns()) : "";
    }
    std::string yaml = fmt::format(
        "{}\n"
        "traffic: {{requests: 10, input_tokens: 50, output_tokens: {{min: 1, max: 6}}, {}}}\n"
        "engines:\n",
        fleet_.other_sections, fleet_.traffic);
    for (const auto& [name, own] : keys) {
      yaml += fmt::format("  {}: {}\n", name, pool_section(own));
    }
    return yaml;
  }

  static std::string pool_section(const std::string& keys) {
    return "{" + keys + "max_model_len: 256, max_num_seqs: 4, num_gpu_blocks_override: 64}";
  }

  std::string draw_hosts() {
    std::array<std::vector<std::string>, 3> shares;
    for (const std::string& lp : fleet_.lps) {
      shares[dice_.between(0, nodes_)].push_back(lp);
    }
    std::string hosts = "hosts: [{name: a}";
    for (std::int64_t host = 1; host <= nodes_; ++host) {
      hosts += fmt::format(", {{name: {:c}, lps: [{}], start: {}}}", static_cast<char>('a' + host),
                           fmt::join(shares[host], ", "), is_steered_ ? "manual" : "local");
    }
    log_ += topology({}) + hosts + "]\n";
    return hosts + "]\n";
  }

  /// Frames for main threads are few, and it is around them that the protocol has its steps.
  void wait_for_drawn_frame() {
    const SeededNetwork& network = cluster_.network();
    const bool counts_all = dice_.one_in(2);
    const auto count = [&] { return counts_all ? network.frames() : network.control_frames(); };
    const std::int64_t end =
        count() + dice_.between(0, counts_all ? dice_.one_of({8, 60, 200}) : dice_.one_of({3, 20}));
    cluster_.run_until([&] { return count() >= end; }, milliseconds(300));
  }

  void draw_command() {
    const std::int64_t choice = dice_.between(0, 9);
    if (choice < 3) {
      // Pools are numbered in the order of their names, unless they are attached.
      const std::string pool =
          fmt::format("{}{}", pools_.size() % 2 == 0 ? "early" : "well", pools_.size());
      const std::string name = dice_.one_in(12) ? "main" : pool;
      const bool has_cores = !dice_.one_in(8);
      pools_.push_back(pool);
      cast(cluster_.attach("{" + name + ": " + pool_section(fleet_.side_keys) + "}", has_cores),
           {.host = "attached-" + pool, .pool = pool},
           "attach " + name + (has_cores ? "" : ", with no cores"));
    } else if (choice < 5) {
      const std::string pool = drawn_pool();
      cast(cluster_.command(Control::Kind::detach, Node::map({{"pool", pool}})), {.pool = pool},
           "detach " + pool);
    } else if (choice < 6) {
      has_pause_ = true;
      cast(cluster_.command(Control::Kind::pause), {.pauses = true}, "pause");
    } else if (choice < 7) {
      has_resume_ = true;
      cast(cluster_.command(Control::Kind::resume), {}, "resume");
    } else {
      const std::string pool = drawn_pool();
      const auto name = dice_.one_of<std::string>(
          {"", "", pool + "-0", pool + "-0", "resolver:" + pool, "registry", "router", "results"});
      cast(cluster_.command(Control::Kind::inspect,
                            name.empty() ? Node::map() : Node::map({{"name", name}})),
           {}, "inspect " + name);
    }
  }

  std::string drawn_pool() { return pools_[dice_.between(0, std::ssize(pools_) - 1)]; }

  void draw_fault() {
    const std::int64_t choice = dice_.between(0, 9);
    if (choice == 0) {
      is_interrupted_ = true;
      note("interrupt");
      return cluster_.interrupt();
    }
    const std::int64_t last = std::ssize(roles_) - 1;
    const ProcessId id = dice_.between(dice_.one_in(3) ? 0 : std::min<std::int64_t>(1, last), last);
    roles_[id].is_faulty = true;
    if (choice < 6) {
      roles_[id].is_gone = true;
      note(fmt::format("kill {}", id));
      cluster_.network().kill(id);
    } else if (options_.give_up_after && id != SeededCluster::first_host && dice_.one_in(2)) {
      roles_[id].is_gone = true;
      note(fmt::format("freeze {} for good", id));
      cluster_.network().freeze(id, std::nullopt);
    } else {
      // Some thaw just as they are given up on, or as an inspection is.
      const milliseconds duration(dice_.one_of({0, 1900, 2900}) + dice_.between(0, 600));
      note(fmt::format("freeze {} for {} ms", id, duration.count()));
      cluster_.network().freeze(id, duration);
    }
  }

  void cast(ProcessId id, Role role, const std::string& command) {
    roles_.push_back(std::move(role));
    note(fmt::format("process {} is {}", id, command));
  }

  void note(const std::string& act) {
    log_ += fmt::format("at frame {}, {} ms: {}\n", cluster_.network().frames(),
                        cluster_.network().now() / milliseconds(1), act);
  }

  std::string check() const {
    for (ProcessId id = 0; id < roles_.size(); ++id) {
      const Exit::Kind kind = cluster_.exit_of(id).kind;
      REQUIRE_MESSAGE(kind != Exit::Kind::crashed, "process ", id, " has crashed");
      REQUIRE_MESSAGE((kind != Exit::Kind::none || roles_[id].is_gone), "process ", id, " hangs");
    }
    const RunOutcome& outcome = cluster_.outcome();
    const RunOutcome& expected = reference(topology(cluster_.deployment().pools));
    // However it has ended, what it has written is true.
    REQUIRE(outcome.requests == expected.requests.substr(0, outcome.requests.size()));
    if (!outcome.result || !outcome.result->clock.complete) {
      return check_abort();
    }
    REQUIRE(outcome.requests == expected.requests);
    REQUIRE(outcome.summary == expected.summary);
    REQUIRE(outcome.result->loss.empty());
    check_guests_of_whole_run();
    const std::vector<Pool>& pools = cluster_.deployment().pools;
    const auto has = [&](auto time) {
      return std::ranges::any_of(pools, [&](const Pool& pool) { return (pool.*time).has_value(); });
    };
    return fmt::format("the reference result{}{}", has(&Pool::joins_at) ? ", with an attach" : "",
                       has(&Pool::leaves_at) ? ", with a detach" : "");
  }

  /// Each guest was told the truth, and each pause held.
  void check_guests_of_whole_run() const {
    const bool may_go_on = has_resume_ || last_resumes_ > 0;
    REQUIRE((may_go_on || options_.pause_at > cluster_.outcome().result->clock.time));
    const std::vector<Pool>& pools = cluster_.deployment().pools;
    // A first host that stops as it says goodbye may not get it out.
    for (ProcessId id = 1; id < roles_.size() && !roles_[0].is_faulty; ++id) {
      const Role& role = roles_[id];
      const Exit& exit = cluster_.exit_of(id);
      const bool is_done = exit.kind == Exit::Kind::done;
      const auto pool = std::ranges::find(pools, role.pool, &Pool::name);
      CAPTURE(id);
      if (role.is_gone) {
        continue;
      }
      if (role.pool.empty()) {
        REQUIRE((is_done || role.host.empty()));
        REQUIRE((may_go_on || !is_done || !role.pauses));
      } else if (role.host.empty() && is_done) {
        REQUIRE(exit.answer.at("time_s").text() == seconds_text(pool->leaves_at.value()));
      } else if (!role.host.empty()) {
        REQUIRE(is_done == (pool != pools.end()));
        REQUIRE((!is_done || exit.joined_at == pool->joins_at));
      }
    }
  }

  /// An abort has a cause that really happened, and says so.
  std::string check_abort() const {
    const Exit& exit = cluster_.exit_of(SeededCluster::first_host);
    const std::optional<RunResult>& result = cluster_.outcome().result;
    if (exit.kind == Exit::Kind::none) {
      return "the first host is killed, and every guest ends";
    }
    const std::string when = result ? ", in the run" : ", before the start";
    const std::string cause = result ? result->loss : exit.message;
    if (cause.empty() || exit.kind == Exit::Kind::cancelled) {
      REQUIRE(is_interrupted_);
      return "interrupted" + when;
    }
    const std::string headline = cause.substr(0, cause.find('\n'));
    REQUIRE(std::ranges::any_of(roles_, [&](const Role& role) {
      return role.is_faulty && !role.host.empty() &&
             headline.find("host " + role.host) != std::string::npos;
    }));
    if (exit.kind == Exit::Kind::refused) {
      REQUIRE(headline.find("it has no cores") != std::string::npos);
      return "a named host refuses its part";
    }
    REQUIRE((cause.starts_with("lost ") || cause.starts_with("gave up on ")));
    return (cause.starts_with("lost ") ? "a named host is lost" : "a named host is given up on") +
           when;
  }

  static const RunOutcome& reference(const std::string& yaml) {
    static std::map<std::string, RunOutcome> known;
    if (!known.contains(yaml)) {
      known[yaml] = run_on_one_host(yaml);
      known[yaml].result.reset();
    }
    return known.at(yaml);
  }

  Dice dice_;
  std::string log_;
  const TinyFleet& fleet_;
  bool is_steered_;
  RunOptions options_;
  std::int64_t nodes_;
  SeededCluster cluster_;
  /// By process.
  std::vector<Role> roles_{{}};
  std::vector<std::string> pools_{"main", "side"};
  bool has_pause_ = false;
  bool has_resume_ = false;
  int last_resumes_ = 0;
  bool is_interrupted_ = false;
};

TEST_CASE("under any faults, a cluster ends with the reference result or a named abort") {
  const SeedRange seeds("ORRERY_FAULTS", 0, 299);
  std::map<std::string, int> endings;
  for (std::uint64_t seed = seeds.first; seed <= seeds.last; ++seed) {
    INFO("ORRERY_FAULTS=", seed, " replays this");
    ++endings[FaultStory(seed).play()];
  }
  if (seeds.is_chosen) {
    for (const auto& [ending, count] : endings) {
      fmt::print("{:>7}  {}\n", count, ending);
    }
  } else {
    // The usual seeds reach every kind of ending.
    CHECK(endings.size() == 12);
  }
}

}  // namespace
}  // namespace orrery::test
