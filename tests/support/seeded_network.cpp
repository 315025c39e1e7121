#include "tests/support/seeded_network.hpp"

#include <algorithm>
#include <deque>
#include <set>
#include <utility>

#include "tests/support/fiber.hpp"

namespace orrery::test {
namespace {

/// For the ends of a hop. A connection is told by this plus the sending process.
constexpr Address gateway_address = first_peer_address * 2;
constexpr Address first_connection_address = gateway_address + 1;
constexpr std::chrono::nanoseconds longest_stall = std::chrono::milliseconds(120);

/// Unwinds the main thread of a process that has been killed.
struct ProcessKilled {};

}  // namespace

struct SeededNetwork::Process {
  Process(ProcessId number, std::function<void()> main) : id(number), fiber(std::move(main)) {}

  bool is_first_host() const { return id == 0; }
  Address own_address() const { return is_first_host() ? driver_address : guest_address; }

  ProcessId id;
  Fiber fiber;
  /// Only the first host has one.
  const MembershipBook* book = nullptr;
  /// A guest's address on the first host, from when its first bundle arrives.
  std::optional<Address> peer_address;

  std::map<Address, std::unique_ptr<Actor>> actors;
  /// Those that have received a frame since they last settled.
  std::set<Address> unsettled;
  std::deque<HostIo::Delivery> inbox;
  std::exception_ptr failure;
  /// What the actor whose turn it is has sent to other processes.
  Bundle outgoing;
  /// When the last frame on each hop is due.
  std::map<std::pair<Address, Address>, Duration> hops;
  /// The end of the main thread's wait.
  std::optional<Turn> alarm;

  Duration thaws_at{};
  bool has_hung_up = false;
  bool is_killed = false;
  /// Its connections on which a bundle was lost, and so all later ones, by the receiver.
  std::set<ProcessId> cut_off;
};

class SeededNetwork::Io : public HostIo {
 public:
  Io(SeededNetwork& network, bool has_cores)
      : network_(network), process_(*network.running_), has_cores_(has_cores) {}
  ~Io() override {
    network_.hang_up(process_);
    process_.actors.clear();
  }

  void pin(const Cores& /*cores*/) override {
    if (!has_cores_) {
      throw InputError({}, "it has no cores", "");
    }
  }
  void spawn(Address address, std::size_t /*worker*/, std::unique_ptr<Actor> actor) override {
    process_.actors[address] = std::move(actor);
  }
  void start(Address address) override {
    network_.hop(process_, process_.own_address(), address,
                 [&network = network_, &process = process_, address] {
                   network.take_turn(process, address, &Actor::start);
                 });
  }
  void send(Address to, FrameView frame) override { send_as(process_.own_address(), to, frame); }
  void send_as(Address from, Address to, FrameView frame) override {
    network_.post(process_, process_.own_address(), {from, to, {frame.begin(), frame.end()}});
    network_.end_turn(process_, process_.own_address());
  }
  std::uint64_t bundles_received() const override { return 0; }
  Duration now() const override { return network_.now_; }

 private:
  std::optional<Delivery> take(std::chrono::milliseconds timeout, const Wanted& wanted) override {
    for (const Duration deadline = now() + timeout; !process_.is_killed; process_.fiber.yield()) {
      if (process_.failure) {
        std::rethrow_exception(process_.failure);
      }
      if (const auto found = std::ranges::find_if(process_.inbox, std::cref(wanted));
          found != process_.inbox.end()) {
        Delivery delivery = std::move(*found);
        process_.inbox.erase(found);
        return delivery;
      }
      if (now() >= deadline) {
        return std::nullopt;
      }
      process_.alarm = network_.schedule(process_, deadline, [this] { network_.resume(process_); });
    }
    throw ProcessKilled();
  }

