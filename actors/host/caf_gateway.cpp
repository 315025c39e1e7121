#include "host/caf_gateway.hpp"

#include "schema/cluster.capnp.h"
#include "schema/wire.hpp"

namespace orrery {
namespace {

using FlushSignal = caf::atom_constant<caf::atom("flush")>;

}  // namespace

Gateway::Gateway(caf::actor_config& config, const Directory* directory, const MembershipBook* book,
                 std::atomic<std::uint64_t>* bundles_received)
    : caf::event_based_actor(config),
      directory_(directory),
      book_(book),
      bundles_received_(bundles_received) {}

caf::behavior Gateway::make_behavior() {
  // By default a message that is not understood would end an actor.
  set_default_handler(caf::drop);
  set_error_handler([](caf::error& /*error*/) {});
  set_exit_handler([](caf::exit_msg& /*message*/) {});
  set_down_handler([this](caf::down_msg& message) {
    if (const auto known = addresses_.extract(message.source)) {
      lose(known.mapped());
    }
  });
  return {[this](const caf::actor& first_host) {
            if (!current_sender()) {
              add_peer(first_host);
            }
          },
          [this](Packet& packet) {
            if (!current_sender()) {
              hold(std::move(packet));
            }
          },
          [this](FlushSignal) { flush(); },
          [this](const std::string& bundle) {
            if (const auto guest = caf::actor_cast<caf::actor>(current_sender())) {
              const auto known = addresses_.find(guest.address());
              unpack(known != addresses_.end() ? known->second : add_peer(guest), bundle);
            }
          }};
}

Address Gateway::add_peer(const caf::actor& gateway) {
  const Address address = book_ != nullptr ? next_peer_++ : driver_address;
  peers_[address] = {gateway};
  addresses_[gateway.address()] = address;
  monitor(gateway);
  return address;
}

void Gateway::lose(Address peer) {
  if (peers_.erase(peer) > 0) {
    directory_->deliver({peer, book_ != nullptr ? driver_address : guest_address}, context());
  }
}

void Gateway::hold(Packet packet) {
  // This actor was queued behind the round's other jobs, so its mailbox now holds their frames.
  if (held_.empty()) {
    send(this, FlushSignal::value);
  }
  for_each_parcel(held_.emplace_back(std::move(packet)),
                  [&](const Parcel& parcel) { enqueue_parcel(parcel); });
}

void Gateway::enqueue_parcel(Parcel parcel) {
  Address via = driver_address;
  if (book_ != nullptr) {
    const bool is_for_lp = is_lp(parcel.to);
    via = is_for_lp ? book_->latest().host_of(lp_at(parcel.to)).address : parcel.to;
    parcel.to = is_for_lp ? parcel.to : guest_address;
  }
  if (const auto peer = peers_.find(via); peer != peers_.end()) {
    peer->second.outgoing.push_back(parcel);
  }
}

void Gateway::flush() {
  for (auto& [address, peer] : peers_) {
    std::vector<Parcel>& outgoing = peer.outgoing;
    if (outgoing.empty()) {
      continue;
    }
    // With the root's pointer, and the list's tag.
    std::size_t words = 2 + capnp::sizeInWords<wire::Bundle>();
    for (const Parcel& parcel : outgoing) {
      words += capnp::sizeInWords<wire::Bundle::Parcel>() +
               parcel.frame.size() / sizeof(capnp::word) + 1;
    }
    // CAF copies a string whole, but a vector byte by byte.
    std::string bundle;
    encode_within<wire::Bundle>(words, bundle, [&](wire::Bundle::Builder root) {
      auto next = outgoing.begin();
      for (auto out : root.initParcels(list_size(outgoing))) {
        out.setFrom(next->from);
        out.setTo(next->to);
        out.setFrame({reinterpret_cast<const kj::byte*>(next->frame.data()), next->frame.size()});
        ++next;
      }
    });
    outgoing.clear();
    send(peer.gateway, std::move(bundle));
  }
  held_.clear();
}

void Gateway::unpack(Address peer, const std::string& bundle) {
  if (!peers_.contains(peer)) {
    return;
  }
  bundles_received_->fetch_add(1, std::memory_order_relaxed);
  try {
    Decoded<wire::Bundle> decoded(bundle);
    for (const auto parcel : decoded.root().getParcels()) {
      const auto bytes = parcel.getFrame().asChars();
      const Address from = parcel.getFrom();
      if (book_ != nullptr && !may_send(peer, from, parcel.getTo())) {
        return lose(peer);
      }
      if (book_ != nullptr || directory_->find(parcel.getTo()) != nullptr) {
        directory_->deliver(
            {from == guest_address ? peer : from, parcel.getTo(), {bytes.begin(), bytes.size()}},
            context());
      }
    }
  } catch (const std::exception&) {
    lose(peer);
  }
}

/// A guest's main thread may speak to the driver and the services, and its LPs to the simulation.
bool Gateway::may_send(Address peer, Address from, Address to) const {
  if (from == guest_address) {
    return to != authority_address && to < guest_address && directory_->find(to) != nullptr;
  }
  const auto exists = [&](Address lp) {
    return is_lp(lp) && !book_->is_empty() && lp_at(lp) < book_->latest().network.lp_count();
  };
  return exists(from) && book_->latest().host_of(lp_at(from)).address == peer &&
         (to <= authority_address || exists(to));
}

}  // namespace orrery
