#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/io/middleman.hpp>
#include <caf/io/network/interfaces.hpp>
#include <caf/io/network/native_socket.hpp>
#include <caf/openssl/manager.hpp>
#include <caf/openssl/publish.hpp>
#include <caf/openssl/remote_actor.hpp>
#include <caf/send.hpp>
#include <caf/thread_hook.hpp>
#include <openssl/rand.h>
#include <sys/mman.h>
#include <unistd.h>

#include <set>

#include "host/actor_host.hpp"
#include "host/caf_gateway.hpp"
#include "host/caf_greeter.hpp"
#include "host/caf_scheduler.hpp"
#include "host/inbox.hpp"
#include "host/thread_room.hpp"
#include "host/tls_sockets.hpp"

namespace orrery {
namespace {

class InboxActor : public Actor {
 public:
  explicit InboxActor(Inbox& inbox) : inbox_(inbox) {}

  void receive(Address from, FrameView frame, Post& /*post*/) override {
    inbox_.add({from, {frame.begin(), frame.end()}});
  }

 private:
  Inbox& inbox_;
};

/// Nothing is addressed to a courier.
class CourierActor : public Actor {
 public:
  void receive(Address /*from*/, FrameView /*frame*/, Post& /*post*/) override {}
};

struct SessionMender : caf::thread_hook {
  explicit SessionMender(std::atomic<int>* latest) : latest_socket(latest) {}

  void init(caf::actor_system& /*system*/) override {}
  void thread_started() override { mend_sessions_of_this_thread(*latest_socket); }
  void thread_terminates() override {}

  std::atomic<int>* latest_socket;
};

/// CAF tells the actor systems of a process apart by one byte, so the 257th would be taken for the
/// first. This module draws a whole name, after the middleman has given its own.
class RandomNodeId : public caf::actor_system::module {
 public:
  explicit RandomNodeId(caf::actor_system& system) : system_(system) {}

  void init(caf::actor_system_config& /*config*/) override {
    caf::node_id::default_data::host_id_type name{};
    if (RAND_bytes(name.data(), static_cast<int>(name.size())) != 1) {
      throw std::runtime_error("OpenSSL has no random bytes");
    }
    const_cast<caf::node_id&>(system_.node()) = caf::make_node_id(getpid(), name);
  }
  void start() override {}
  void stop() override {}
  /// The last to be set up, and unused in this release.
  id_t id() const override { return network_manager; }
  void* subtype_ptr() override { return this; }

 private:
  caf::actor_system& system_;
};

class HostConfig : public caf::actor_system_config {
 public:
  HostConfig(std::size_t worker_count, const std::atomic<const Cores*>& cores,
             const std::optional<ActorHost::NetworkRole>& role, std::atomic<int>& latest_socket) {
    set("scheduler.max-threads", worker_count);
    module_factories.emplace_back([&cores](caf::actor_system& system) {
      auto* scheduler = new caf::scheduler::coordinator<PinnedPolicy>(system);  // CAF owns it.
      scheduler->data().cores = &cores;
      return scheduler;
    });
    if (role) {
      add_thread_hook<SessionMender>(&latest_socket);
      load<caf::io::middleman>();
      load<caf::openssl::manager>();
      module_factories.emplace_back(
          [](caf::actor_system& system) { return new RandomNodeId(system); });
      set("middleman.workers", 0);
      openssl_cafile = in_memory(role->identity.ca);
      openssl_certificate = in_memory(role->identity.certificate);
      openssl_key = in_memory(role->identity.key);
    }
  }

  ~HostConfig() override {
    for (const int file : memory_files_) {
      close(file);
    }
  }

 private:
  /// CAF wants paths, and a key must not touch a disk.
  std::string in_memory(const std::string& text) {
    const int file = memory_files_.emplace_back(memfd_create("orrery", MFD_CLOEXEC));
    if (write(file, text.data(), text.size()) != std::ssize(text)) {
      throw InputError({}, "the system refuses a file in memory for the run's credentials",
                       "Raise the limits of 'ulimit -n' and 'ulimit -f'.");
    }
    std::string path = "/proc/self/fd/" + std::to_string(file);
    // CAF would fail to read it on a thread of its own, which ends the process.
    if (access(path.c_str(), R_OK) != 0) {
      throw InputError({}, "cannot reach other processes, because /proc is not mounted",
                       "Mount it, or run without nodes, hosts and a control file.");
    }
    return path;
  }

  std::vector<int> memory_files_;
};

}  // namespace

class ActorHost::System {
 public:
  System(std::size_t worker_count, const std::optional<NetworkRole>& role)
      : own_address(role && role->first_hosts_book == nullptr ? guest_address : driver_address),
        config(worker_count, cores, role, latest_socket),
        caf(config) {
    directory->on_failure = [this](std::exception_ptr error) { inbox.fail(std::move(error)); };
    for (std::size_t worker = 0; worker < worker_count; ++worker) {
      sorters.emplace_back(*directory, worker, worker_count);
      directory->couriers.push_back(
          spawn(first_peer_address, worker, std::make_unique<CourierActor>()));
    }
    if (role) {
      directory->gateway =
          caf.spawn<Gateway>(directory.get(), role->first_hosts_book, &bundles_received);
    }
  }

