#pragma once

#include <caf/actor.hpp>

#include <array>
#include <memory>

#include "clock/addresses.hpp"
#include "host/packet.hpp"

namespace orrery {

/// The CAF actors of this process, by address. One thread adds them, while others look up those
/// that they have been told of.
class Directory {
 public:
  struct Entry {
    caf::actor actor;
    std::size_t home_worker = 0;
  };

  /// Null if the address is not in this process.
  const Entry* find(Address address) const {
    if (address >= first_peer_address || !pages_[address / page_size]) {
      return nullptr;
    }
    const Entry& entry = (*pages_[address / page_size])[address % page_size];
    return entry.actor ? &entry : nullptr;
  }

  void add(Address address, Entry entry) {
    std::unique_ptr<Page>& page = pages_.at(address / page_size);
    if (!page) {
      page = std::make_unique<Page>();
    }
    all_.push_back(entry.actor);
    (*page)[address % page_size] = std::move(entry);
  }

  const std::vector<caf::actor>& all() const { return all_; }

  /// Puts the parcel in its receiver's mailbox or, if that is elsewhere, in the gateway's.
  /// Any thread may call it. Actors go through their worker's `Sorter`, which is faster.
  void deliver(const Parcel& parcel, caf::execution_unit* context) const {
    const Entry* local = find(parcel.to);
    if (const caf::actor& receiver = local != nullptr ? local->actor : gateway) {
      Packet packet;
      append(parcel, packet);
      // With no CAF sender there is no reply to route, and no reference count to touch.
      receiver->eq_impl(caf::make_message_id(), nullptr, context, std::move(packet));
    }
  }

  /// Only in a process that has a network.
  caf::actor gateway;
  /// One for each worker. It takes the packets that other workers have for that worker's actors.
  std::vector<caf::actor> couriers;
  /// Is told of an exception that an actor let out.
  std::function<void(std::exception_ptr)> on_failure;

 private:
  static constexpr std::size_t page_size = 1024;
  using Page = std::array<Entry, page_size>;

  std::array<std::unique_ptr<Page>, first_peer_address / page_size> pages_;
  std::vector<caf::actor> all_;
};

}  // namespace orrery
