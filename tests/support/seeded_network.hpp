#pragma once

#include <map>

#include "clock/membership.hpp"
#include "host/host_io.hpp"
#include "tests/support/dice.hpp"

namespace orrery::test {

/// Processes and the connections between them, all on one thread, with a wall clock of their own.
/// It takes the place of CAF and TCP under code that is otherwise the program's.
///
/// Every frame is delayed by a drawn time at each hop: into a mailbox, to its process's gateway and
/// over a connection. Only frames that make the same hop keep their order. What an actor sends to
/// other processes in one turn travels as one bundle, by way of the first host.
class SeededNetwork {
 public:
  using Duration = std::chrono::nanoseconds;
  /// In the order of launch, so the first host is 0.
  using ProcessId = std::size_t;

  explicit SeededNetwork(std::uint64_t seed);
  /// Kills the processes that are left.
  ~SeededNetwork();

  /// Runs `main` until it first waits. It may catch any std::exception, and must let none out.
  ProcessId launch(std::function<void()> main);
  // A process calls one of these, once.
  std::unique_ptr<HostIo> listen(const MembershipBook& book);
  /// If `has_cores` is false, `pin` throws an InputError.
  std::unique_ptr<HostIo> connect(bool has_cores = true);

  /// Of the bundles that it has under way, a drawn number of the first still arrive.
  void kill(ProcessId id);
  /// As SIGSTOP does. Without a duration it is for good.
  void freeze(ProcessId id, std::optional<Duration> duration);

  /// Lets the next thing happen. Returns false if every process has ended, or is frozen for good.
  bool step();

  Duration now() const { return now_; }
  // While a run lasts, its first host and its authority exchange a status at every tick. So these
  // three leave out what those two say to each other.
  std::int64_t frames() const { return frames_; }
  /// Those for a main thread.
  std::int64_t control_frames() const { return control_frames_; }
  /// For how long no frame has been delivered, and no process has been due to thaw.
  Duration silence() const { return now_ - last_stirred_at_; }
  /// Ends the silence, for something that is done to a process from outside.
  void stir() { last_stirred_at_ = std::max(last_stirred_at_, now_); }

 private:
  struct Process;
  class Io;
  struct Parcel {
    Address from = 0;
    Address to = 0;
    Frame frame;
  };
  using Bundle = std::vector<Parcel>;
  /// When it is due, and a number that keeps ties in order.
  using Turn = std::pair<Duration, std::uint64_t>;
  struct Event {
    Process* process = nullptr;
    std::function<void()> work;
  };

  Turn schedule(Process& process, Duration due, std::function<void()> work);
  /// After a drawn delay, and after all that is under way from `from` to `to` in that process.
  void hop(Process& process, Address from, Address to, std::function<void()> work);
  void resume(Process& process);
  void hang_up(Process& process);

  /// `by` is the actor that puts it into the mailbox: its sender, or the gateway.
  void post(Process& process, Address by, Parcel parcel);
  void deliver(Process& process, Parcel parcel);
  void take_turn(Process& process, Address actor, const std::function<void(Actor&, Post&)>& turn);
  void end_turn(Process& process, Address actor);
  void pass_on(Process& process, Bundle bundle);
  /// With no bundle, it is the end of the connection that arrives.
  void transmit(Process& from, Process& to, std::optional<Bundle> bundle);
  void unpack(Process& from, Process& to, Bundle bundle);

  Dice dice_;
  /// A delay is below a power of two, whose exponent is drawn up to this.
  std::int64_t most_delay_bits_;
  /// One hop in this many stalls for about a tick.
  std::int64_t stall_odds_;
  std::vector<std::unique_ptr<Process>> processes_;
  Process* running_ = nullptr;
  /// By the address that the first host knows them by.
  std::map<Address, Process*> peers_;
  std::map<Turn, Event> events_;
  std::uint64_t event_count_ = 0;
  Duration now_{};
  Duration last_stirred_at_{};
  std::int64_t frames_ = 0;
  std::int64_t control_frames_ = 0;
};

}  // namespace orrery::test
