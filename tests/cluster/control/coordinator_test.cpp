#include <doctest/doctest.h>

#include <deque>

#include "cluster/control/guest.hpp"
#include "cluster/run/run.hpp"
#include "tests/cluster/simulated.hpp"
#include "tests/support/dice.hpp"

namespace orrery::test {
namespace {

constexpr const char* spread_fleet =
    "model: llama-3.1-8b\nmachine: h100-sxm\nengines: {main: {replicas: 2}, side: {}}\n"
    "traffic: {requests: 40, rate: 4, input_tokens: 50, output_tokens: {min: 1, max: 40}}\n"
    "router: {policy: least-outstanding}\n";
constexpr const char* two_manual_hosts =
    "hosts: [{name: a}, {name: b, lps: main, start: manual}, {name: c, lps: side, start: manual}]";
constexpr Address node_b = first_peer_address;
constexpr Address node_c = first_peer_address + 1;
constexpr Address visitor = first_peer_address + 2;
constexpr Address second_visitor = first_peer_address + 3;

/// A run on three hosts, with the real coordinator, authority and LPs, all on one thread. Frames
/// from one address to another keep their order. Which pair is next, and when a tick comes, is
/// drawn.
class ShuffledHosts : private Post {
 public:
  /// A process that has connected.
  struct Process {
    MembershipBook book;
    std::vector<Address> lps;
    /// Each is sent once the one before has been answered.
    std::deque<Control> commands;
    std::vector<Control> answers;
    std::optional<Problem> refuses_with;
    /// It neither gets nor sends anything.
    bool is_frozen = false;
  };

  explicit ShuffledHosts(std::uint64_t seed, RunOptions options = {})
      : dice(seed),
        options_(std::move(options)),
        state_(parse_document(std::string(spread_fleet) + two_manual_hosts, "t.yaml"),
               {.threads = 1, .control_file = "unused", .binds_workers = false}),
        coordinator_(state_.topology.hosts.all, run_coordinator_options(options_),
                     [this](Address to, FrameView frame) { post(driver_address, to, frame); }),
        run_(state_, options_, coordinator_,
             {[this](std::vector<PlacedActor> actors) { start(spawn(std::move(actors))); },
              [] { return 0; }}) {
    options_.lps.on_request = [this](const RequestRecord& record) { records_.push_back(record); };
    coordinator_.begin(run_);
    connect(node_b, {{Control::Kind::serve, Node::map({{"host", "b"}})}});
    connect(node_c, {{Control::Kind::serve, Node::map({{"host", "c"}})}});
  }

  void connect(Address guest, std::deque<Control> commands) {
    processes[guest].commands = std::move(commands);
    send_next_command(guest);
  }

  /// Whatever it has sent and has not yet arrived is lost.
  void kill(Address guest) {
    processes[guest].is_frozen = true;
    std::erase_if(links_, [&](const auto& link) { return runs_on(link.first.first, guest); });
    killed_ = guest;
  }

  /// Returns whether the run is over.
  bool take_steps(std::int64_t count) {
    for (; count > 0 && !run_.is_over(); --count) {
      step();
    }
    return run_.is_over();
  }

