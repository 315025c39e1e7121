#pragma once

#include <caf/event_based_actor.hpp>

#include <memory>
#include <optional>
#include <typeinfo>

#include "clock/prefetch.hpp"
#include "cluster/caf_directory.hpp"
#include "cluster/caf_live_actors.hpp"

namespace orrery {

/// The CAF actor around one `Actor`. Its messages are a frame with its sender's address, or a
/// signal.
class CafActor final : public caf::event_based_actor, private Post {
 public:
  using StartSignal = caf::atom_constant<caf::atom("start")>;
  using RemindSignal = caf::atom_constant<caf::atom("remind")>;

  CafActor(caf::actor_config& config, const Directory* directory, Address address,
           std::size_t home_worker, std::unique_ptr<Actor> logic)
      : caf::event_based_actor(config),
        directory_(directory),
        address_(address),
        home_worker_(home_worker),
        logic_(std::move(logic)) {}

  std::size_t home_worker() const { return home_worker_; }

  void prefetch_state() const {
    prefetch_object(mailbox_);
    prefetch_bytes(logic_.get(), 512);
  }

  void on_exit() override {
    entry_.reset();
    logic_.reset();
  }

  /// Takes frames straight from the mailbox. CAF's own way, which is left for signals, matches each
  /// message against the behavior and reads the clock, and so takes longer than most handlers.
  resume_result resume(caf::execution_unit* worker, std::size_t most_messages) override {
    context(worker);
    mailbox().fetch_more();
    normal_queue& queue = get_normal_queue();
    while (!queue.empty() && is_frame(*queue.peek())) {
      const auto element = queue.take_front();
      const auto& content = static_cast<FrameElement&>(*element).data();
      guarded(
          [&] { logic_->receive(std::get<Address>(content), std::get<Frame>(content), *this); });
    }
    guarded([&] { logic_->settle(*this); });
    if (mailbox().try_block()) {
      return awaiting_message;
    }
    return mailbox().queue().empty() ? resume_later
                                     : caf::event_based_actor::resume(worker, most_messages);
  }

 protected:
  caf::behavior make_behavior() override {
    return {[this](Address from, const Frame& frame) {
              guarded([&] {
                logic_->receive(from, frame, *this);
                logic_->settle(*this);
              });
            },
            [this](StartSignal) { guarded([&] { logic_->start(*this); }); },
            [this](RemindSignal) { guarded([&] { logic_->remind(*this); }); }};
  }

 private:
  using FrameElement = caf::mailbox_element_vals<Address, Frame>;

  static bool is_frame(const caf::mailbox_element& element) {
    return typeid(element) == typeid(FrameElement);
  }

  /// An actor that has let an exception out does nothing more.
  template <class Work>
  void guarded(Work work) {
    try {
      if (logic_ && !has_failed_) {
        work();
      }
    } catch (...) {
      has_failed_ = true;
      directory_->on_failure(std::current_exception());
    }
  }

  void send(Address to, Frame frame) override {
    directory_->deliver(address_, to, std::move(frame), context());
  }

  void prefetch(Address to) const override {
    if (const caf::actor* local = directory_->find(to)) {
      // What it takes to put a message into its mailbox, and to schedule it.
      const auto* receiver = static_cast<CafActor*>(caf::actor_cast<caf::abstract_actor*>(*local));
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
  Address address_;
  bool has_failed_ = false;
  std::size_t home_worker_;
  std::unique_ptr<Actor> logic_;
  std::optional<LiveActorEntry> entry_{std::in_place, logic_.get()};
};

}  // namespace orrery
