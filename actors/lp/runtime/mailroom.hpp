#pragma once

#include <vector>

#include "lp/runtime/runtime.hpp"
#include "schema/actor.hpp"

namespace orrery {

/// Turns what an LP sent in its turn into one frame for each receiver.
class Mailroom {
 public:
  void send_payloads(Post& post);

  Outbox outbox;

 private:
  /// One receiver's sends, as a list that runs through `next_send_`.
  struct Pile {
    std::uint32_t count = 0;
    std::uint32_t first = 0;
    std::uint32_t last = 0;
    std::size_t words = 0;
  };

  FrameView encode_pile(const Pile& pile);

  /// By receiver. Only those of `receivers_` are not empty.
  std::vector<Pile> piles_;
  std::vector<LpId> receivers_;
  std::vector<std::uint32_t> next_send_;
  Frame frame_;
};

}  // namespace orrery
