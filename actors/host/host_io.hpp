#pragma once

#include <chrono>
#include <memory>
#include <optional>

#include "base/problem.hpp"
#include "clock/addresses.hpp"
#include "host/cores.hpp"

namespace orrery {

/// All that a process's main thread does to reach actors, other processes and the wall clock.
/// `ActorHost` does it with CAF, and the tests also with a network whose delays come from a seed.
/// The thread sends and receives as `driver_address`, or on a guest as `guest_address`.
class HostIo {
 public:
  struct Delivery {
    Address from = 0;
    /// Empty if the connection to `from` has been lost.
    Frame frame;
  };
  using Wanted = std::function<bool(const Delivery&)>;

  /// Stops every actor, and hangs up.
  virtual ~HostIo() = default;

  /// Binds a worker to each core. `cores` must outlive the host.
  virtual void pin(const Cores& cores) = 0;

  virtual void spawn(Address address, std::size_t home_worker, std::unique_ptr<Actor> actor) = 0;
  /// Has the actor's `start` called on its worker.
  virtual void start(Address address) = 0;

  virtual void send(Address to, FrameView frame) = 0;
  /// In the name of an actor of this process. Any thread may call it.
  virtual void send_as(Address from, Address to, FrameView frame) = 0;
  /// The next frame for the main thread, if one comes in time. Rethrows what an actor let out.
  std::optional<Delivery> receive(std::chrono::milliseconds timeout) {
    return take(timeout, [](const Delivery& /*any*/) { return true; });
  }
  /// For an actor that replies to every frame. On a guest it throws HostLostError if the first
  /// host goes away.
  Ask ask(Address address) {
    return [this, address](const Frame& question) {
      send(address, question);
      const Wanted is_answer = [&](const Delivery& delivery) {
        return delivery.from == address ||
               (delivery.from == driver_address && delivery.frame.empty());
      };
      std::optional<Delivery> answer;
      while (!answer) {
        answer = take(std::chrono::hours(1), is_answer);
      }
      if (answer->frame.empty()) {
        throw HostLostError("the first host has gone");
      }
      return std::move(answer->frame);
    };
  }

  virtual std::uint64_t bundles_received() const = 0;
  /// The wall time since some fixed moment.
  virtual std::chrono::nanoseconds now() const = 0;

 private:
  /// As `receive`, for the first delivery that is wanted. The others stay.
  virtual std::optional<Delivery> take(std::chrono::milliseconds timeout, const Wanted& wanted) = 0;
};

}  // namespace orrery