  Simulated finish() {
    REQUIRE_MESSAGE(take_steps(200'000), "the run hangs");
    const RunResult result = run_.result({});
    loss = result.loss;
    coordinator_.say_goodbye();
    while (deliver_one()) {
    }
    return {.summary = to_node(make_summary(state_.topology, state_.deployment, result)),
            .resolved = resolved_topology(state_.topology, state_.deployment).erase("hosts"),
            .records = records_,
            .clock = result.clock};
  }

  bool has_started() const { return coordinator_.has_started(); }

  Dice dice;
  std::map<Address, Process> processes;
  std::string loss;
  WallTime wall_time{};

 private:
  void step() {
    if (const auto guest = std::exchange(killed_, std::nullopt)) {
      coordinator_.receive(*guest, {}, run_);
    } else if (dice.one_in(50) || !deliver_one()) {
      wall_time += std::chrono::milliseconds(100);
      coordinator_.tick(std::chrono::milliseconds(100), run_);
    }
  }

  bool deliver_one() {
    std::vector<std::pair<Address, Address>> open;
    for (const auto& [ends, frames] : links_) {
      if (!frames.empty() && !is_frozen(ends.first) && !is_frozen(ends.second)) {
        open.push_back(ends);
      }
    }
    if (open.empty()) {
      return false;
    }
    const auto [from, to] = open[dice.between(0, std::ssize(open) - 1)];
    const Frame frame = std::move(links_[{from, to}].front());
    links_[{from, to}].pop_front();
    sender_ = to;
    if (to == driver_address) {
      coordinator_.receive(from, frame, run_);
    } else if (processes.contains(to)) {
      act_as_guest(to, decode_control(frame));
    } else if (frame.empty()) {
      actors_.at(to)->start(*this);
    } else {
      actors_.at(to)->receive(from, frame, *this);
      actors_.at(to)->settle(*this);
    }
    return true;
  }

  void act_as_guest(Address guest, const Control& message) {
    Process& process = processes[guest];
    if (message.membership) {
      process.book.publish(*message.membership);
    }
    if (message.kind == Control::Kind::assign && process.refuses_with) {
      post(guest, driver_address, encode_control({.problems = {*process.refuses_with}}));
    } else if (message.kind == Control::Kind::assign || message.kind == Control::Kind::update) {
      if (message.kind == Control::Kind::assign) {
        process.lps = spawn(assigned_actors(read_assignment(message.body), process.book, {}, 1,
                                            [&](Address at) { return state_.services.ask(at); }));
      }
      post(guest, driver_address, encode_control({Control::Kind::ready}));
    } else {
      start(message.kind == Control::Kind::start ? process.lps : std::vector<Address>());
      process.answers.push_back(message);
      send_next_command(guest);
    }
  }

  void send_next_command(Address guest) {
    if (std::deque<Control>& commands = processes[guest].commands; !commands.empty()) {
      post(guest, driver_address, encode_control(commands.front()));
      commands.pop_front();
    }
  }

  std::vector<Address> spawn(std::vector<PlacedActor> actors) {
    std::vector<Address> addresses;
    for (PlacedActor& each : actors) {
      actors_[addresses.emplace_back(each.address)] = std::move(each.actor);
    }
    return addresses;
  }
  void start(const std::vector<Address>& actors) {
    for (const Address actor : actors) {
      post(actor, actor, {});
    }
  }

  bool runs_on(Address address, Address guest) const {
    return address == guest || std::ranges::count(processes.at(guest).lps, address) > 0;
  }
  bool is_frozen(Address address) const {
    return std::ranges::any_of(processes, [&](const auto& process) {
      return process.second.is_frozen && runs_on(address, process.first);
    });
  }

  void post(Address from, Address to, FrameView frame) {
    links_[{from, to}].emplace_back(frame.begin(), frame.end());
  }
  void send(Address to, FrameView frame) override { post(sender_, to, frame); }
  void remind_after(std::chrono::milliseconds /*delay*/) override {}

  RunOptions options_;
  ClusterState state_;
  Coordinator coordinator_;
  Run run_;
  std::map<Address, std::unique_ptr<Actor>> actors_;
  std::map<std::pair<Address, Address>, std::deque<Frame>> links_;
  Address sender_ = 0;
  std::optional<Address> killed_;
  std::vector<RequestRecord> records_;
};

Control attach_message(const std::string& pools) {
  return {Control::Kind::attach, parse_document("engines: " + pools, "more.yaml")};
}

Control inspect_message(const std::string& name) {
  return {Control::Kind::inspect, Node::map({{"name", name}})};
}

std::string cause_of_loss(ShuffledHosts& hosts) {
  try {
    hosts.finish();
    return hosts.loss;
  } catch (const HostLostError& error) {
    return error.what();
  }
}

TEST_CASE("in any order of delivery, pauses and inspections leave the result of one host") {
  const std::string expected = fingerprint(simulate(spread_fleet));
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    ShuffledHosts hosts(seed);
    hosts.take_steps(hosts.dice.between(0, 100));
    hosts.connect(visitor, {{Control::Kind::pause},
                            inspect_message("side-0"),
                            inspect_message("resolver:main"),
                            {Control::Kind::resume}});
    hosts.connect(second_visitor, {{Control::Kind::inspect}, attach_message("{main: {}}")});
    CHECK(fingerprint(hosts.finish()) == expected);
    const std::vector<Control>& answers = hosts.processes[visitor].answers;
    REQUIRE(answers.size() == 5);
    CHECK(answers[1].body.at("host").text() == "c");
    CHECK(answers[2].body.at("pools").children().size() == 2);
    CHECK(answers[3].body.at("time_s").text() == answers[0].body.at("time_s").text());
    CHECK(hosts.processes[second_visitor].answers.at(0).body.at("lps").children().size() == 6);
    CHECK_CONTAINS(hosts.processes[second_visitor].answers.at(1).problems.at(0).cause,
                   "already has a pool named 'main'");
    CHECK(hosts.processes[node_b].answers.back().kind == Control::Kind::goodbye);
  }
}

TEST_CASE("in any order of delivery, an attach and a detach give the result of their replay") {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    ShuffledHosts hosts(seed);
    hosts.take_steps(hosts.dice.between(0, 150));
    hosts.connect(visitor, {attach_message("{added: {replicas: 2}}")});
    hosts.take_steps(hosts.dice.between(0, 50));
    hosts.connect(second_visitor, {{Control::Kind::detach, Node::map({{"pool", "side"}})}});
    const Simulated run = hosts.finish();
    CHECK(run.resolved.at("engines").at("added").find("joins_at") != nullptr);
    CHECK(run.resolved.at("engines").at("side").find("leaves_at") != nullptr);
    CHECK(to_json(run.summary) == to_json(simulate(to_json(run.resolved)).summary));
  }
}

TEST_CASE("whenever an attaching guest refuses or dies before it is ready, the run is as it was") {
  const std::string expected = fingerprint(simulate(spread_fleet));
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    ShuffledHosts hosts(seed);
    hosts.connect(visitor, {attach_message("{added: {}}")});
    hosts.processes[visitor].refuses_with = {{}, "no such cost source"};
    if (seed % 3 > 0) {
      hosts.take_steps(hosts.dice.between(0, 80));
      hosts.kill(visitor);
    }
    CHECK(fingerprint(hosts.finish()) == expected);
    if (seed % 3 == 0) {
      CHECK(hosts.processes[visitor].answers.at(0).problems.at(0).cause ==
            "host attached-added: no such cost source");
    }
  }
}

TEST_CASE("whenever a node dies, the run ends and names it, and the other node is told") {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    CAPTURE(seed);
    ShuffledHosts hosts(seed);
    hosts.connect(visitor,
                  {{Control::Kind::pause}, attach_message("{main: {}}"), {Control::Kind::resume}});
    // Both have joined by the fifth step, and are then still to answer.
    REQUIRE_FALSE(hosts.take_steps(seed < 5 ? 6 : hosts.dice.between(6, 300)));
    const bool had_started = hosts.has_started();
    hosts.kill(node_c);
    CHECK(cause_of_loss(hosts) == "lost host c (side-0)");
    if (had_started) {
      CHECK(hosts.processes[node_b].answers.back().problems.at(0).cause == "lost host c (side-0)");
    }
  }
}

