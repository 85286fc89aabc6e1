// Opening, connecting and configuring sockets. The real socket behind each is never bound or connected, and
// serves only to keep its options. There is no IPv6.

#include "sim/runtime/traced/sockets.hpp"

#include <sys/socket.h>
#include <sys/un.h>

#include "sim/runtime/traced/calls/calls.hpp"

namespace tarry::sim::traced {
namespace {

constexpr int type_bits = 0xF;

Reply open_socket(Thread& thread) {
  Tracee& call = thread.tracee();
  const int domain = call.int_argument(0);
  const int type = call.int_argument(1) & type_bits;
  std::shared_ptr<OpenFile> file;
  if (domain == AF_UNIX) file = std::make_shared<OpenFile>();
  if (domain == AF_INET && type == SOCK_STREAM) file = std::make_shared<TcpSocket>(program_of(thread));
  if (domain == AF_INET && type == SOCK_DGRAM) file = std::make_shared<UdpSocket>(program_of(thread));
  return file ? install(thread, call.execute(), file, call.int_argument(1)) : -EAFNOSUPPORT;
}

Reply bind_socket(Thread& thread) {
  const Tracee& call = thread.tracee();
  const auto socket = file_argument<InternetSocket>(thread);
  return socket ? socket->bind(Port{ntohs(call.get<sockaddr_in>(call.argument(1)).sin_port)}) : 0;
}

long refuse_unix_socket(Thread& thread) {
  const Tracee& call = thread.tracee();
  const std::string path = call.read_text(call.argument(1) + offsetof(sockaddr_un, sun_path));
  // glibc always tries its cache of names first.
  if (!path.empty() && !path.ends_with("nscd/socket"))
    tracer_of(thread).attempts.refused_addresses.insert(path);
  return -ENOENT;
}

Reply connect_socket(Thread& thread) {
  const auto socket = file_argument<InternetSocket>(thread);
  if (!socket) return refuse_unix_socket(thread);
  const auto address = thread.tracee().get<sockaddr_in>(thread.tracee().argument(1));
  if (socket->is_nonblocking) return socket->connect(address);
  return attempt_until_done(thread, *socket, POLLOUT, /*may_block=*/true, [&] {
    const long result = socket->connect(address);
    return result == -EINPROGRESS ? -EAGAIN : result;
  });
}

Reply listen_on_socket(Thread& thread) {
  if (const auto socket = file_argument<TcpSocket>(thread)) socket->listen();
  return 0;
}

/// Writes an option or an address, as far as the program has room for it.
template <typename T>
long put_sized(const Tracee& call, std::size_t argument, const T& value) {
  if (call.argument(argument) == 0) return 0;
  const auto room = call.get<socklen_t>(call.argument(argument + 1));
  call.write(call.argument(argument),
             {reinterpret_cast<const char*>(&value), std::min<std::size_t>(room, sizeof value)});
  call.put(call.argument(argument + 1), socklen_t{sizeof value});
  return 0;
}

Reply accept_connection(Thread& thread) {
  Tracee& call = thread.tracee();
  const std::shared_ptr<OpenFile> file = file_argument(thread);
  if (!file) return -ENOTSOCK;
  auto* listener = dynamic_cast<TcpSocket*>(file.get());
  const int flags = call.call_number() == SYS_accept4 ? call.int_argument(3) : 0;
  return attempt_until_done(thread, *file, POLLIN, !file->is_nonblocking, [&]() -> long {
    if ((file->readiness() & POLLHUP) != 0) return -EINVAL;
    const std::shared_ptr<TcpSocket> accepted = listener != nullptr ? listener->accept() : nullptr;
    if (!accepted) return -EAGAIN;
    put_sized(call, 1, accepted->peer_address());
    return install(thread,
                   call.execute(SYS_socket, {AF_INET, static_cast<std::uint64_t>(SOCK_STREAM | flags)}),
                   accepted, flags);
  });
}

Reply shut_down(Thread& thread) {
  if (const auto socket = file_argument<TcpSocket>(thread))
    socket->shut_down(thread.tracee().int_argument(1));
  return 0;
}

Reply get_local_address(Thread& thread) {
  const auto socket = file_argument<InternetSocket>(thread);
  return socket ? put_sized(thread.tracee(), 1, socket->local_address()) : Reply{};
}

Reply get_peer_address(Thread& thread) {
  const auto socket = file_argument<InternetSocket>(thread);
  if (!socket) return {};
  const bool is_connected = socket->peer_address().sin_port != 0 && (socket->readiness() & POLLOUT) != 0;
  return is_connected ? put_sized(thread.tracee(), 1, socket->peer_address()) : -ENOTCONN;
}

Reply get_option(Thread& thread) {
  const Tracee& call = thread.tracee();
  const auto socket = file_argument<TcpSocket>(thread);
  if (!socket || call.int_argument(1) != SOL_SOCKET) return {};
  if (call.int_argument(2) == SO_ERROR) return put_sized(call, 3, socket->error());
  if (call.int_argument(2) == SO_ACCEPTCONN) return put_sized(call, 3, socket->is_listening() ? 1 : 0);
  return {};
}

Reply set_option(Thread& thread) {
  const Tracee& call = thread.tracee();
  const std::shared_ptr<OpenFile> file = file_argument(thread);
  // Joining a multicast group would reach the real network.
  if (call.int_argument(1) == IPPROTO_IP) return 0;
  if (file && call.int_argument(1) == SOL_SOCKET && call.int_argument(2) == SO_RCVTIMEO) {
    const Duration timeout = to_duration(call.get<timeval>(call.argument(3)));
    file->read_timeout = timeout == Duration{} ? never : timeout;
  }
  return {};
}

}  // namespace

void add_socket_calls(CallTable& table) {
  table.handle({SYS_socket}, open_socket);
  table.handle({SYS_bind}, bind_socket);
  table.handle({SYS_connect}, connect_socket);
  table.handle({SYS_listen}, listen_on_socket);
  table.handle({SYS_accept, SYS_accept4}, accept_connection);
  table.handle({SYS_shutdown}, shut_down);
  table.handle({SYS_getsockname}, get_local_address);
  table.handle({SYS_getpeername}, get_peer_address);
  table.handle({SYS_getsockopt}, get_option);
  table.handle({SYS_setsockopt}, set_option);
}

}  // namespace tarry::sim::traced
