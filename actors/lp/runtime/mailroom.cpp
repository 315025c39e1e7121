#include "lp/runtime/mailroom.hpp"

#include <utility>

#include "clock/addresses.hpp"
#include "lp/runtime/message_wire.hpp"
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
      post.prefetch(address_of(receiver));
      receivers_.push_back(receiver);
      pile.first = pile.last = index;
    }
    next_send_[index] = next_send_[std::exchange(pile.last, index)] = index;
    pile.words += most_words(outbox.payloads[index]);
  }
  for (const LpId receiver : receivers_) {
    post.send(address_of(receiver), encode_pile(piles_[receiver]));
  }
}

FrameView Mailroom::encode_pile(const Pile& pile) {
  if (pile.count == 1 && is_flat(outbox.payloads[pile.first])) {
    return FlatForm<wire::Message>::encode([&](wire::Message::Builder out) {
      to_wire(outbox.request.sends[pile.first], outbox.payloads[pile.first], out);
    });
  }
  // With the root's pointer, and the list's tag.
  const std::size_t words = 2 + capnp::sizeInWords<wire::Message>() + pile.words;
  return encode_within<wire::Message>(words, frame_, [&](wire::Message::Builder out) {
    std::uint32_t index = pile.first;
    for (auto message : out.initSeveral(pile.count)) {
      prefetch_object(outbox.payloads[next_send_[index]]);
      prefetch_object(outbox.request.sends[next_send_[index]]);
      to_wire(outbox.request.sends[index], outbox.payloads[index], message);
      index = next_send_[index];
    }
  });
}

}  // namespace orrery
