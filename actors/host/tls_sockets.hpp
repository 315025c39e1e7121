#pragma once

// What CAF 0.17's TLS layer leaves undone, and does not let its users do through its interface.

#include <atomic>
#include <cstdint>
#include <set>

namespace orrery {

/// This process's sockets whose own end has the port: the one that listens, and those it accepted.
std::set<int> sockets_on(std::uint16_t port);

/// Ends the connection of a socket that has the port at either end. If CAF has closed it meanwhile,
/// its number may be that of another run's socket, which is left alone.
void hang_up(int socket, std::uint16_t port);

/// CAF's threads call this. The TLS sessions that they make then notice a peer that has died, and
/// do not fail for another's error. Other users of OpenSSL in the process notice nothing. `latest`
/// gets the socket of each as it starts.
void mend_sessions_of_this_thread(std::atomic<int>& latest);

/// Has the kernel hold back each connection to the port until it has sent something.
void ignore_silent_callers(std::uint16_t port);

}  // namespace orrery
