#include "host/actor_host.hpp"

#include <doctest/doctest.h>

#include <algorithm>

#include "clock/addresses.hpp"

namespace orrery::test {
namespace {

constexpr LpId correspondent_count = 7;
constexpr std::size_t letters_each_way = 300;

/// From empty to larger than a packet, and of every alignment.
Frame letter(Address from, Address to, std::size_t number) {
  const std::size_t bytes = number % 50 == 7 ? 20'000 + number : number;
  Frame frame(bytes, static_cast<char>(from + 3 * to + number));
  return frame;
}

/// Writes three letters to each, itself too, and one more for each that it gets from them. It
/// tells the driver how many came whole, aligned and in their turn.
class Correspondent : public Actor {
 public:
  explicit Correspondent(LpId self) : address_(address_of(self)) {}

  void start(Post& post) override {
    for (LpId lp = 0; lp < 3 * correspondent_count; ++lp) {
      write(lp % correspondent_count, post);
    }
  }

  void receive(Address from, FrameView frame, Post& post) override {
    const bool is_aligned = reinterpret_cast<std::uintptr_t>(frame.data()) % 8 == 0;
    if (std::ranges::equal(frame, letter(from, address_, read_[lp_at(from)]++)) && is_aligned) {
      ++good_;
    }
    write(lp_at(from), post);
    if (std::ranges::min(read_) == letters_each_way) {
      post.send(driver_address, Frame(good_));
    }
  }

 private:
  void write(LpId to, Post& post) {
    if (written_[to] < letters_each_way) {
      post.send(address_of(to), letter(address_, address_of(to), written_[to]++));
    }
  }

  Address address_;
  std::array<std::size_t, correspondent_count> written_{};
  std::array<std::size_t, correspondent_count> read_{};
  std::size_t good_ = 0;
};

TEST_CASE("frames from one actor to another all come, whole and in order, on any workers") {
  for (const std::size_t workers : {1, 2, 3}) {
    CAPTURE(workers);
    ActorHost host(workers);
    for (LpId lp = 0; lp < correspondent_count; ++lp) {
      host.spawn(address_of(lp), lp % workers, std::make_unique<Correspondent>(lp));
    }
    for (LpId lp = 0; lp < correspondent_count; ++lp) {
      host.start(address_of(lp));
    }
    for (LpId done = 0; done < correspondent_count; ++done) {
      const auto tally = host.receive(std::chrono::minutes(1)).value_or(ActorHost::Delivery{});
      REQUIRE(tally.frame.size() == correspondent_count * letters_each_way);
    }
  }
}

}  // namespace
}  // namespace orrery::test
