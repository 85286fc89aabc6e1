// Reading and writing, in all their forms. The kernel does it for real files.

#include <sys/socket.h>
#include <sys/uio.h>

#include <climits>

#include "sim/runtime/traced/calls/calls.hpp"
#include "sim/runtime/traced/sockets.hpp"

namespace tarry::sim::traced {
namespace {

struct Buffer {
  Address address;
  std::size_t size;
};

/// The kernel's `struct msghdr`, with the program's pointers as addresses.
struct MessageHeader {
  Address name;
  socklen_t name_size;
  Address buffers;
  std::size_t buffer_count;
  Address control;
  std::size_t control_size;
  int flags;
};
static_assert(sizeof(Buffer) == sizeof(iovec) && sizeof(MessageHeader) == sizeof(msghdr));

/// What the forms have in common.
struct Transfer {
  std::vector<Buffer> buffers;
  int flags = 0;
  Address peer = 0;       ///< Where the peer's address is, or is to go.
  Address peer_size = 0;  ///< Where its size is to go.
};

std::vector<Buffer> read_buffers(const Tracee& call, Address list, std::size_t count) {
  std::vector<Buffer> buffers(std::min<std::size_t>(count, IOV_MAX));
  const std::size_t bytes = buffers.size() * sizeof(Buffer);
  call.read(list, bytes).copy(reinterpret_cast<char*>(buffers.data()), bytes);
  return buffers;
}

Transfer transfer_of(const Tracee& call) {
  const long number = call.call_number();
  if (number == SYS_readv || number == SYS_writev)
    return {read_buffers(call, call.argument(1), call.argument(2))};
  if (number == SYS_recvmsg || number == SYS_sendmsg) {
    const auto header = call.get<MessageHeader>(call.argument(1));
    return {read_buffers(call, header.buffers, header.buffer_count), call.int_argument(2), header.name,
            call.argument(1) + offsetof(MessageHeader, name_size)};
  }
  const std::vector buffers{Buffer{call.argument(1), call.argument(2)}};
  if (number == SYS_read || number == SYS_write) return {buffers};
  return {buffers, call.int_argument(3), call.argument(4), call.argument(5)};
}

bool may_block(const OpenFile& file, const Transfer& transfer) {
  return !file.is_nonblocking && (transfer.flags & MSG_DONTWAIT) == 0;
}

void write_received(const Tracee& call, const OpenFile& file, const Transfer& transfer,
                    std::string_view bytes) {
  for (const Buffer& buffer : transfer.buffers) {
    call.write(buffer.address, bytes.substr(0, buffer.size));
    bytes.remove_prefix(std::min(buffer.size, bytes.size()));
  }
  if (call.call_number() == SYS_recvmsg) {
    call.put(call.argument(1) + offsetof(MessageHeader, control_size), std::size_t{0});
    call.put(call.argument(1) + offsetof(MessageHeader, flags), 0);
  }
  if (transfer.peer == 0) return;
  const auto* socket = dynamic_cast<const UdpSocket*>(&file);
  if (socket != nullptr) call.put(transfer.peer, socket->peer_address());
  call.put(transfer.peer_size, socket != nullptr ? socklen_t{sizeof(sockaddr_in)} : 0U);
}

Reply receive(Thread& thread) {
  const std::shared_ptr<OpenFile> file = file_argument(thread);
  if (!file) return {};
  const Transfer transfer = transfer_of(thread.tracee());
  std::size_t room = 0;
  for (const Buffer& buffer : transfer.buffers) room += buffer.size;
  return attempt_until_done(thread, *file, POLLIN, may_block(*file, transfer), [&] {
    std::string bytes;
    const long result = file->read(bytes, room, (transfer.flags & MSG_PEEK) != 0);
    if (result >= 0) write_received(thread.tracee(), *file, transfer, bytes);
    return result;
  });
}

Reply write_to_real_file(Thread& thread) {
  note_modified(thread, thread.tracee().int_argument(0));
  return {};
}

Reply transmit(Thread& thread) {
  const Tracee& call = thread.tracee();
  const std::shared_ptr<OpenFile> file = file_argument(thread);
  if (!file) {
    const bool needs_socket = call.call_number() == SYS_sendto || call.call_number() == SYS_sendmsg;
    return needs_socket ? -ENOTSOCK : write_to_real_file(thread);
  }
  if (call.call_number() == SYS_sendmsg && call.get<MessageHeader>(call.argument(1)).control_size > 0)
    thread.refuse("sends a descriptor or other control data over a socket");
  const Transfer transfer = transfer_of(call);
  if (auto* socket = dynamic_cast<UdpSocket*>(file.get()); socket != nullptr && transfer.peer != 0)
    socket->connect(call.get<sockaddr_in>(transfer.peer));
  std::string bytes;
  for (const Buffer& buffer : transfer.buffers) bytes += call.read(buffer.address, buffer.size);
  const Reply reply = attempt_until_done(thread, *file, POLLOUT, may_block(*file, transfer),
                                         [&] { return file->write(bytes); });
  if (reply == -EPIPE && (transfer.flags & MSG_NOSIGNAL) == 0)
    send_signal(thread.process(), SIGPIPE, &thread);
  return reply;
}

}  // namespace

Reply attempt_until_done(Thread& thread, OpenFile& file, int events, bool may_block,
                         const std::function<long()>& attempt) {
  const Instant deadline = events == POLLIN ? after(now(), file.read_timeout) : never;
  const auto is_ready = [&] { return (file.readiness() & (events | POLLERR | POLLHUP)) != 0; };
  for (;;) {
    const long result = attempt();
    if (result > 0) thread.note_progress();
    if (result != -EAGAIN || !may_block) return result;
    file.watch();
    const Thread::WaitEnd end = thread.wait(is_ready, deadline);
    if (end == Thread::WaitEnd::interrupted) return restart_or_interrupt(thread);
    if (end == Thread::WaitEnd::timed_out) return -EAGAIN;
  }
}

void add_transfer_calls(CallTable& table) {
  table.handle({SYS_read, SYS_readv, SYS_recvfrom, SYS_recvmsg}, receive);
  table.handle({SYS_write, SYS_writev, SYS_sendto, SYS_sendmsg}, transmit);
  table.handle({SYS_pwrite64, SYS_pwritev, SYS_ftruncate}, write_to_real_file);
  table.leave_untraced({SYS_pread64, SYS_preadv, SYS_lseek});
  // Programs then read and write in the usual way.
  table.answer<-ENOSYS>({SYS_sendmmsg, SYS_recvmmsg, SYS_copy_file_range, SYS_preadv2, SYS_pwritev2});
  table.answer<-EINVAL>({SYS_sendfile, SYS_splice, SYS_tee, SYS_vmsplice});
}

}  // namespace tarry::sim::traced
