// The only file that includes Boost.Beast and Boost.Asio, which are slow to compile.

#include "jobs/serve/http_server.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <fmt/compile.h>
#include <fmt/format.h>
#include <sys/resource.h>

#include <deque>
#include <list>
#include <system_error>

namespace orrery {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using SocketError = boost::system::error_code;

/// Beast throws on a field of 64 KiB, and only this limits one in the trailer of a body.
constexpr std::size_t http_read_bytes = 60 << 10;
/// Left to itself, the kernel would queue megabytes for each client that does not read.
constexpr int kernel_queue_bytes = 128 << 10;
constexpr std::size_t background_threads = 4;
/// For results, hosts and the like.
constexpr std::size_t spare_files = 128;
constexpr std::chrono::seconds http_parting_time(2);

}  // namespace

class HttpServer::Loop {
 public:
  struct Port {
    tcp::acceptor acceptor;
    tcp::endpoint address;
    bool is_open = false;
    bool is_accepting = false;
  };

  Loop(const std::string& host, const HttpLimits& its_limits, Callbacks its_callbacks)
      : limits(its_limits),
        callbacks(std::move(its_callbacks)),
        address(asio::ip::make_address(host)) {
    getrlimit(RLIMIT_NOFILE, &files_);
  }

  /// Takes the port's address, without listening there.
  static SocketError bind(Port& port);
  void listen(std::size_t port);
  void accept(std::size_t port);
  void sweep();
  /// Turns away whoever holds the most, until all hold little enough.
  void limit_held_bytes();
  void stop_if_parted();

  HttpLimits limits;
  Callbacks callbacks;
  asio::ip::address address;
  asio::io_context io{1};
  asio::steady_timer alarm{io};
  std::deque<Port> ports;
  /// In order of when they were accepted or last answered.
  std::list<std::shared_ptr<Connection>> connections;
  std::size_t held_bytes = 0;
  std::string scratch;
  std::optional<Clock::time_point> stops_by;
  asio::thread_pool background{background_threads};

 private:
  void admit(tcp::socket socket, std::size_t port);

  asio::steady_timer sweeper_{io};
  rlimit files_{};
};

