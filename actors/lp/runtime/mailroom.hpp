#pragma once

#include <vector>

#include "base/byte_buffer.hpp"
#include "lp/runtime/runtime.hpp"
#include "schema/lp.capnp.h"
#include "schema/wire.hpp"

namespace orrery {

/// Encodes what an LP sends, and keeps it until the LP's turn is over.
class Mailroom final : public Outbox {
 public:
  void enclose(const Send& send, const Payload& payload) override;
  /// Messages that follow each other to one receiver go as one frame.
  void send_payloads(Post& post);
  void clear() override {
    request.sends.clear();
    bytes_.clear();
    frames_.clear();
  }

 private:
  struct Addressed {
    LpId receiver = 0;
    std::size_t end_byte = 0;
  };

  FlatForm<wire::Message> form_;
  Frame with_pointers_;
  ByteBuffer bytes_;
  std::vector<Addressed> frames_;
};

}  // namespace orrery
