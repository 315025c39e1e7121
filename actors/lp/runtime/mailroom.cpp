#include "lp/runtime/mailroom.hpp"

#include "clock/addresses.hpp"
#include "lp/runtime/message_wire.hpp"

namespace orrery {

void Mailroom::enclose(const Send& send, const Payload& payload) {
  const auto fill = [&](auto&& out) { to_wire(send, payload, out); };
  const std::size_t pointed_words = most_pointed_words(payload);
  // With the root's pointer.
  const std::size_t words = 1 + capnp::sizeInWords<wire::Message>() + pointed_words;
  append(pointed_words == 0 ? form_.encode(fill)
                            : encode_within<wire::Message>(words, with_pointers_, fill),
         bytes_);
  if (frames_.empty() || frames_.back().receiver != send.receiver) {
    frames_.push_back({send.receiver});
  }
  frames_.back().end_byte = bytes_.size();
}

void Mailroom::send_payloads(Post& post) {
  constexpr std::size_t most_hints = 32;
  for (const Addressed& frame : std::span(frames_).first(std::min(frames_.size(), most_hints))) {
    post.prefetch(address_of(frame.receiver));
  }
  std::size_t first_byte = 0;
  for (const Addressed& frame : frames_) {
    post.send(address_of(frame.receiver), {&bytes_[first_byte], frame.end_byte - first_byte});
    first_byte = frame.end_byte;
  }
}

}  // namespace orrery
