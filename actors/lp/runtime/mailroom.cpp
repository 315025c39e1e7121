#include "lp/runtime/mailroom.hpp"

#include "clock/addresses.hpp"
#include "lp/runtime/message_wire.hpp"

namespace orrery {

void Mailroom::clear() {
  log_.clear();
  payloads_.clear();
  frames_.clear();
}

void Mailroom::enclose(const Send& send, const Payload& payload) {
  log_.add(send);
  ByteBuffer& bytes = payloads_.bytes();
  if (frames_.empty() || frames_.back().receiver != send.receiver) {
    frames_.emplace_back() = {send.receiver, bytes.size()};
  }
  if (const std::size_t pointed_words = most_pointed_words(payload); pointed_words > 0) {
    // With the root's pointer.
    const std::size_t words = 1 + capnp::sizeInWords<wire::Message>() + pointed_words;
    const auto fill = [&](wire::Message::Builder out) { to_wire(send, payload, out); };
    append(encode_within<wire::Message>(words, with_pointers_, fill), bytes);
  } else {
    to_wire(send, payload, payloads_.next());
  }
}

void Mailroom::send_payloads(Post& post) {
  constexpr std::size_t most_hints = 32;
  for (const Addressed& frame : std::span(frames_).first(std::min(frames_.size(), most_hints))) {
    post.prefetch(address_of(frame.receiver));
  }
  const ByteBuffer& bytes = payloads_.bytes();
  for (auto frame = frames_.begin(); frame != frames_.end(); ++frame) {
    const std::size_t end_byte = frame + 1 != frames_.end() ? frame[1].first_byte : bytes.size();
    post.send(address_of(frame->receiver),
              {&bytes[frame->first_byte], end_byte - frame->first_byte});
  }
}

void Mailroom::send_request(const ClockRequest& request, Post& post) {
  post.send(authority_address, log_.finish(request));
}

}  // namespace orrery