  ~System() {
    for (const auto& actors :
         {std::span(directory->all()), std::span(std::as_const(directory->couriers))}) {
      for (const caf::actor& actor : actors) {
        caf::anon_send_exit(actor, caf::exit_reason::kill);
      }
    }
    caf::anon_send_exit(directory->gateway, caf::exit_reason::kill);
    caf.await_all_actors_done();
    directory.reset();
    // CAF would wait for each peer to hang up, which a frozen or silent one never does.
    if (port != 0 && own_address != driver_address) {
      hang_up(latest_socket, port);
    } else if (port != 0) {
      for (const int socket : sockets_on(port)) {
        if (is_at_own_address(socket)) {
          hang_up(socket, port);
        }
      }
    }
  }

  /// Another run in this process may listen on the same port, at another address.
  bool is_at_own_address(int socket) const {
    const auto ip = caf::io::network::local_addr_of_fd(socket);
    return own_ips.contains("0.0.0.0") || own_ips.contains("::") || (ip && own_ips.contains(*ip));
  }

  caf::actor spawn(Address address, std::size_t home_worker, std::unique_ptr<Actor> logic) {
    return caf.spawn<CafActor, caf::lazy_init>(directory.get(), &sorters.at(home_worker), address,
                                               home_worker, std::move(logic));
  }

  Address own_address;
  /// The first host's, once there is a connection or could be one.
  std::uint16_t port = 0;
  /// What the address that the first host listens on stands for.
  std::set<std::string> own_ips;
  /// On a guest, that of its only connection.
  std::atomic<int> latest_socket = -1;
  Inbox inbox;
  std::atomic<const Cores*> cores = nullptr;
  std::atomic<std::uint64_t> bundles_received = 0;
  std::unique_ptr<Directory> directory = std::make_unique<Directory>();
  std::deque<Sorter> sorters;
  HostConfig config;
  caf::actor_system caf;
};

ActorHost::ActorHost(std::size_t worker_count, const std::optional<NetworkRole>& role)
    : system_(std::make_unique<System>(with_room_for(worker_count, role.has_value()), role)) {
  spawn(system_->own_address, 0, std::make_unique<InboxActor>(system_->inbox));
}

ActorHost::~ActorHost() = default;

void ActorHost::pin(const Cores& cores) {
  system_->cores = &cores;
}

void ActorHost::spawn(Address address, std::size_t home_worker, std::unique_ptr<Actor> actor) {
  system_->directory->add(address,
                          {system_->spawn(address, home_worker, std::move(actor)), home_worker});
}

void ActorHost::start(Address address) {
  caf::anon_send(system_->directory->find(address)->actor, CafActor::StartSignal::value);
}

void ActorHost::send(Address to, FrameView frame) {
  send_as(system_->own_address, to, frame);
}

void ActorHost::send_as(Address from, Address to, FrameView frame) {
  system_->directory->deliver({from, to, frame}, nullptr);
}

std::optional<ActorHost::Delivery> ActorHost::take(std::chrono::milliseconds timeout,
                                                   const Wanted& wanted) {
  return system_->inbox.take(timeout, std::cref(wanted));
}

std::chrono::nanoseconds ActorHost::now() const {
  return std::chrono::steady_clock::now().time_since_epoch();
}

std::uint16_t ActorHost::listen(const std::string& address, std::uint16_t port) {
  greet_callers_after_handshake(system_->caf);
  const auto bound =
      caf::openssl::publish(system_->directory->gateway, port, address.c_str(), true);
  if (!bound) {
    throw InputError({},
                     "cannot listen on " + in_quotes(address) + ", port " + std::to_string(port),
                     "Give the first host an address of this machine, and a free port or none.");
  }
  for (const auto& [ip, family] :
       caf::io::network::interfaces::server_address(*bound, address.c_str())) {
    system_->own_ips.insert(ip);
  }
  ignore_silent_callers(*bound);
  return system_->port = *bound;
}

bool ActorHost::connect(const std::string& address, std::uint16_t port) {
  const auto first_host = caf::openssl::remote_actor(system_->caf, address, port);
  if (first_host) {
    system_->port = port;
    caf::anon_send(system_->directory->gateway, *first_host);
  }
  return static_cast<bool>(first_host);
}

std::uint64_t ActorHost::bundles_received() const {
  return system_->bundles_received;
}

std::string ActorHost::caf_version() {
  return std::to_string(CAF_MAJOR_VERSION) + "." + std::to_string(CAF_MINOR_VERSION) + "." +
         std::to_string(CAF_PATCH_VERSION);
}

}  // namespace orrery
