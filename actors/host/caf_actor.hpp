#pragma once

#include <caf/event_based_actor.hpp>

#include <memory>
#include <optional>
#include <typeinfo>

#include "base/prefetch.hpp"
#include "host/caf_live_actors.hpp"
#include "host/caf_sorter.hpp"

#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#endif

namespace orrery {

/// The CAF actor around one `Actor`. Its messages are packets and signals.
class CafActor final : public caf::event_based_actor, private Post {
 public:
  using StartSignal = caf::atom_constant<caf::atom("start")>;
  using RemindSignal = caf::atom_constant<caf::atom("remind")>;

  /// It hands parcels that are not for `address` to their receivers, and so can be a courier.
  CafActor(caf::actor_config& config, const Directory* directory, Sorter* sorter, Address address,
           std::size_t home_worker, std::unique_ptr<Actor> logic)
      : caf::event_based_actor(config),
        directory_(directory),
        sorter_(sorter),
        address_(address),
        home_worker_(home_worker),
        logic_(std::move(logic)) {}

  std::size_t home_worker() const { return home_worker_; }

  void prefetch_state() const {
    prefetch_object(mailbox_);
    prefetch_bytes(logic_.get(), 1024);
  }
  void prefetch_logic() const {
    if (logic_) {
      sorter_->prefetch_put_off(address_);
      logic_->prefetch();
    }
  }

#ifdef __SANITIZE_THREAD__
  // CAF's binary fills a mailbox with an atomic write, which ThreadSanitizer cannot see.
  void enqueue(caf::mailbox_element_ptr element, caf::execution_unit* sender) override {
    __tsan_release(this);
    caf::event_based_actor::enqueue(std::move(element), sender);
  }
  void note_mail_taken() {
    __tsan_acquire(this);
  }
#else
  void note_mail_taken() {}
#endif

  void on_exit() override {
    note_mail_taken();
    sorter_->shut();
    entry_.reset();
    logic_.reset();
  }

  /// Takes packets straight from the mailbox. CAF's own way, which is left for signals, matches
  /// each message against the behavior and reads the clock, and so takes longer than most handlers.
  resume_result resume(caf::execution_unit* worker, std::size_t most_messages) override {
    context(worker);
    mailbox().fetch_more();
    note_mail_taken();
    normal_queue& queue = get_normal_queue();
    while (!queue.empty() && is_packet(*queue.peek())) {
      auto element = queue.take_front();
      receive(packet_of(*element));
      guarded([&] { sorter_->recycle(std::move(element)); });
    }
    end_turn_with([&] { logic_->settle(*this); });
    if (mailbox().try_block()) {
      return awaiting_message;
    }
    return mailbox().queue().empty() ? resume_later
                                     : caf::event_based_actor::resume(worker, most_messages);
  }

 protected:
  caf::behavior make_behavior() override {
    return {[this](const Packet& packet) {
              receive(packet);
              end_turn_with([&] { logic_->settle(*this); });
            },
            [this](StartSignal) { end_turn_with([&] { logic_->start(*this); }); },
            [this](RemindSignal) { end_turn_with([&] { logic_->remind(*this); }); }};
  }

 private:
  static bool is_packet(const caf::mailbox_element& element) {
    return typeid(element) == typeid(PacketElement);
  }

  void receive(const Packet& packet) {
    sorter_->close(address_);
    guarded([&] {
      const auto take = [&](const Parcel& parcel) {
        if (parcel.to == address_) {
          logic_->receive(parcel.from, parcel.frame, *this);
        } else {
          sorter_->send(parcel, context());
        }
      };
      sorter_->take_put_off(address_, take);
      for_each_parcel(packet, take);
    });
  }

  template <class Work>
  void end_turn_with(Work work) {
    guarded([&] {
      work();
      sorter_->put_off_lps(address_, logic_->puts_off_lps());
      // Other workers may have nothing to do until they get the authority's grants.
      sorter_->end_turn(address_ == authority_address, context());
    });
  }

  /// An actor that has let an exception out does nothing more.
  template <class Work>
  void guarded(Work work) {
    note_mail_taken();
    try {
      if (logic_ && !has_failed_) {
        work();
      }
    } catch (...) {
      has_failed_ = true;
      directory_->on_failure(std::current_exception());
    }
  }

  void send(Address to, FrameView frame) override {
    sorter_->send({address_, to, frame}, context());
  }

  void prefetch(Address to) const override {
    if (sorter_->puts_off(address_, to)) {
      return;
    }
    if (const auto* local = directory_->find(to); local && local->home_worker == home_worker_) {
      // What it takes to put a message into its mailbox, and to schedule it.
      const auto* receiver =
          static_cast<CafActor*>(caf::actor_cast<caf::abstract_actor*>(local->actor));
      prefetch_bytes(receiver->ctrl(), 2 * sizeof(caf::actor_control_block));
      prefetch_bytes(static_cast<const caf::resumable*>(receiver), 1);
      prefetch_bytes(&receiver->mailbox_, 1);
      prefetch_object(receiver->home_worker_);
    }
  }

  void remind_after(std::chrono::milliseconds delay) override {
    delayed_anon_send(this, delay, RemindSignal::value);
  }

  const Directory* directory_;
  Sorter* sorter_;
  Address address_;
  bool has_failed_ = false;
  std::size_t home_worker_;
  std::unique_ptr<Actor> logic_;
  std::optional<LiveActorEntry> entry_{std::in_place, logic_.get()};
};

}  // namespace orrery