/// While it answers one request it already reads the head of the next, and so notices a hang-up.
class HttpServer::Connection final : public HttpResponder,
                                     public std::enable_shared_from_this<Connection> {
 public:
  Connection(Loop& loop, tcp::socket socket, std::size_t port)
      : loop_(loop), socket_(std::move(socket)), port_(port), input_(http_read_bytes) {
    SocketError shows_on_reading;
    socket_.non_blocking(true, shows_on_reading);
    socket_.set_option(tcp::no_delay(true), shows_on_reading);
    socket_.set_option(tcp::socket::send_buffer_size(kernel_queue_bytes), shows_on_reading);
  }

  void enlist() { place_ = loop_.connections.insert(loop_.connections.end(), shared_from_this()); }
  std::size_t port() const { return port_; }
  bool is_answering() const { return is_answering_; }
  std::size_t held_bytes() const { return held_bytes_; }
  bool is_open() const override { return socket_.is_open(); }
  bool is_backed_up() const override { return !output_.empty(); }

  void read_head() {
    parser_.emplace();
    parser_->header_limit(loop_.limits.header_bytes);
    parser_->body_limit(loop_.limits.body_bytes);
    http::async_read_header(
        socket_, input_, *parser_,
        [self = shared_from_this()](SocketError error, std::size_t) { self->on_head(error); });
  }

  void respond(const HttpResponse& response) override {
    write_head(response.status, response.content_type,
               fmt::format("Content-Length: {}\r\n", response.body.size()));
    send(loop_.scratch += wants_only_head_ ? "" : response.body, true);
  }

  void stream(std::string_view events, bool is_last) override {
    std::string& text = loop_.scratch;
    text.clear();
    if (!std::exchange(has_sent_head_, true)) {
      keeps_alive_ = keeps_alive_ && takes_chunks_;
      write_head(200, "text/event-stream; charset=utf-8",
                 takes_chunks_ ? "Transfer-Encoding: chunked\r\n" : "");
    }
    if (!takes_chunks_) {
      return send(text += events, is_last);
    }
    if (!events.empty()) {
      fmt::format_to(std::back_inserter(text), FMT_COMPILE("{:x}\r\n"), events.size());
      text.append(events).append("\r\n");
    }
    send(is_last ? text += "0\r\n\r\n" : text, is_last);
  }

  void cut() override {
    SocketError ignored;
    socket_.set_option(tcp::socket::linger(true, 0), ignored);
    close();
  }

  void close() {
    if (!is_open()) {
      return;
    }
    SocketError ignored;
    socket_.close(ignored);
    output_ = {};
    body_bytes_ = 0;
    count_held_bytes();
    asio::post(loop_.io, [self = shared_from_this()] {
      self->on_caught_up = nullptr;
      if (const auto hang_up = std::exchange(self->on_hang_up, nullptr)) {
        hang_up();
      }
      self->loop_.stop_if_parted();
    });
    loop_.connections.erase(place_);
  }

  void close_when_answered() {
    keeps_alive_ = false;
    if (!is_answering_) {
      close();
    }
  }

  /// No read may be under way. The rest of the request is then read and dropped, because closing
  /// at once could make the client lose the response.
  void refuse(const HttpResponse& response) {
    parser_.reset();
    request_ = {};
    body_bytes_ = 0;
    keeps_alive_ = false;
    is_answering_ = true;
    respond(response);
    discard_input();
  }

  /// To make room for another connection.
  void evict(const HttpResponse& response) {
    if (keeps_alive_ && has_begun_request()) {
      keeps_alive_ = false;
      respond(response);
    }
    close();
  }

  /// Gives up what it holds, whatever it is doing.
  void turn_away(int status, const std::string& message) {
    if (is_answering_ || !keeps_alive_) {
      return cut();
    }
    verdict_ = loop_.callbacks.refusal(status, message);
    body_bytes_ = 0;
    count_held_bytes();
    SocketError ignored;
    socket_.shutdown(tcp::socket::shutdown_receive, ignored);  // That ends the read.
  }

  void check_time(Clock::time_point now) {
    const HttpLimits& limits = loop_.limits;
    if (is_answering_) {
      if (is_backed_up() && now - active_at_ > limits.stall_time) {
        cut();
      }
    } else if (keeps_alive_ && !has_begun_request()) {
      if (now - active_at_ > limits.idle_time) {
        close();
      }
    } else if (!begun_at_) {
      begun_at_ = now;
    } else if (now - *begun_at_ >= limits.request_time) {
      turn_away(408, fmt::format("The request took over {} s.", limits.request_time.count()));
    }
  }

 private:
  bool has_begun_request() const { return input_.size() > 0 || (parser_ && parser_->got_some()); }

  static bool is_malformed(SocketError error) {
    return error.category() == make_error_code(http::error::bad_method).category() &&
           error != http::error::end_of_stream && error != http::error::partial_message;
  }

  /// Returns whether reading goes on.
  bool survives(SocketError error) {
    const auto& refusal = loop_.callbacks.refusal;
    const HttpLimits& limits = loop_.limits;
    if (!is_open() || (error && !is_malformed(error) && !verdict_)) {
      close();
    } else if (verdict_) {
      refuse(*verdict_);
    } else if (error == http::error::header_limit) {
      refuse(refusal(431, fmt::format("The headers are over {} bytes.", limits.header_bytes)));
    } else if (error == http::error::body_limit) {
      refuse(refusal(413, fmt::format("The body is over {} bytes.", limits.body_bytes)));
    } else if (error) {
      refuse(refusal(400, "Invalid HTTP request: " + error.message() + "."));
    } else {
      return true;
    }
    return false;
  }

  void on_head(SocketError error) {
    if (!keeps_alive_ && (!error || is_malformed(error))) {
      return discard_input();
    }
    if (is_answering_ && (!error || is_malformed(error))) {
      next_head_ = error;
      return;
    }
    if (!survives(error)) {
      return;
    }
    const auto& head = parser_->get();
    const std::string target(head.target());
    request_ = {port_, std::string(head.method_string()), target.substr(0, target.find('?'))};
    for (const auto& field : head) {
      request_.headers.emplace_back(boost::to_lower_copy(std::string(field.name_string())),
                                    std::string(field.value()));
    }
    wants_only_head_ = head.method() == http::verb::head;
    takes_chunks_ = head.version() >= 11;
    if (const auto refusal = loop_.callbacks.screen(request_)) {
      return refuse(*refusal);
    }
    if (boost::beast::iequals(head[http::field::expect], "100-continue")) {
      send("HTTP/1.1 100 Continue\r\n\r\n", false);
    }
    parser_->eager(true);
    input_.reserve(std::min(http_read_bytes, parser_->content_length().value_or(http_read_bytes)));
    read_body();
  }

  void read_body() {
    body_bytes_ = parser_->get().body().capacity();
    count_held_bytes();
    loop_.limit_held_bytes();
    if (!survives({})) {
      return;
    }
    if (!parser_->is_done()) {
      return http::async_read_some(socket_, input_, *parser_,
                                   [self = shared_from_this()](SocketError error, std::size_t) {
                                     if (self->survives(error)) {
                                       self->read_body();
                                     }
                                   });
    }
    keeps_alive_ = parser_->keep_alive();
    request_.body = std::move(parser_->get().body());
    is_answering_ = true;
    has_sent_head_ = false;
    input_.shrink_to_fit();
    read_head();
    loop_.callbacks.handle(std::exchange(request_, {}), shared_from_this());
  }

  void discard_input() {
    input_.clear();
    socket_.async_read_some(input_.prepare(4096),
                            [self = shared_from_this()](SocketError error, std::size_t) {
                              error ? self->close() : self->discard_input();
                            });
  }

  void write_head(int status, std::string_view type, std::string_view length) const {
    const auto reason = http::obsolete_reason(static_cast<http::status>(status));
    loop_.scratch =
        fmt::format("HTTP/1.1 {} {}\r\nContent-Type: {}\r\n{}Connection: {}\r\n\r\n", status,
                    std::string(reason), type, length, keeps_alive_ ? "keep-alive" : "close");
  }

  /// As much as the socket takes without waiting, which is nearly always all.
  std::size_t write_now(std::string_view bytes) {
    SocketError error;
    const std::size_t written = socket_.write_some(asio::buffer(bytes.data(), bytes.size()), error);
    if (error && error != asio::error::would_block) {
      close();
    }
    return written;
  }

  void send(std::string_view bytes, bool is_last) {
    const bool was_backed_up = is_backed_up();
    if (is_open() && !was_backed_up) {
      bytes.remove_prefix(write_now(bytes));
    }
    if (!is_open()) {
      return;
    }
    if (is_last) {
      is_response_over_ = true;
      on_hang_up = on_caught_up = nullptr;
    }
    if (!bytes.empty()) {
      output_ += bytes;
      count_held_bytes();
      if (!was_backed_up) {
        await_room();
      }
      loop_.limit_held_bytes();
    } else if (is_last && !was_backed_up) {
      end_answer();
    }
  }

  void await_room() {
    active_at_ = Clock::now();
    socket_.async_wait(
        tcp::socket::wait_write,
        [self = shared_from_this()](SocketError /*shows_on_writing*/) { self->write_queued(); });
  }

  void write_queued() {
    const std::size_t written = write_now(output_);
    if (!is_open()) {
      return;
    }
    if (output_.erase(0, written); is_backed_up()) {
      return await_room();
    }
    output_.shrink_to_fit();
    count_held_bytes();
    if (is_response_over_) {
      end_answer();
    } else if (const auto caught_up = on_caught_up) {  // A copy, as it may end the response.
      caught_up();
    }
  }

  void end_answer() {
    is_answering_ = is_response_over_ = wants_only_head_ = false;
    active_at_ = Clock::now();
    begun_at_.reset();
    body_bytes_ = 0;
    count_held_bytes();
    loop_.connections.splice(loop_.connections.end(), loop_.connections, place_);
    if (!keeps_alive_) {
      SocketError ignored;
      socket_.shutdown(tcp::socket::shutdown_send, ignored);
    }
    if (const auto error = std::exchange(next_head_, std::nullopt)) {
      asio::post(loop_.io, [self = shared_from_this(), error] { self->on_head(*error); });
    }
    loop_.stop_if_parted();
  }

  void count_held_bytes() {
    const std::size_t now_held = is_open() ? body_bytes_ + output_.size() : 0;
    loop_.held_bytes += now_held - std::exchange(held_bytes_, now_held);
  }

  Loop& loop_;
  tcp::socket socket_;
  std::size_t port_;
  std::list<std::shared_ptr<Connection>>::iterator place_;

  boost::beast::flat_buffer input_;
  std::optional<http::request_parser<http::string_body>> parser_;
  HttpRequest request_;
  /// How reading the next head ended, if it did before the last request was answered.
  std::optional<SocketError> next_head_;
  /// To be sent in place of reading on.
  std::optional<HttpResponse> verdict_;

  bool keeps_alive_ = true;
  bool takes_chunks_ = true;
  bool wants_only_head_ = false;
  bool is_answering_ = false;
  bool has_sent_head_ = false;
  bool is_response_over_ = false;
  std::string output_;

  /// A body counts until it is answered, since the work that it asks for is about as large.
  std::size_t body_bytes_ = 0;
  std::size_t held_bytes_ = 0;
  Clock::time_point active_at_ = Clock::now();
  /// When it was first seen to be part-way through a request.
  std::optional<Clock::time_point> begun_at_;
};