TEST_CASE("whenever a node freezes, it is given up on after the time that was given") {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    ShuffledHosts hosts(seed, {.give_up_after = std::chrono::seconds(20)});
    REQUIRE_FALSE(hosts.take_steps(seed < 4 ? seed : hosts.dice.between(0, 300)));
    hosts.processes[node_c].is_frozen = true;
    const WallTime frozen_at = hosts.wall_time;
    CHECK_CONTAINS(cause_of_loss(hosts), "gave up on host c (side-0) after 20s");
    CHECK(hosts.wall_time - frozen_at > std::chrono::seconds(19));
    CHECK(hosts.wall_time - frozen_at < std::chrono::seconds(25));
  }
}

TEST_CASE("an interruption ends a run whose attaching guest is frozen, with no loss") {
  bool keeps_going = true;
  ShuffledHosts hosts(0, {.keep_going = [&] { return keeps_going; }});
  hosts.connect(visitor, {attach_message("{added: {}}")});
  while (!hosts.has_started()) {
    hosts.take_steps(1);
  }
  hosts.processes[visitor].is_frozen = true;
  REQUIRE_FALSE(hosts.take_steps(2000));
  keeps_going = false;
  CHECK_FALSE(hosts.finish().clock.complete);
  CHECK(hosts.loss.empty());
}

TEST_CASE("of two nodes that refuse their part, the first is reported, whichever answers first") {
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    ShuffledHosts hosts(seed);
    hosts.processes[node_b].refuses_with = {{}, "no core"};
    hosts.processes[node_c].refuses_with = {{}, "no disk"};
    CHECK_CONTAINS(refusal_of([&] { hosts.finish(); }), "host b: no core");
  }
}

}  // namespace
}  // namespace orrery::test
