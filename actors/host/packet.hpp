#pragma once

#include <algorithm>
#include <cstring>

#include "base/byte_buffer.hpp"
#include "schema/actor.hpp"

namespace orrery {

/// A frame with its addresses.
struct Parcel {
  Address from = 0;
  Address to = 0;
  FrameView frame;
};

/// Parcels, end to end: one message in a mailbox. It never leaves its process.
using Packet = ByteBuffer;

struct ParcelHeader {
  Address from = 0;
  Address to = 0;
  std::size_t frame_bytes = 0;

  /// With the padding that keeps the next frame aligned.
  std::size_t parcel_bytes() const { return sizeof *this + (frame_bytes + 7) / 8 * 8; }
};

inline void append(const Parcel& parcel, Packet& packet) {
  const ParcelHeader header{parcel.from, parcel.to, parcel.frame.size()};
  char* const room = extend(packet, header.parcel_bytes());
  std::memcpy(room, &header, sizeof header);
  std::copy_n(parcel.frame.data(), parcel.frame.size(), room + sizeof header);
}

template <class Visit>
void for_each_parcel(const Packet& packet, Visit visit) {
  ParcelHeader header;
  for (std::size_t at = 0; at < packet.size(); at += header.parcel_bytes()) {
    std::memcpy(&header, &packet[at], sizeof header);
    visit(Parcel{header.from, header.to, {packet.data() + at + sizeof header, header.frame_bytes}});
  }
}

}  // namespace orrery