SocketError HttpServer::Loop::bind(Port& port) {
  SocketError error;
  port.acceptor.close(error);
  port.is_open = port.is_accepting = false;
  if (!port.acceptor.open(port.address.protocol(), error)) {
    port.acceptor.set_option(tcp::acceptor::reuse_address(true), error);
    port.acceptor.bind(port.address, error);
  }
  return error;
}

void HttpServer::Loop::listen(std::size_t port) {
  Port& own = ports[port];
  SocketError error = bind(own);
  if (error || own.acceptor.listen(std::numeric_limits<int>::max(), error)) {
    throw std::system_error(error.value(), std::generic_category());
  }
  own.address = own.acceptor.local_endpoint();
  own.is_open = true;
  accept(port);
}

void HttpServer::Loop::accept(std::size_t port) {
  ports[port].is_accepting = true;
  ports[port].acceptor.async_accept([this, port](SocketError error, tcp::socket socket) {
    if (error == asio::error::operation_aborted || !ports[port].is_open) {
      return;
    }
    // After an error, such as too many open files, the next sweep tries again.
    ports[port].is_accepting = false;
    if (!error) {
      admit(std::move(socket), port);
      accept(port);
    }
  });
}

void HttpServer::Loop::admit(tcp::socket socket, std::size_t port) {
  const std::size_t reserved = std::min(spare_files + ports.size(), files_.rlim_cur / 2);
  const std::size_t most = std::min(limits.connections, files_.rlim_cur - reserved);
  const auto too_many = [&] {
    return callbacks.refusal(429, fmt::format("The server has its {} connections.", most));
  };
  // Connections that send nothing, or half a request, must not keep the others out.
  for (auto next = connections.begin(); connections.size() >= most && next != connections.end();) {
    if (const auto oldest = *next++; !oldest->is_answering()) {
      oldest->evict(too_many());
    }
  }
  const auto connection = std::make_shared<Connection>(*this, std::move(socket), port);
  connection->enlist();
  connections.size() > most ? connection->refuse(too_many()) : connection->read_head();
}

