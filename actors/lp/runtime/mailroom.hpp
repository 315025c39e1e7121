#pragma once

#include <vector>

#include "clock/clock_wire.hpp"
#include "lp/runtime/runtime.hpp"
#include "schema/lp.capnp.h"

namespace orrery {

/// Encodes what an LP sends, and keeps it until the LP's turn is over.
class Mailroom final : public Outbox {
 public:
  /// Called as a turn begins.
  void clear();
  void enclose(const Send& send, const Payload& payload) override;
  /// Messages that follow each other to one receiver go as one frame.
  void send_payloads(Post& post);
  /// With the log of the turn's sends.
  void send_request(const ClockRequest& request, Post& post);

 private:
  struct Addressed {
    LpId receiver = 0;
    std::size_t first_byte = 0;
  };

  RequestWriter log_;
  FormWriter<wire::Message> payloads_;
  Frame with_pointers_;
  std::vector<Addressed> frames_;
};

}  // namespace orrery
