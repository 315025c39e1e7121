#include "jobs/serve/http_server.hpp"

#include <arpa/inet.h>
#include <doctest/doctest.h>
#include <sys/socket.h>
#include <unistd.h>

#include <atomic>
#include <thread>

#include "tests/support/program.hpp"

namespace orrery::test {
namespace {

/// Answers with the path and the body. `/wait` is never answered, and `/flood` streams 8 MiB.
class EchoServer {
 public:
  explicit EchoServer(const HttpLimits& limits)
      : server_("127.0.0.1", limits,
                {[](const HttpRequest&) { return std::nullopt; },
                 [this](const HttpRequest& request, const auto& responder) {
                   answer(request, *responder);
                 },
                 [](int status, const std::string& message) {
                   return HttpResponse{status, message};
                 },
                 [] {}}),
        url_(server_.url(server_.add_port(0))),
        thread_([this] { server_.run(); }) {}
  ~EchoServer() {
    server_.post([this] {
      server_.close_port(0, true);
      server_.stop();
    });
    thread_.join();
  }

  std::uint16_t port() const {
    return static_cast<std::uint16_t>(std::stoi(url_.substr(url_.rfind(':') + 1)));
  }

  std::atomic<int> taken = 0;
  std::atomic<int> hang_ups = 0;

 private:
  void answer(const HttpRequest& request, HttpResponder& responder) {
    responder.on_hang_up = [this] { ++hang_ups; };
    if (request.path == "/flood") {
      responder.stream(std::string(8 << 20, 'x'), false);
    } else if (request.path != "/wait") {
      responder.respond({200, "<" + request.path + request.body + ">"});
    }
    ++taken;
  }

  HttpServer server_;
  std::string url_;
  std::thread thread_;
};

class BareClient {
 public:
  BareClient(const EchoServer& server, const std::string& bytes)
      : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    const timeval patience{120, 0};
    setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    const sockaddr_in address{AF_INET, htons(server.port()), {htonl(INADDR_LOOPBACK)}};
    REQUIRE(connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0);
    write(bytes);
  }
  BareClient(const BareClient&) = delete;
  BareClient& operator=(const BareClient&) = delete;
  ~BareClient() { close(socket_); }

  void write(const std::string& bytes) const {
    REQUIRE(send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL) == std::ssize(bytes));
  }
  /// Up to `end`, or else until the server closes.
  std::string read(const std::string& end = "") const {
    std::string text;
    for (char byte = 0; (end.empty() || !text.ends_with(end)) && recv(socket_, &byte, 1, 0) == 1;) {
      text += byte;
    }
    return text;
  }

 private:
  int socket_;
};

std::string post_head(int bytes) {
  return "POST /p HTTP/1.1\r\nContent-Length: " + std::to_string(bytes) + "\r\n\r\n";
}

TEST_CASE("requests on one connection are answered in order, however their bodies come") {
  const EchoServer server({});
  const BareClient client(
      server, "GET /a?query HTTP/1.1\r\n\r\n" + post_head(2) + "12" +
                  "POST /c HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1\r\n3\r\n0\r\n\r\n"
                  "POST /d HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 1\r\n\r\n");
  CHECK_CONTAINS(client.read(">"), "\r\n\r\n</a>");
  CHECK_CONTAINS(client.read(">"), "</p12>");
  CHECK_CONTAINS(client.read(">"), "</c3>");
  CHECK(client.read("\r\n\r\n") == "HTTP/1.1 100 Continue\r\n\r\n");
  client.write("4GET /e HTTP/1.0\r\n\r\n");
  CHECK_CONTAINS(client.read(">"), "</d4>");
  CHECK_CONTAINS(client.read(), "Connection: close\r\n\r\n</e>");
}

TEST_CASE("what is past a limit, or is not HTTP, is refused without waiting for the rest") {
  const EchoServer server({.header_bytes = 1000, .body_bytes = 10});
  CHECK_CONTAINS(BareClient(server, post_head(11)).read(), "HTTP/1.1 413");
  CHECK_CONTAINS(
      BareClient(server, "POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\nb\r\n").read(),
      "HTTP/1.1 413");
  CHECK_CONTAINS(BareClient(server, "GET / HTTP/1.1\r\nA: " + std::string(2000, 'a')).read(),
                 "HTTP/1.1 431");
  const std::string trailer = "0\r\nA: " + std::string(70'000, 'a') + "\r\n\r\n";
  CHECK_CONTAINS(
      BareClient(server, "POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n" + trailer).read(),
      "HTTP/1.1 400");
  std::string many_headers = "GET / HTTP/1.1\r\n";
  for (int count = 0; count < 400; ++count) {
    many_headers += "A: a\r\n";
  }
  CHECK_CONTAINS(BareClient(server, many_headers).read(), "HTTP/1.1 431");
  CHECK_CONTAINS(BareClient(server, "\x16\x03\x01 no\r\n\r\n").read(), "HTTP/1.1 400");
}

TEST_CASE("half a request, a silent client and one that does not read are dropped in time") {
  const std::chrono::seconds none(0);
  const EchoServer server({.request_time = none, .stall_time = none});
  const EchoServer impatient({.idle_time = none});
  const BareClient half_a_head(server, "GET / HT");
  const BareClient half_a_body(server, post_head(5) + "1");
  const BareClient not_reading(server, "GET /flood HTTP/1.1\r\n\r\n");
  CHECK(BareClient(impatient, "").read().empty());
  CHECK_CONTAINS(half_a_head.read(), "HTTP/1.1 408");
  CHECK_CONTAINS(half_a_body.read(), "HTTP/1.1 408");
  CHECK(eventually([&] { return server.hang_ups == 1; }));
}

TEST_CASE("at the limit of connections, a silent one makes room and a busy one does not") {
  const EchoServer server({.connections = 2});
  const BareClient busy(server, "GET /wait HTTP/1.1\r\n\r\n");
  REQUIRE(eventually([&] { return server.taken == 1; }));
  const BareClient silent(server, "");
  const BareClient second(server, "GET /wait HTTP/1.1\r\n\r\n");
  CHECK(silent.read().empty());
  REQUIRE(eventually([&] { return server.taken == 2; }));
  CHECK_CONTAINS(BareClient(server, "GET / HTTP/1.1\r\n\r\n").read(), "HTTP/1.1 429");
  CHECK(server.hang_ups == 0);
}

TEST_CASE("at the limit of bytes, whoever holds the most gives way") {
  const EchoServer server({.held_bytes = 100'000});
  const BareClient large(server, post_head(70'000) + "1");
  const BareClient small(server, post_head(40'000) + "1");
  CHECK_CONTAINS(large.read(), "HTTP/1.1 429");
  small.write(std::string(39'999, '2'));
  CHECK_CONTAINS(small.read("\r\n"), "HTTP/1.1 200");
  const BareClient not_reading(server, "GET /flood HTTP/1.1\r\n\r\n");
  CHECK(eventually([&] { return server.hang_ups == 1; }));
}

}  // namespace
}  // namespace orrery::test
