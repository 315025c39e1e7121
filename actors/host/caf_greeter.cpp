#include "host/caf_greeter.hpp"

#include <caf/actor_system.hpp>
#include <caf/io/basp_broker.hpp>
#include <caf/io/middleman.hpp>
#include <sys/socket.h>

#include <map>
#include <memory>

namespace orrery {
namespace {

using caf::io::connection_handle;
using TooLateSignal = caf::atom_constant<caf::atom("too_late")>;

constexpr std::chrono::seconds handshake_patience(5);

/// Stands before the broker's own behavior, on the network's thread.
class Greeter {
 public:
  explicit Greeter(caf::io::basp_broker& broker)
      : broker_(broker), own_behavior_(broker.current_behavior()) {}

  static void install(caf::io::basp_broker& broker) {
    const auto self = std::make_shared<Greeter>(broker);
    const caf::message_handler first{
        [self](const caf::io::new_connection_msg& call) { self->hold(call); },
        [self](const caf::io::new_data_msg& data) {
          self->greet(data.handle);
          self->pass_on();
        },
        [self](const caf::io::connection_closed_msg& closed) {
          self->callers_.erase(closed.handle);
          self->pass_on();
        },
        [self](TooLateSignal) { self->hang_up_on_the_late(); }};
    broker.become(first.or_else(self->own_behavior_));
  }

 private:
  struct Caller {
    caf::io::new_connection_msg call;
    caf::actor_clock::time_point deadline;
  };

  void hold(const caf::io::new_connection_msg& call) {
    const auto deadline = broker_.clock().now() + handshake_patience;
    callers_[call.handle] = {call, deadline};
    broker_.configure_read(call.handle,
                           caf::io::receive_policy::exactly(caf::io::basp::header_size));
    // With no sender: a broker that ends with its own message in its mailbox is never freed.
    broker_.clock().schedule_message(
        deadline, broker_.ctrl(),
        caf::make_mailbox_element(nullptr, caf::make_message_id(), {}, TooLateSignal::value));
  }

  void greet(connection_handle connection) {
    if (const auto caller = callers_.extract(connection)) {
      caf::message call = caf::make_message(caller.mapped().call);
      own_behavior_(call);
    }
  }

  void pass_on() { own_behavior_(broker_.current_mailbox_element()->content()); }

  void hang_up_on_the_late() {
    for (const auto& [connection, caller] : callers_) {
      if (caller.deadline <= broker_.clock().now()) {
        shutdown(static_cast<int>(connection.id()), SHUT_RDWR);  // A handle's id is its socket.
      }
    }
  }

  caf::io::basp_broker& broker_;
  caf::behavior own_behavior_;
  /// Those that have not been greeted.
  std::map<connection_handle, Caller> callers_;
};

/// A job for the network's thread. CAF's own kind of job has its vtable in the network library,
/// which the program would then have to load at every start. See tools/late_loading.
class GreeterInstaller final : public caf::resumable, public caf::ref_counted {
 public:
  explicit GreeterInstaller(caf::actor broker) : broker_(std::move(broker)) {}

  resume_result resume(caf::execution_unit* /*thread*/, std::size_t /*most_messages*/) override {
    Greeter::install(
        static_cast<caf::io::basp_broker&>(*caf::actor_cast<caf::abstract_actor*>(broker_)));
    return done;
  }
  subtype_t subtype() const override { return function_object; }
  void intrusive_ptr_add_ref_impl() override { ref(); }
  void intrusive_ptr_release_impl() override { deref(); }

 private:
  caf::actor broker_;
};

}  // namespace

void greet_callers_after_handshake(caf::actor_system& system) {
  caf::io::middleman& network = system.middleman();
  // CAF owns it.
  network.backend().exec_later(
      new GreeterInstaller(network.named_broker<caf::io::basp_broker>(caf::atom("BASP"))));
}

}  // namespace orrery
