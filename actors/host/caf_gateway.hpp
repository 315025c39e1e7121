#pragma once

#include <caf/event_based_actor.hpp>

#include <atomic>
#include <map>

#include "clock/membership.hpp"
#include "host/caf_directory.hpp"

namespace orrery {

/// Carries frames between this process and others, as one bundle for each of them in a round.
///
/// Guests are connected to the first host alone, which passes on what they have for each other.
/// A lost connection is told to the main thread as an empty frame from that peer.
class Gateway final : public caf::event_based_actor {
 public:
  /// On the first host `book` says where the LPs are. On a guest it is null, and the first host's
  /// gateway must be sent to this one before anything else.
  Gateway(caf::actor_config& config, const Directory* directory, const MembershipBook* book,
          std::atomic<std::uint64_t>* bundles_received);

 protected:
  caf::behavior make_behavior() override;
  void on_exit() override { peers_.clear(); }

 private:
  struct Peer {
    caf::actor gateway;
    std::vector<Parcel> outgoing;
  };

  Address add_peer(const caf::actor& gateway);
  void lose(Address peer);
  void hold(Packet packet);
  void enqueue_parcel(Parcel parcel);
  void flush();
  void unpack(Address peer, const std::string& bundle);
  bool may_send(Address peer, Address from, Address to) const;

  const Directory* directory_;
  const MembershipBook* book_;
  std::atomic<std::uint64_t>* bundles_received_;
  /// A guest knows the first host as `driver_address`.
  std::map<Address, Peer> peers_;
  std::map<caf::actor_addr, Address> addresses_;
  Address next_peer_ = first_peer_address;
  /// What the outgoing parcels point into.
  std::vector<Packet> held_;
};

}  // namespace orrery
