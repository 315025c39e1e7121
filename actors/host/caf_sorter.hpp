#pragma once

#include <caf/mailbox_element.hpp>

#include "base/prefetch.hpp"
#include "host/caf_directory.hpp"

namespace orrery {

using PacketElement = caf::mailbox_element_vals<Packet>;

inline Packet& packet_of(caf::mailbox_element& element) {
  return std::get<Packet>(static_cast<PacketElement&>(element).data());
}

/// Sorts what the actors of one worker send into packets: one for each receiver on this worker, and
/// one for each other worker. A mailbox costs more than most frames take to handle, and most of all
/// from another core. Only that worker may call it. Frames from one actor to another stay in order,
/// but for those that are put off.
class alignas(64) Sorter {
 public:
  Sorter(const Directory& directory, std::size_t worker, std::size_t worker_count)
      : directory_(directory), worker_(worker), for_workers_(worker_count) {}

  void send(const Parcel& parcel, caf::execution_unit* context) {
    const Directory::Entry* receiver = directory_.find(parcel.to);
    if (receiver == nullptr) {
      append(parcel, packet_in(for_gateway_));
    } else if (receiver->home_worker != worker_) {
      append(parcel, packet_in(for_workers_[receiver->home_worker]));
      held_bytes_ += 1 + parcel.frame.size();
    } else if (!is_shut_) {
      send_here(parcel, receiver->actor, context);
    }
  }

  /// The actor is about to read a packet, so no more may be added to those in its mailbox.
  void close(Address address) {
    if (address < boxes_.size() && std::exchange(boxes_[address].open, nullptr) != nullptr) {
      --open_count_;
    }
  }

  /// Says whether frames from LPs may wait here for that actor's next turn.
  void put_off_lps(Address address, bool may_wait) {
    if (may_wait || address < boxes_.size()) {
      box_of(address).puts_off_lps = may_wait;
    }
  }
  bool puts_off(Address from, Address to) const {
    return is_lp(from) && to < boxes_.size() && boxes_[to].puts_off_lps;
  }
  /// Hands over those that have waited. `visit` may send.
  template <class Visit>
  void take_put_off(Address address, const Visit& visit) {
    if (address < boxes_.size() && !boxes_[address].put_off.empty()) {
      Packet packet = std::move(boxes_[address].put_off);
      for_each_parcel(packet, visit);
      packet.clear();
      boxes_[address].put_off = std::move(packet);
    }
  }
  void prefetch_put_off(Address address) const {
    if (address < boxes_.size()) {
      const Packet& packet = boxes_[address].put_off;
      prefetch_bytes(packet.data(), std::min<std::size_t>(packet.size(), 512));
    }
  }

  /// Takes a packet that has been read, to be filled again.
  void recycle(caf::mailbox_element_ptr element) {
    if (Packet& packet = packet_of(*element);
        spare_bytes_ < most_spare_bytes && packet.capacity() <= 2 * full_bytes) {
      packet.clear();
      spare_bytes_ += packet.capacity();
      spares_.push_back(std::move(element));
    }
  }

  /// Must follow each turn of an actor. Packets for other workers may wait for a later turn here.
  void end_turn(bool is_urgent, caf::execution_unit* context) {
    if (for_gateway_) {
      pass_on(for_gateway_, directory_.gateway, context);
    }
    if (held_bytes_ > 0 && (is_urgent || open_count_ == 0 || held_bytes_ >= full_bytes ||
                            ++held_turns_ >= most_held_turns)) {
      held_bytes_ = held_turns_ = 0;
      for (std::size_t worker = 0; worker < for_workers_.size(); ++worker) {
        pass_on(for_workers_[worker], directory_.couriers[worker], context);
      }
    }
  }

  /// An actor has been stopped, as all soon are, and its mailbox goes with it.
  void shut() { is_shut_ = true; }

 private:
  static constexpr std::size_t full_bytes = 8192;
  static constexpr std::size_t most_spare_bytes = 4 << 20;
  /// In a cycle, the authority can start the next round while this worker ends the present one.
  static constexpr std::size_t most_held_turns = 8;

  struct Box {
    /// The last packet in the actor's mailbox. The actor cannot run while its worker adds to it.
    Packet* open = nullptr;
    bool puts_off_lps = false;
    Packet put_off;
  };

  Box& box_of(Address address) {
    if (address >= boxes_.size()) {
      boxes_.resize(address + 1);
    }
    return boxes_[address];
  }

  void send_here(const Parcel& parcel, const caf::actor& receiver, caf::execution_unit* context) {
    Box& box = box_of(parcel.to);
    if (puts_off(parcel.from, parcel.to) &&
        box.put_off.size() + parcel.frame.size() <= full_bytes) {
      return append(parcel, box.put_off);
    }
    Packet*& open = box.open;
    if (open != nullptr && open->size() + parcel.frame.size() <= full_bytes) {
      return append(parcel, *open);
    }
    caf::mailbox_element_ptr element;
    append(parcel, packet_in(element));
    open_count_ += std::exchange(open, &packet_of(*element)) == nullptr ? 1 : 0;
    receiver->enqueue(std::move(element), context);
  }

  /// Makes the element if there is none.
  Packet& packet_in(caf::mailbox_element_ptr& element) {
    if (!element && spares_.empty()) {
      element = new_element();
    } else if (!element) {
      element = std::move(spares_.back());
      spares_.pop_back();
      spare_bytes_ -= packet_of(*element).capacity();
    }
    return packet_of(*element);
  }

  [[gnu::noinline]] static caf::mailbox_element_ptr new_element() {
    return caf::make_mailbox_element(nullptr, caf::make_message_id(), {}, Packet());
  }

  static void pass_on(caf::mailbox_element_ptr& held, const caf::actor& receiver,
                      caf::execution_unit* context) {
    if (auto element = std::move(held); element && receiver) {
      receiver->enqueue(std::move(element), context);
    }
  }

  const Directory& directory_;
  std::size_t worker_;
  /// By address.
  std::vector<Box> boxes_;
  /// Each is a turn that is still to come on this worker.
  std::size_t open_count_ = 0;
  std::vector<caf::mailbox_element_ptr> for_workers_;
  std::size_t held_bytes_ = 0;
  std::size_t held_turns_ = 0;
  caf::mailbox_element_ptr for_gateway_;
  std::vector<caf::mailbox_element_ptr> spares_;
  std::size_t spare_bytes_ = 0;
  bool is_shut_ = false;
};

}  // namespace orrery
