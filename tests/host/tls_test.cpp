#include <doctest/doctest.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

#include "clock/addresses.hpp"
#include "host/actor_host.hpp"
#include "host/tls_sockets.hpp"

namespace orrery::test {
namespace {

TEST_CASE("another user of OpenSSL in the process still learns why its call failed") {
  const std::unique_ptr<SSL_CTX, void (*)(SSL_CTX*)> context(SSL_CTX_new(TLS_method()),
                                                             SSL_CTX_free);
  const std::unique_ptr<SSL, void (*)(SSL*)> session(SSL_new(context.get()), SSL_free);
  // It is neither a client nor a server yet.
  CHECK(SSL_get_error(session.get(), SSL_do_handshake(session.get())) == SSL_ERROR_SSL);
  CHECK(ERR_GET_REASON(ERR_get_error()) == SSL_R_CONNECTION_TYPE_NOT_SET);
}

TEST_CASE("a first host that ends leaves the guests of another that has its port number") {
  const RunCredentials credentials = make_credentials();
  const MembershipBook book;
  const ActorHost::NetworkRole first_host{credentials.first_host, &book};
  ActorHost staying(1, first_host);
  const std::uint16_t port = staying.listen("127.0.0.1", 0);
  ActorHost guest(1, ActorHost::NetworkRole{credentials.guest});
  REQUIRE(guest.connect("127.0.0.1", port));
  ActorHost(1, first_host).listen("127.0.0.2", port);

  guest.send(driver_address, Frame(8, 'x'));
  CHECK(staying.receive(std::chrono::seconds(20)).value_or(ActorHost::Delivery{}).frame ==
        Frame(8, 'x'));
}

// One of CAF's heartbeats that fell due during the shutdown would leak its broker.
TEST_CASE("the kernel watches an idle connection, and CAF sends no heartbeat") {
  const RunCredentials credentials = make_credentials();
  const MembershipBook book;
  ActorHost first(1, ActorHost::NetworkRole{credentials.first_host, &book});
  const std::uint16_t port = first.listen("127.0.0.1", 0);
  const std::set<int> listening = sockets_on(port);
  ActorHost guest(1, ActorHost::NetworkRole{credentials.guest});
  REQUIRE(guest.connect("127.0.0.1", port));
  std::set<int> accepted = sockets_on(port);
  std::erase_if(accepted, [&](int socket) { return listening.contains(socket); });
  REQUIRE(accepted.size() == 1);

  const auto option = [&]<class Value>(Value value, int level, int name) {
    socklen_t size = sizeof value;
    getsockopt(*accepted.begin(), level, name, &value, &size);
    return value;
  };
  CHECK(option(0, SOL_SOCKET, SO_KEEPALIVE) == 1);
  bool has_rested = false;
  for (int tries = 0; tries < 100 && !has_rested; ++tries) {
    first.receive(std::chrono::milliseconds(100));
    has_rested = option(tcp_info{}, IPPROTO_TCP, TCP_INFO).tcpi_last_data_sent > 1300;
  }
  CHECK(has_rested);
}

TEST_CASE("a process's 257th host is not taken for its first") {
  const RunCredentials credentials = make_credentials();
  const MembershipBook book;
  ActorHost first(1, ActorHost::NetworkRole{credentials.first_host, &book});
  const std::uint16_t port = first.listen("127.0.0.1", 0);
  for (int count = 1; count < 256; ++count) {
    const ActorHost passing(1, ActorHost::NetworkRole{credentials.guest});
  }
  CHECK(ActorHost(1, ActorHost::NetworkRole{credentials.guest}).connect("127.0.0.1", port));
}

}  // namespace
}  // namespace orrery::test