void HttpServer::Loop::limit_held_bytes() {
  while (held_bytes > limits.held_bytes) {
    const auto largest = *std::ranges::max_element(connections, {}, &Connection::held_bytes);
    largest->turn_away(429, "The server holds too many bytes of requests.");
  }
}

void HttpServer::Loop::sweep() {
  const Clock::time_point now = Clock::now();
  for (const auto& connection : std::vector(connections.begin(), connections.end())) {
    connection->check_time(now);
  }
  for (std::size_t port = 0; port < ports.size(); ++port) {
    if (ports[port].is_open && !ports[port].is_accepting) {
      accept(port);
    }
  }
  callbacks.each_second();
  stop_if_parted();
  sweeper_.expires_at(now + std::chrono::seconds(1));
  sweeper_.async_wait([this](SocketError /*never*/) { sweep(); });
}

void HttpServer::Loop::stop_if_parted() {
  if (stops_by &&
      (Clock::now() >= *stops_by || std::ranges::none_of(connections, &Connection::is_answering))) {
    io.stop();
  }
}

std::optional<bool> HttpServer::is_loopback(const std::string& address) {
  SocketError error;
  const asio::ip::address parsed = asio::ip::make_address(address, error);
  return error ? std::nullopt : std::optional(parsed.is_loopback());
}

