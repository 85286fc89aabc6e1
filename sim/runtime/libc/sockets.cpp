// Replaces the libc calls that create, connect and configure sockets with the simulated network. Only IPv4 is
// offered, and only the port of an address matters. descriptors.cpp has the calls that move data.

#include <arpa/inet.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <algorithm>
#include <cstring>

#include "sim/runtime/libc/interpose.hpp"

namespace tarry::sim::libc {
namespace {

Port port_in(const sockaddr* address) {
  return Port{ntohs(reinterpret_cast<const sockaddr_in*>(address)->sin_port)};
}

/// Writes 127.0.0.1 and `port` to an address argument, as `accept` and `getsockname` do. Always returns 0.
int write_address(Port port, sockaddr* address, socklen_t* size) {
  if (address == nullptr) return 0;
  sockaddr_in loopback{};
  loopback.sin_family = AF_INET;
  loopback.sin_port = htons(static_cast<std::uint16_t>(port));
  loopback.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  std::memcpy(address, &loopback, std::min<std::size_t>(*size, sizeof loopback));
  *size = sizeof loopback;
  return 0;
}

}  // namespace

extern "C" {

int socket(int domain, int type, int protocol) noexcept {
  if (!on_fiber()) return TARRY_REAL(socket)(domain, type, protocol);
  if (domain != AF_INET) return fail_with(EAFNOSUPPORT);
  return network().open(&this_process()).descriptor();
}

int bind(int descriptor, const sockaddr* address, socklen_t size) noexcept {
  if (!Network::is_simulated(descriptor)) return TARRY_REAL(bind)(descriptor, address, size);
  network().at(descriptor).bind(port_in(address));
  return 0;
}

int listen(int descriptor, int backlog) noexcept {
  if (!Network::is_simulated(descriptor)) return TARRY_REAL(listen)(descriptor, backlog);
  network().at(descriptor).listen(/*is_public=*/false);
  return 0;
}

int accept(int descriptor, sockaddr* address, socklen_t* size) {
  if (!Network::is_simulated(descriptor)) return TARRY_REAL(accept)(descriptor, address, size);
  const Socket* accepted = network().at(descriptor).accept();
  if (accepted == nullptr) return fail_with(EAGAIN);
  write_address(Port{}, address, size);
  return accepted->descriptor();
}

int connect(int descriptor, const sockaddr* address, socklen_t size) {
  if (!Network::is_simulated(descriptor)) return TARRY_REAL(connect)(descriptor, address, size);
  network().at(descriptor).connect(port_in(address));
  return fail_with(EINPROGRESS);
}

int getsockname(int descriptor, sockaddr* address, socklen_t* size) noexcept {
  if (!Network::is_simulated(descriptor)) return TARRY_REAL(getsockname)(descriptor, address, size);
  return write_address(network().at(descriptor).port(), address, size);
}

int getpeername(int descriptor, sockaddr* address, socklen_t* size) noexcept {
  return Network::is_simulated(descriptor) ? getsockname(descriptor, address, size)
                                           : TARRY_REAL(getpeername)(descriptor, address, size);
}

int getsockopt(int descriptor, int level, int option, void* value, socklen_t* size) noexcept {
  if (!Network::is_simulated(descriptor)) {
    return TARRY_REAL(getsockopt)(descriptor, level, option, value, size);
  }
  if (level == IPPROTO_TCP && option == TCP_INFO) {
    tcp_info info{};
    info.tcpi_last_data_recv = static_cast<std::uint32_t>(
        (now() - network().at(descriptor).last_received_at()) / std::chrono::milliseconds{1});
    std::memcpy(value, &info, std::min<std::size_t>(*size, sizeof info));
    return 0;
  }
  // Apart from SO_ERROR, librdkafka asks only for the sizes of the socket's buffers.
  constexpr int buffer_bytes = 1 << 20;
  *static_cast<int*>(value) = option == SO_ERROR ? network().at(descriptor).error() : buffer_bytes;
  return 0;
}

int setsockopt(int descriptor, int level, int option, const void* value, socklen_t size) noexcept {
  return Network::is_simulated(descriptor) ? 0
                                           : TARRY_REAL(setsockopt)(descriptor, level, option, value, size);
}

int shutdown(int descriptor, int how) noexcept {
  if (!Network::is_simulated(descriptor)) return TARRY_REAL(shutdown)(descriptor, how);
  if (how == SHUT_RDWR) network().at(descriptor).shut_down();
  return 0;
}

}  // extern "C"
}  // namespace tarry::sim::libc
