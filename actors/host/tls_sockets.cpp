#include "host/tls_sockets.hpp"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <filesystem>
#include <mutex>

namespace orrery {
namespace {

/// Null on a thread that is not CAF's.
thread_local std::atomic<int>* socket_of_thread = nullptr;

bool has_port(int socket, std::uint16_t port, decltype(&getsockname) end_of) {
  sockaddr_in6 end{};  // The port is in the same place for IPv4.
  socklen_t size = sizeof end;
  return end_of(socket, reinterpret_cast<sockaddr*>(&end), &size) == 0 &&
         (end.sin6_family == AF_INET || end.sin6_family == AF_INET6) &&
         ntohs(end.sin6_port) == port;
}

/// Only by sending does a process learn that its peer died while the link was down. The kernel
/// sends these probes and answers them, also for a peer that is stopped in a debugger, and gives up
/// after 15 minutes. CAF's own heartbeat would leak its broker, if one fell due as it shut down.
void probe_when_idle(int socket) {
  const auto set = [&](int level, int option, int value) {
    setsockopt(socket, level, option, &value, sizeof value);
  };
  set(IPPROTO_TCP, TCP_KEEPIDLE, 1);
  set(IPPROTO_TCP, TCP_KEEPINTVL, 7);
  set(IPPROTO_TCP, TCP_KEEPCNT, 127);
  set(SOL_SOCKET, SO_KEEPALIVE, 1);
}

/// OpenSSL calls this around each use of a session's socket. It acts on one that would block.
long on_socket_use(BIO* socket, int operation, const char* /*data*/, std::size_t /*size*/,
                   int /*integer*/, long /*argument*/, int result, std::size_t* /*done*/) {
  if ((operation & BIO_CB_RETURN) == 0 || result > 0 || BIO_should_retry(socket) == 0) {
    return result;
  }
  // CAF never empties the queue of errors, which all connections of its thread share. One that
  // ended badly would make this one look failed too.
  ERR_clear_error();
  const auto* session = reinterpret_cast<const SSL*>(BIO_get_callback_arg(socket));
  // CAF retries a guest's handshake in a busy loop. A guest has no other connection, so it may
  // sleep between tries. For the first host, see caf_greeter.hpp.
  if (operation == (BIO_CB_READ | BIO_CB_RETURN) && SSL_in_init(session) != 0 &&
      SSL_is_server(session) == 0) {
    pollfd reply{.fd = SSL_get_fd(session), .events = POLLIN};
    poll(&reply, 1, 100);
  }
  return result;
}

void on_session_event(const SSL* session, int event, int /*result*/) {
  if (event == SSL_CB_HANDSHAKE_START) {
    *socket_of_thread = SSL_get_fd(session);
    probe_when_idle(SSL_get_fd(session));
    BIO* socket = SSL_get_rbio(session);
    BIO_set_callback_arg(socket, reinterpret_cast<char*>(const_cast<SSL*>(session)));
    BIO_set_callback_ex(socket, on_socket_use);
  }
}

/// A session has no socket yet when it is made.
void on_new_session(void* session, void* /*data*/, CRYPTO_EX_DATA* /*all_data*/, int /*index*/,
                    long /*argument*/, void* /*pointer*/) {
  if (socket_of_thread != nullptr) {
    SSL_set_info_callback(static_cast<SSL*>(session), on_session_event);
  }
}

}  // namespace

std::set<int> sockets_on(std::uint16_t port) {
  std::set<int> sockets;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", ignored)) {
    if (const int file = std::stoi(entry.path().filename()); has_port(file, port, getsockname)) {
      sockets.insert(file);
    }
  }
  return sockets;
}

void hang_up(int socket, std::uint16_t port) {
  const int copy = fcntl(socket, F_DUPFD_CLOEXEC, 0);
  if (has_port(copy, port, getsockname) || has_port(copy, port, getpeername)) {
    shutdown(copy, SHUT_RDWR);
  }
  close(copy);
}

void mend_sessions_of_this_thread(std::atomic<int>& latest) {
  // CAF hides its sessions, but OpenSSL shows each new one to whoever keeps data in them.
  static std::once_flag once;
  std::call_once(once, [] { SSL_get_ex_new_index(0, nullptr, on_new_session, nullptr, nullptr); });
  socket_of_thread = &latest;
}

void ignore_silent_callers(std::uint16_t port) {
  const int longest_hold_s = 3600;
  for (const int socket : sockets_on(port)) {
    setsockopt(socket, IPPROTO_TCP, TCP_DEFER_ACCEPT, &longest_hold_s, sizeof longest_hold_s);
  }
}

}  // namespace orrery
