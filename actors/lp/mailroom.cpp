#include "lp/mailroom.hpp"

#include <utility>

#include "clock/addresses.hpp"
#include "lp/lp_wire.hpp"
#include "schema/clock.capnp.h"
#include "schema/wire.hpp"

namespace orrery {

void Mailroom::send_payloads(Post& post) {
  const std::vector<Send>& sends = outbox.request.sends;
  for (const LpId receiver : receivers_) {
    piles_[receiver] = {};
  }
  receivers_.clear();
  next_send_.resize(sends.size());
  for (std::uint32_t index = 0; index < sends.size(); ++index) {
    const LpId receiver = sends[index].receiver;
    if (receiver >= piles_.size()) {
      piles_.resize(receiver + 1);
    }
    Pile& pile = piles_[receiver];
    if (pile.count++ == 0) {
      receivers_.push_back(receiver);
      pile.first = pile.last = index;
    }
    next_send_[std::exchange(pile.last, index)] = index;
    pile.words += most_words(outbox.payloads[index]);
  }
  for (const LpId receiver : receivers_) {
    post.send(address_of(receiver), encode_pile(piles_[receiver]));
  }
}

Frame Mailroom::encode_pile(const Pile& pile) const {
  // With the root's pointer, and the list's tag.
  const std::size_t words = 2 + capnp::sizeInWords<wire::ToLp>() + pile.words;
  return encode_within<wire::ToLp>(words, [&](wire::ToLp::Builder out) {
    std::uint32_t index = pile.first;
    for (auto message : out.initMessages().initAs<capnp::List<wire::Message>>(pile.count)) {
      to_wire(outbox.request.sends[index], outbox.payloads[index], message);
      index = next_send_[index];
    }
  });
}

}  // namespace orrery