  SeededNetwork& network_;
  Process& process_;
  bool has_cores_;
};

SeededNetwork::SeededNetwork(std::uint64_t seed)
    : dice_(~seed),
      most_delay_bits_(dice_.between(12, 24)),
      stall_odds_(dice_.one_of({40, 400, 40'000})) {}

SeededNetwork::~SeededNetwork() {
  for (ProcessId id = 0; id < processes_.size(); ++id) {
    kill(id);
  }
}

SeededNetwork::ProcessId SeededNetwork::launch(std::function<void()> main) {
  const ProcessId id = processes_.size();
  stir();
  resume(*processes_.emplace_back(std::make_unique<Process>(id, [main = std::move(main)] {
    try {
      main();
    } catch (const ProcessKilled&) {
      // Its objects are gone, which is all that the unwinding was for.
    }
  })));
  return id;
}

std::unique_ptr<HostIo> SeededNetwork::listen(const MembershipBook& book) {
  running_->book = &book;
  return std::make_unique<Io>(*this, true);
}

std::unique_ptr<HostIo> SeededNetwork::connect(bool has_cores) {
  if (processes_[0]->has_hung_up) {
    transmit(*processes_[0], *running_, std::nullopt);
  }
  return std::make_unique<Io>(*this, has_cores);
}

void SeededNetwork::kill(ProcessId id) {
  if (Process& process = *processes_.at(id); !process.fiber.has_ended()) {
    process.is_killed = true;
    stir();
    hang_up(process);
    resume(process);
  }
}

void SeededNetwork::freeze(ProcessId id, std::optional<Duration> duration) {
  Duration& thaws_at = processes_.at(id)->thaws_at;
  thaws_at = std::max(thaws_at, duration ? now_ + *duration : Duration::max());
  last_stirred_at_ = std::max(last_stirred_at_, now_ + duration.value_or(Duration()));
}

bool SeededNetwork::step() {
  if (events_.empty() || events_.begin()->first.first == Duration::max()) {
    return false;
  }
  auto next = events_.extract(events_.begin());
  Process& process = *next.mapped().process;
  if (process.has_hung_up) {
    return true;
  }
  if (process.thaws_at > next.key().first) {
    const bool is_alarm = process.alarm == next.key();
    // Events that meet at the thaw stay in the order in which they were made.
    next.key().first = process.thaws_at;
    process.alarm = is_alarm ? next.key() : process.alarm;
    events_.insert(std::move(next));
    return true;
  }
  now_ = next.key().first;
  next.mapped().work();
  return true;
}

SeededNetwork::Turn SeededNetwork::schedule(Process& process, Duration due,
                                            std::function<void()> work) {
  const Turn turn(due, event_count_++);
  events_.emplace(turn, Event{&process, std::move(work)});
  return turn;
}

void SeededNetwork::hop(Process& process, Address from, Address to, std::function<void()> work) {
  const std::int64_t longest_ns = dice_.one_in(stall_odds_)
                                      ? longest_stall.count()
                                      : std::int64_t{1} << dice_.between(8, most_delay_bits_);
  Duration& due = process.hops[{from, to}];
  due = std::max(due, now_ + Duration(dice_.between(1, longest_ns)));
  schedule(process, due, std::move(work));
}

void SeededNetwork::resume(Process& process) {
  if (const std::optional<Turn> alarm = std::exchange(process.alarm, std::nullopt)) {
    events_.erase(*alarm);
  }
  running_ = &process;
  process.fiber.resume();
}

void SeededNetwork::hang_up(Process& process) {
  if (std::exchange(process.has_hung_up, true)) {
    return;
  }
  for (const auto& other : processes_) {
    if (other->is_first_host() != process.is_first_host()) {
      transmit(process, *other, std::nullopt);
    }
  }
}

void SeededNetwork::post(Process& process, Address by, Parcel parcel) {
  const Address to = parcel.to;
  if (to == process.own_address() || process.actors.contains(to)) {
    hop(process, by, to, [this, &process, held = std::move(parcel)]() mutable {
      deliver(process, std::move(held));
    });
  } else {
    process.outgoing.push_back(std::move(parcel));
  }
}

void SeededNetwork::deliver(Process& process, Parcel parcel) {
  const Address to = parcel.to;
  const bool is_for_main = to == process.own_address();
  if (std::max(parcel.from, to) > authority_address) {
    ++frames_;
    control_frames_ += is_for_main ? 1 : 0;
    stir();
  }
  if (is_for_main) {
    process.inbox.push_back({parcel.from, std::move(parcel.frame)});
    return resume(process);
  }
  take_turn(process, to,
            [&](Actor& actor, Post& out) { actor.receive(parcel.from, parcel.frame, out); });
  // More frames may come in before the actor finds its mailbox empty.
  if (process.unsettled.insert(to).second) {
    hop(process, to, to, [this, &process, to] {
      process.unsettled.erase(to);
      take_turn(process, to, &Actor::settle);
    });
  }
}

void SeededNetwork::take_turn(Process& process, Address actor,
                              const std::function<void(Actor&, Post&)>& turn) {
  struct TurnPost : Post {
    TurnPost(SeededNetwork& whole, Process& home, Address own)
        : network(whole), process(home), address(own) {}

    void send(Address to, FrameView frame) override {
      network.post(process, address, {address, to, {frame.begin(), frame.end()}});
    }
    void remind_after(std::chrono::milliseconds delay) override {
      network.schedule(process, network.now_ + delay,
                       [*this] { network.take_turn(process, address, &Actor::remind); });
    }

    SeededNetwork& network;
    Process& process;
    Address address;
  } out(*this, process, actor);
  try {
    turn(*process.actors.at(actor), out);
  } catch (const std::exception&) {
    process.failure = std::current_exception();
  }
  end_turn(process, actor);
}

void SeededNetwork::end_turn(Process& process, Address actor) {
  if (!process.outgoing.empty()) {
    hop(process, actor, gateway_address,
        [this, &process, bundle = std::exchange(process.outgoing, {})]() mutable {
          pass_on(process, std::move(bundle));
        });
  }
}

void SeededNetwork::pass_on(Process& process, Bundle bundle) {
  if (!process.is_first_host()) {
    return transmit(process, *processes_[0], std::move(bundle));
  }
  std::map<Address, Bundle> by_peer;
  for (Parcel& parcel : bundle) {
    const Address peer = is_lp(parcel.to) ? process.book->latest().host_of(lp_at(parcel.to)).address
                                          : std::exchange(parcel.to, guest_address);
    by_peer[peer].push_back(std::move(parcel));
  }
  for (auto& [peer, share] : by_peer) {
    if (peers_.contains(peer)) {
      transmit(process, *peers_.at(peer), std::move(share));
    }
  }
}

void SeededNetwork::transmit(Process& from, Process& to, std::optional<Bundle> bundle) {
  hop(to, first_connection_address + static_cast<Address>(from.id), gateway_address,
      [this, &from, &to, arrived = std::move(bundle)]() mutable {
        const std::optional<Address> sender =
            to.is_first_host() ? from.peer_address : driver_address;
        if (!arrived && sender) {
          post(to, gateway_address, {*sender, to.own_address()});
        } else if (from.is_killed && (from.cut_off.contains(to.id) || dice_.one_in(3))) {
          from.cut_off.insert(to.id);
        } else if (arrived) {
          unpack(from, to, std::move(*arrived));
        }
      });
}

void SeededNetwork::unpack(Process& from, Process& to, Bundle bundle) {
  if (to.is_first_host() && !from.peer_address) {
    from.peer_address = first_peer_address + static_cast<Address>(peers_.size());
    peers_[*from.peer_address] = &from;
  }
  for (Parcel& parcel : bundle) {
    parcel.from = parcel.from == guest_address ? from.peer_address.value() : parcel.from;
    post(to, gateway_address, std::move(parcel));
  }
  if (!to.is_first_host()) {
    to.outgoing.clear();  // Only the first host passes frames on.
  }
  end_turn(to, gateway_address);
}

}  // namespace orrery::test
