// Pipes, socket pairs and eventfds, through which a program's threads and processes talk to each other.

#include <sys/eventfd.h>
#include <sys/socket.h>

#include <cstring>

#include "sim/runtime/traced/calls/calls.hpp"

namespace tarry::sim::traced {
namespace {

/// One end of a pipe or of a socket pair. It holds the bytes that the other end has written.
class PipeEnd final : public OpenFile {
 public:
  /// `events` has POLLIN if this end can read, and POLLOUT if it can write.
  explicit PipeEnd(int events) : events_{events} {}
  PipeEnd(const PipeEnd&) = delete;
  PipeEnd& operator=(const PipeEnd&) = delete;
  ~PipeEnd() override {
    if (other_ == nullptr) return;
    other_->other_ = nullptr;
    other_->changed();
  }

  static void connect(PipeEnd& one, PipeEnd& other) {
    one.other_ = &other;
    other.other_ = &one;
  }

  int readiness() override {
    const int readable = bytes_.empty() ? 0 : POLLIN;
    if (other_ == nullptr) return readable | (events_ == POLLOUT ? POLLERR : POLLHUP);
    return (readable | (other_->bytes_.size() < capacity ? POLLOUT : 0)) & events_;
  }

  long read(std::string& bytes, std::size_t most, bool peek) override {
    if (bytes_.empty()) return other_ == nullptr || most == 0 ? 0 : -EAGAIN;
    bytes = bytes_.substr(0, most);
    if (peek) return std::ssize(bytes);
    if (other_ != nullptr && bytes_.size() >= capacity) other_->changed();
    bytes_.erase(0, most);
    return std::ssize(bytes);
  }

  /// A write is taken whole or not at all, so a blocking one is never cut short.
  long write(std::string_view bytes) override {
    if (other_ == nullptr) return -EPIPE;
    if (other_->bytes_.size() >= capacity) return -EAGAIN;
    other_->bytes_ += bytes;
    other_->changed();
    return std::ssize(bytes);
  }

 private:
  static constexpr std::size_t capacity = 65'536;

  int events_;
  PipeEnd* other_ = nullptr;
  std::string bytes_;
};

class EventCounter final : public OpenFile {
 public:
  EventCounter(std::uint64_t count, bool is_semaphore) : count_{count}, is_semaphore_{is_semaphore} {}

  int readiness() override { return POLLOUT | (count_ > 0 ? POLLIN : 0); }

  long read(std::string& bytes, std::size_t most, bool /*peek*/) override {
    if (most < sizeof count_) return -EINVAL;
    if (count_ == 0) return -EAGAIN;
    const std::uint64_t taken = is_semaphore_ ? 1 : count_;
    count_ -= taken;
    bytes.assign(reinterpret_cast<const char*>(&taken), sizeof taken);
    return sizeof taken;
  }

  long write(std::string_view bytes) override {
    std::uint64_t added = 0;
    if (bytes.copy(reinterpret_cast<char*>(&added), sizeof added) < sizeof added) return -EINVAL;
    count_ += added;
    changed();
    return sizeof added;
  }

 private:
  std::uint64_t count_;
  bool is_semaphore_;
};

Reply open_pair(Thread& thread, Address descriptors, int flags, int first_events, int second_events) {
  Tracee& call = thread.tracee();
  if (const long result = call.execute(); result < 0) return result;
  const auto first = std::make_shared<PipeEnd>(first_events);
  const auto second = std::make_shared<PipeEnd>(second_events);
  PipeEnd::connect(*first, *second);
  const auto numbers = call.get<std::array<int, 2>>(descriptors);
  install(thread, numbers[0], first, flags);
  install(thread, numbers[1], second, flags);
  return 0;
}

Reply open_pipe(Thread& thread) {
  const Tracee& call = thread.tracee();
  return open_pair(thread, call.argument(0), call.call_number() == SYS_pipe2 ? call.int_argument(1) : 0,
                   POLLIN, POLLOUT);
}

Reply open_socket_pair(Thread& thread) {
  const Tracee& call = thread.tracee();
  return open_pair(thread, call.argument(3), call.int_argument(1), POLLIN | POLLOUT, POLLIN | POLLOUT);
}

Reply open_event_counter(Thread& thread) {
  Tracee& call = thread.tracee();
  const int flags = call.call_number() == SYS_eventfd2 ? call.int_argument(1) : 0;
  const auto count = static_cast<std::uint32_t>(call.argument(0));
  return install(thread, call.execute(), std::make_shared<EventCounter>(count, (flags & EFD_SEMAPHORE) != 0),
                 flags);
}

}  // namespace

void add_pipe_calls(CallTable& table) {
  table.handle({SYS_pipe, SYS_pipe2}, open_pipe);
  table.handle({SYS_socketpair}, open_socket_pair);
  table.handle({SYS_eventfd, SYS_eventfd2}, open_event_counter);
}

}  // namespace tarry::sim::traced