HttpServer::HttpServer(const std::string& address, const HttpLimits& limits, Callbacks callbacks)
    : loop_(std::make_unique<Loop>(address, limits, std::move(callbacks))) {}

HttpServer::~HttpServer() {
  for (const auto& connection : loop_->connections) {
    connection->on_hang_up = nullptr;  // It may own the connection.
  }
}

std::size_t HttpServer::add_port(std::uint16_t port) {
  loop_->ports.push_back({tcp::acceptor(loop_->io), {loop_->address, port}});
  loop_->listen(loop_->ports.size() - 1);
  return loop_->ports.size() - 1;
}

void HttpServer::reopen_port(std::size_t port) {
  if (!loop_->ports[port].is_open) {
    loop_->listen(port);
  }
}

void HttpServer::close_port(std::size_t port, bool cuts_answers) {
  // It stays bound, so that no outgoing connection is given its number meanwhile.
  Loop::bind(loop_->ports[port]);
  for (const auto& connection : std::vector(loop_->connections.begin(), loop_->connections.end())) {
    if (connection->port() == port) {
      cuts_answers ? connection->cut() : connection->close_when_answered();
    }
  }
}

std::string HttpServer::url(std::size_t port) const {
  const std::string host = loop_->address.to_string();
  return fmt::format("http://{}:{}", loop_->address.is_v6() ? "[" + host + "]" : host,
                     loop_->ports[port].address.port());
}

std::size_t HttpServer::connections() const {
  return loop_->connections.size();
}

void HttpServer::run() {
  loop_->sweep();
  loop_->io.run();
}

void HttpServer::stop() {
  for (std::size_t port = 0; port < loop_->ports.size(); ++port) {
    close_port(port, false);
  }
  loop_->stops_by = Clock::now() + http_parting_time;
  loop_->stop_if_parted();
}

void HttpServer::post(std::function<void()> work) {
  asio::post(loop_->io, std::move(work));
}

void HttpServer::in_background(std::function<void()> work) {
  asio::post(loop_->background, std::move(work));
}

void HttpServer::stop_background() {
  loop_->background.stop();
  loop_->background.join();
}

void HttpServer::set_alarm(Clock::time_point at, std::function<void()> ring) {
  loop_->alarm.expires_at(at);
  loop_->alarm.async_wait([ring = std::move(ring)](SocketError replaced) {
    if (!replaced) {
      ring();
    }
  });
}

}  // namespace orrery
