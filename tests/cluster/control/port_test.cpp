#include <arpa/inet.h>
#include <doctest/doctest.h>
#include <sys/socket.h>
#include <unistd.h>

#include "clock/addresses.hpp"
#include "cluster/control/control_file.hpp"
#include "cluster/control/guest.hpp"
#include "tests/support/dice.hpp"
#include "tests/support/live_run.hpp"

namespace orrery::test {
namespace {

constexpr const char* guarded_topology =
    "model: llama-3.1-8b\nmachine: h100-sxm\nengines: {main: {replicas: 2}}\n"
    "traffic: {requests: 100, concurrency: 5}\n";

/// A plain TCP connection to a loopback address.
class PlainConnection {
 public:
  PlainConnection(const std::string& address, std::uint16_t port) {
    sockaddr_in where{.sin_family = AF_INET, .sin_port = htons(port)};
    inet_pton(AF_INET, address.c_str(), &where.sin_addr);
    is_open = connect(socket_, reinterpret_cast<sockaddr*>(&where), sizeof where) == 0;
  }
  PlainConnection(const PlainConnection&) = delete;
  PlainConnection& operator=(const PlainConnection&) = delete;
  ~PlainConnection() { close(socket_); }

  void send_only(const Frame& bytes) const {
    send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
  }
  bool is_waiting() const {
    char byte = 0;
    return recv(socket_, &byte, 1, MSG_DONTWAIT) < 0 && errno == EAGAIN;
  }
  /// Returns once the other end has hung up.
  void send_and_wait(const Frame& bytes) const {
    send_only(bytes);
    for (char byte = 0; recv(socket_, &byte, 1, 0) > 0;) {
    }
  }

  bool is_open = false;

 private:
  int socket_ = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
};

Frame random_bytes(Dice& dice, std::size_t count) {
  Frame bytes(count);
  for (char& byte : bytes) {
    byte = static_cast<char>(dice.between(0, 255));
  }
  return bytes;
}

/// A valid frame with a few bytes changed, which gets further than noise does.
Frame damaged(Frame frame, Dice& dice) {
  for (std::int64_t changes = dice.between(1, 4); changes > 0; --changes) {
    frame[dice.between(0, std::ssize(frame) - 1)] = static_cast<char>(dice.between(0, 255));
  }
  return frame;
}

void send_noise_without_tls(const Ticket& ticket, Dice& dice) {
  CHECK_FALSE(PlainConnection("127.0.0.2", ticket.port).is_open);
  PlainConnection(ticket.address, ticket.port).send_and_wait(random_bytes(dice, 5000));
  // A header of CAF's own that claims 4 GiB, and a TLS record and handshake that claim too much.
  Frame header(32);
  std::fill_n(header.begin() + 4, 4, '\xff');
  PlainConnection(ticket.address, ticket.port).send_and_wait(header);
  PlainConnection(ticket.address, ticket.port)
      .send_and_wait({0x16, 3, 1, 0, 4, 1, '\xff', '\xff', '\xff'});
}

/// A handshake that begins well, and goes no further.
void stall_a_handshake(const Ticket& ticket, pid_t first_host) {
  const PlainConnection stalled(ticket.address, ticket.port);
  stalled.send_only({0x16, 3, 1});
  const Guest later(ticket, 1);  // Callers are taken in order.
  // A thread in a busy loop would not sleep until it had hung up.
  CHECK(eventually([&] { return is_asleep(first_host); }));
  CHECK(stalled.is_waiting());
  stalled.send_and_wait({});
}

void try_other_certificates(const Ticket& ticket) {
  const Finished anonymous = Process({"openssl", "s_client", "-ign_eof", "-connect",
                                      "127.0.0.1:" + std::to_string(ticket.port)})
                                 .wait();
  CHECK_CONTAINS(anonymous.err, "certificate required");
  // This one trusts the run, so it is the run that hangs up.
  Identity foreign = make_credentials().guest;
  foreign.ca = ticket.identity.ca;
  CHECK_CONTAINS(refusal_of([&] {
                   Guest({ticket.address, ticket.port, foreign}, 1);
                 }),
                 "no run lets this process in");
}

void send_malformed_frames(const Ticket& ticket, Dice& dice) {
  ActorHost host(1, ActorHost::NetworkRole{ticket.identity});
  REQUIRE(host.connect(ticket.address, ticket.port));
  const Frame question = encode_control({Control::Kind::detach, Node::map({{"pool", "none"}})});
  for (int frames = 0; frames < 100; ++frames) {
    for (const Address to : {registry_address, first_resolver_address}) {
      CHECK_FALSE(
          host.ask(to)(frames % 2 == 0 ? random_bytes(dice, 64) : damaged(question, dice)).empty());
    }
    const Frame answer = host.ask(driver_address)(random_bytes(dice, dice.between(1, 99)));
    CHECK(decode_control(answer).kind == Control::Kind::refused);
  }
  // Only an LP of its own may speak to the clock, so this ends the guest's part.
  host.send(authority_address, to_authority::abandon());
}

TEST_CASE("nothing that comes to the port harms the run") {
  LiveRun run(guarded_topology, {"--nodes", "1", "--pause-at", "1s"});
  REQUIRE(run.reaches_pause());
  const Ticket ticket = load_ticket(run.control());
  CHECK(ticket.address == "127.0.0.1");
  // Both stay connected: one silent, and one that would notice if another's error were taken for
  // its own.
  const PlainConnection silent(ticket.address, ticket.port);
  Guest bystander(ticket, 1);
  const auto is_unharmed = [&] {
    return bystander.request({Control::Kind::inspect, Node::map({{"name", "main-0"}})})
               .body.find("running") != nullptr;
  };
  CHECK(eventually([&] { return is_asleep(run.process().id()); }));
  Dice dice(0);
  send_noise_without_tls(ticket, dice);
  CHECK(is_unharmed());
  stall_a_handshake(ticket, run.process().id());
  CHECK(is_unharmed());
  try_other_certificates(ticket);
  CHECK(is_unharmed());
  send_malformed_frames(ticket, dice);
  CHECK(is_unharmed());
  CHECK_CONTAINS(
      refusal_of([&] { bystander.request({.kind = Control::Kind::serve, .version = "9.9"}); }),
      "this run is Orrery " + own_version() + ", and cannot work with Orrery '9.9'");

  run.tell("resume");
  CHECK(run.process().wait().status == 0);
  CHECK(run.result() == result_of(guarded_topology));
}

}  // namespace
}  // namespace orrery::test
