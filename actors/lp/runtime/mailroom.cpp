#include "lp/runtime/mailroom.hpp"

#include <utility>

#include "clock/addresses.hpp"
#include "lp/runtime/message_wire.hpp"

namespace orrery {

void Mailroom::clear() {
  log_.clear();
  is_form_filled_ = false;
  bytes_.clear();
  frames_.clear();
}

void Mailroom::empty_form() {
  if (std::exchange(is_form_filled_, false)) {
    append(form_.frame(), bytes_);
  }
}

void Mailroom::enclose(const Send& send, const Payload& payload) {
  log_.add(send);
  empty_form();
  if (frames_.empty() || frames_.back().receiver != send.receiver) {
    frames_.emplace_back() = {send.receiver, bytes_.size()};
  }
  if (const std::size_t pointed_words = most_pointed_words(payload); pointed_words > 0) {
    // With the root's pointer.
    const std::size_t words = 1 + capnp::sizeInWords<wire::Message>() + pointed_words;
    const auto fill = [&](wire::Message::Builder out) { to_wire(send, payload, out); };
    append(encode_within<wire::Message>(words, with_pointers_, fill), bytes_);
  } else {
    to_wire(send, payload, form_.blank());
    is_form_filled_ = true;
  }
}

void Mailroom::send_payloads(Post& post) {
  constexpr std::size_t most_hints = 32;
  for (const Addressed& frame : std::span(frames_).first(std::min(frames_.size(), most_hints))) {
    post.prefetch(address_of(frame.receiver));
  }
  empty_form();
  for (auto frame = frames_.begin(); frame != frames_.end(); ++frame) {
    const std::size_t end_byte = frame + 1 != frames_.end() ? frame[1].first_byte : bytes_.size();
    post.send(address_of(frame->receiver),
              {&bytes_[frame->first_byte], end_byte - frame->first_byte});
  }
}

void Mailroom::send_request(const ClockRequest& request, Post& post) {
  post.send(authority_address, log_.finish(request));
}

}  // namespace orrery
