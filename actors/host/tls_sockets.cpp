#include "host/tls_sockets.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <filesystem>

namespace orrery {
namespace {

constexpr std::uint32_t handshake_patience_ms = 5000;

thread_local bool is_caf_thread = false;

bool has_port(int socket, std::uint16_t port, decltype(&getsockname) end_of) {
  sockaddr_in6 end{};  // The port is in the same place for IPv4.
  socklen_t size = sizeof end;
  return end_of(socket, reinterpret_cast<sockaddr*>(&end), &size) == 0 &&
         (end.sin6_family == AF_INET || end.sin6_family == AF_INET6) &&
         ntohs(end.sin6_port) == port;
}

std::set<int> sockets_at(std::uint16_t port, decltype(&getsockname) end_of) {
  std::set<int> sockets;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", ignored)) {
    if (const int file = std::stoi(entry.path().filename()); has_port(file, port, end_of)) {
      sockets.insert(file);
    }
  }
  return sockets;
}

/// CAF retries a handshake in a busy loop while the other end is silent. A guest has no other
/// connection, so it sleeps between tries. The first host must serve the others, so it drops the
/// caller after a few seconds.
bool keeps_awaiting_handshake(const SSL* session) {
  const int socket = SSL_get_fd(session);
  if (SSL_is_server(session) == 0) {
    pollfd reply{.fd = socket, .events = POLLIN};
    poll(&reply, 1, 100);
    return true;
  }
  tcp_info state{};
  socklen_t size = sizeof state;
  getsockopt(socket, IPPROTO_TCP, TCP_INFO, &state, &size);
  return state.tcpi_last_data_sent < handshake_patience_ms;
}

}  // namespace

std::set<int> sockets_on(std::uint16_t port) {
  return sockets_at(port, getsockname);
}

std::set<int> sockets_to(std::uint16_t port) {
  return sockets_at(port, getpeername);
}

void hang_up(int socket, std::uint16_t port) {
  const int copy = fcntl(socket, F_DUPFD_CLOEXEC, 0);
  if (has_port(copy, port, getsockname) || has_port(copy, port, getpeername)) {
    shutdown(copy, SHUT_RDWR);
  }
  close(copy);
}

void mark_caf_thread() {
  is_caf_thread = true;
}

void ignore_silent_callers(std::uint16_t port) {
  const int longest_hold_s = 3600;
  for (const int socket : sockets_on(port)) {
    setsockopt(socket, IPPROTO_TCP, TCP_DEFER_ACCEPT, &longest_hold_s, sizeof longest_hold_s);
  }
}

}  // namespace orrery

// Stands in for OpenSSL's function, which CAF calls after every read, write or handshake that did
// not succeed.
extern "C" int SSL_get_error(const SSL* s, int ret_code) {
  static const auto openssls_own =
      reinterpret_cast<decltype(&SSL_get_error)>(dlsym(RTLD_NEXT, "SSL_get_error"));
  const int error = openssls_own(s, ret_code);
  if (!orrery::is_caf_thread) {
    return error;
  }
  // CAF never empties the queue, which all connections of its thread share. One that ends badly
  // would make the next read of a healthy one look failed too.
  ERR_clear_error();
  const bool has_stalled =
      error == SSL_ERROR_WANT_READ && SSL_in_init(s) != 0 && !orrery::keeps_awaiting_handshake(s);
  return has_stalled ? SSL_ERROR_SYSCALL : error;
}
