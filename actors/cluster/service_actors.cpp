#include "cluster/service_actors.hpp"

#include <utility>

#include "spec/registry_actor.hpp"

namespace orrery {
namespace {

struct ServiceReply : Post {
  void send(Address /*to*/, FrameView reply) override { frame.assign(reply.begin(), reply.end()); }
  void remind_after(std::chrono::milliseconds /*delay*/) override {}

  Frame frame;
};

}  // namespace

ServiceActors::ServiceActors() {
  add(registry_address, make_registry_actor());
}

void ServiceActors::add(Address address, std::unique_ptr<Actor> service) {
  if (host_ != nullptr) {
    host_->spawn(address, 0, std::move(service));
  } else {
    unhosted_[address] = std::move(service);
  }
}

Ask ServiceActors::ask(Address address) {
  return [this, address](const Frame& question) {
    if (host_ != nullptr) {
      return host_->ask(address)(question);
    }
    ServiceReply reply;
    unhosted_.at(address)->receive(driver_address, question, reply);
    return std::move(reply.frame);
  };
}

void ServiceActors::move_to(HostIo& host) {
  host_ = &host;
  for (auto& [address, service] : std::exchange(unhosted_, {})) {
    add(address, std::move(service));
  }
}

}  // namespace orrery
