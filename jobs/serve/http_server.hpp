#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>

#include "jobs/serve/http_message.hpp"

namespace orrery {

/// docs/serving.md states these, and what happens at each.
struct HttpLimits {
  std::uint32_t header_bytes = 32 << 10;
  std::size_t body_bytes = 16 << 20;
  /// Bodies and unsent output, of all connections together.
  std::size_t held_bytes = 512 << 20;
  /// Fewer if the process may not have that many files open.
  std::size_t connections = 16'384;
  /// From a request's first byte to its last.
  std::chrono::seconds request_time{10};
  std::chrono::seconds idle_time{120};
  /// For which a client may take none of the output that waits for it.
  std::chrono::seconds stall_time{30};
};

/// The way back to the client of one request. It must not be used once the response is over. After
/// a hang-up its functions do nothing.
class HttpResponder {
 public:
  virtual ~HttpResponder() = default;

  virtual void respond(const HttpResponse& response) = 0;
  /// More of a response of server-sent events. The first call sends its head.
  virtual void stream(std::string_view events, bool is_last) = 0;
  /// Resets the connection.
  virtual void cut() = 0;
  /// Whether output waits because the client has not taken what came before.
  virtual bool is_backed_up() const = 0;
  virtual bool is_open() const = 0;

  // Neither is called from within the functions above.
  std::function<void()> on_hang_up;
  std::function<void()> on_caught_up;
};

/// HTTP/1.1 on any number of ports of one address. Its callbacks run on the thread of `run`, and
/// from then on only `post` may be called on another.
class HttpServer {
 public:
  using Clock = std::chrono::steady_clock;

  struct Callbacks {
    /// Sees a request before its body is read, and may refuse it.
    std::function<std::optional<HttpResponse>(const HttpRequest&)> screen;
    std::function<void(HttpRequest, const std::shared_ptr<HttpResponder>&)> handle;
    /// Words a refusal of the server's own.
    std::function<HttpResponse(int status, const std::string& message)> refusal;
    std::function<void()> each_second;
  };

  /// Absent if the text is no IP address.
  static std::optional<bool> is_loopback(const std::string& address);

  HttpServer(const std::string& address, const HttpLimits& limits, Callbacks callbacks);
  ~HttpServer();

  // These two throw std::system_error.

  /// Listens on another port, or with 0 on a free one. Returns the server's number for it.
  std::size_t add_port(std::uint16_t port);
  void reopen_port(std::size_t port);
  /// Refuses new connections, and closes those that it has: at once, or when they are answered.
  void close_port(std::size_t port, bool cuts_answers);
  std::string url(std::size_t port) const;
  std::size_t connections() const;

  /// Until `stop`. Lets out what a callback throws.
  void run();
  /// Closes every port, and gives clients a moment to take what is queued for them.
  void stop();

  void post(std::function<void()> work);
  /// For work that would hold the others up. It runs on another thread, and must not throw.
  void in_background(std::function<void()> work);
  /// Drops the work that has not begun, and waits for the rest. Only after `run`.
  void stop_background();
  /// Replaces the alarm that was set before, which may still ring if it was due.
  void set_alarm(Clock::time_point at, std::function<void()> ring);

 private:
  class Loop;
  class Connection;
  std::unique_ptr<Loop> loop_;
};

}  // namespace orrery
