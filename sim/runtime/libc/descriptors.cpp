// Replaces the libc calls that read, write, poll and close descriptors, and those that create pipes. A
// simulated pipe is a pair of connected sockets. Simulated descriptors are always non-blocking. Files stay
// real.

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstdarg>
#include <cstring>
#include <functional>
#include <numeric>
#include <span>
#include <string>

#include "sim/runtime/libc/interpose.hpp"

namespace tarry::sim::libc {
namespace {

ssize_t receive(Socket& socket, std::span<const iovec> buffers) {
  if (socket.received().empty()) return socket.peer_closed() ? 0 : fail_with(EAGAIN);
  std::size_t total = 0;
  for (const iovec& buffer : buffers) {
    const std::size_t size = socket.received().copy(static_cast<char*>(buffer.iov_base), buffer.iov_len);
    socket.consume(size);
    total += size;
  }
  return static_cast<ssize_t>(total);
}

/// Sends as much as the connection has room for.
ssize_t transmit(Socket& socket, std::span<const iovec> parts) {
  if (!socket.is_connected()) return fail_with(EPIPE);
  if (socket.send_room() == 0) return fail_with(EAGAIN);
  const std::size_t size =
      std::min(socket.send_room(), std::transform_reduce(parts.begin(), parts.end(), std::size_t{0},
                                                         std::plus{}, std::mem_fn(&iovec::iov_len)));
  std::string bytes;
  bytes.reserve(size);
  for (const iovec& part : parts)
    bytes.append(static_cast<const char*>(part.iov_base), std::min(part.iov_len, size - bytes.size()));
  socket.send(std::move(bytes));
  if (on_fiber()) scheduler().maybe_switch();
  return static_cast<ssize_t>(size);
}

/// UBSan tests whether memory is readable by writing it to a real pipe.
bool is_in_sanitizer([[maybe_unused]] const void* caller) {
#ifdef __SANITIZE_ADDRESS__
  Dl_info library{};
  return dladdr(caller, &library) != 0 && std::strstr(library.dli_fname, "san.so") != nullptr;
#else
  return false;
#endif
}

int open_pair(int* ends) {
  Socket& reader = network().open(&this_process());
  Socket& writer = network().open(&this_process());
  Socket::pair(reader, writer);
  ends[0] = reader.descriptor();
  ends[1] = writer.descriptor();
  return 0;
}

}  // namespace

extern "C" {

// NOLINTBEGIN(modernize-avoid-c-arrays): libc's signatures.
int pipe(int ends[2]) noexcept {
  return on_fiber() && !is_in_sanitizer(__builtin_return_address(0)) ? open_pair(ends)
                                                                     : TARRY_REAL(pipe)(ends);
}

int pipe2(int ends[2], int flags) noexcept {
  return on_fiber() ? open_pair(ends) : TARRY_REAL(pipe2)(ends, flags);
}

int socketpair(int domain, int type, int protocol, int ends[2]) noexcept {
  return on_fiber() ? open_pair(ends) : TARRY_REAL(socketpair)(domain, type, protocol, ends);
}
// NOLINTEND(modernize-avoid-c-arrays)

// An eventfd is simulated by a socket that is connected to itself. A read returns the values that were
// written, and not their sum as a real eventfd would. That is enough for waking a thread.
int eventfd(unsigned count, int flags) noexcept {
  if (!on_fiber()) return TARRY_REAL(eventfd)(count, flags);
  Socket& loop = network().open(&this_process());
  Socket::pair(loop, loop);
  return loop.descriptor();
}

int fcntl(int descriptor, int command, ...) {
  // Callers only ever use this to make a descriptor non-blocking, which a simulated one already is.
  if (Network::is_simulated(descriptor)) return 0;
  std::va_list arguments;
  va_start(arguments, command);
  void* argument = va_arg(arguments, void*);
  va_end(arguments);
  return TARRY_REAL(fcntl)(descriptor, command, argument);
}

int close(int descriptor) {
  if (!Network::is_simulated(descriptor)) return TARRY_REAL(close)(descriptor);
  network().at(descriptor).close();
  // libcurl polls all its idle connections again after each one that it closes. That is work, and not a spin.
  if (on_fiber()) FiberScheduler::running()->spin_counters.empty_polls.clear();
  return 0;
}

ssize_t read(int descriptor, void* data, std::size_t size) {
  if (!Network::is_simulated(descriptor)) return TARRY_REAL(read)(descriptor, data, size);
  const iovec buffer{data, size};
  return receive(network().at(descriptor), {&buffer, 1});
}

ssize_t recv(int descriptor, void* data, std::size_t size, int flags) {
  if (!Network::is_simulated(descriptor)) return TARRY_REAL(recv)(descriptor, data, size, flags);
  const std::string_view received = network().at(descriptor).received();
  if ((flags & MSG_PEEK) == 0 || received.empty()) return read(descriptor, data, size);
  return static_cast<ssize_t>(received.copy(static_cast<char*>(data), size));
}

ssize_t recvmsg(int descriptor, msghdr* message, int flags) {
  if (!Network::is_simulated(descriptor)) return TARRY_REAL(recvmsg)(descriptor, message, flags);
  return receive(network().at(descriptor), {message->msg_iov, message->msg_iovlen});
}

ssize_t write(int descriptor, const void* data, std::size_t size) {
  if (!Network::is_simulated(descriptor)) return TARRY_REAL(write)(descriptor, data, size);
  const iovec buffer{const_cast<void*>(data), size};
  return transmit(network().at(descriptor), {&buffer, 1});
}

ssize_t send(int descriptor, const void* data, std::size_t size, int flags) {
  return Network::is_simulated(descriptor) ? write(descriptor, data, size)
                                           : TARRY_REAL(send)(descriptor, data, size, flags);
}

ssize_t sendmsg(int descriptor, const msghdr* message, int flags) {
  if (!Network::is_simulated(descriptor)) return TARRY_REAL(sendmsg)(descriptor, message, flags);
  return transmit(network().at(descriptor), {message->msg_iov, message->msg_iovlen});
}

int poll(pollfd* requests, nfds_t count, int timeout_ms) {
  if (!on_fiber()) return TARRY_REAL(poll)(requests, count, timeout_ms);
  return network().poll({requests, count}, timeout_ms < 0 ? never : std::chrono::milliseconds{timeout_ms});
}

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): `poll` under _FORTIFY_SOURCE.
int __poll_chk(pollfd* requests, nfds_t count, int timeout_ms, std::size_t /*size*/) {
  return poll(requests, count, timeout_ms);
}

}  // extern "C"
}  // namespace tarry::sim::libc
