// Waiting for several descriptors: poll, select and epoll.

#include <sys/epoll.h>
#include <sys/select.h>

#include <ranges>

#include "sim/runtime/traced/calls/calls.hpp"

namespace tarry::sim::traced {
namespace {

constexpr int always_reported = POLLERR | POLLHUP;
constexpr std::size_t max_descriptors = 1 << 20;

Instant deadline_in(int milliseconds) {
  return milliseconds < 0 ? never : now() + std::chrono::milliseconds{milliseconds};
}

/// Returns the first count above zero, or else 0 at the deadline, or EINTR.
long wait_for_count(Thread& thread, Instant deadline, const std::function<long()>& count_ready) {
  long ready = 0;
  const Thread::WaitEnd end = thread.wait([&] { return (ready = count_ready()) > 0; }, deadline);
  return end == Thread::WaitEnd::interrupted ? -EINTR : ready;
}

long poll_until(Thread& thread, std::span<pollfd> requests, Instant deadline) {
  return wait_for_count(thread, deadline, [&] {
    for (pollfd& request : requests) {
      int events = request.fd < 0 ? 0 : POLLIN | POLLOUT;  // A real file is always ready.
      if (const std::shared_ptr<OpenFile> file = thread.process().file(request.fd)) {
        file->watch();
        events = file->readiness();
      }
      events |= ((events & POLLIN) != 0 ? POLLRDNORM : 0) | ((events & POLLOUT) != 0 ? POLLWRNORM : 0);
      request.revents = static_cast<short>(events & (request.events | always_reported));
    }
    return std::ranges::count_if(requests, [](const pollfd& request) { return request.revents != 0; });
  });
}

Reply poll_descriptors(Thread& thread) {
  const Tracee& call = thread.tracee();
  const bool has_mask = call.call_number() == SYS_ppoll;
  const Instant deadline = has_mask ? deadline_from(thread, 2) : deadline_in(call.int_argument(2));
  std::vector<pollfd> requests(std::min(call.argument(1), max_descriptors));
  const std::span bytes{reinterpret_cast<char*>(requests.data()), requests.size() * sizeof(pollfd)};
  call.read(call.argument(0), bytes.size()).copy(bytes.data(), bytes.size());
  return with_signal_mask(thread, has_mask ? call.argument(3) : 0, [&] {
    const long ready = poll_until(thread, requests, deadline);
    call.write(call.argument(0), {bytes.data(), bytes.size()});
    return ready;
  });
}

/// The three bit sets of a `select` call, as one poll request for each bit.
class SelectSets {
 public:
  explicit SelectSets(const Tracee& call)
      : call_{&call},
        count_{std::min<std::size_t>(static_cast<unsigned>(call.argument(0)), max_descriptors)} {
    for (const auto& [argument, event] : sets) {
      if (call.argument(argument) == 0) continue;
      const std::string bits = call.read(call.argument(argument), (count_ + 7) / 8);
      for (std::size_t i = 0; i < count_; ++i) {
        if ((bits[i / 8] >> (i % 8) & 1) != 0) requests.push_back({static_cast<int>(i), event, 0});
      }
    }
  }

  void write_back() const {
    for (const auto& [argument, event] : sets) {
      std::string bits((count_ + 7) / 8, '\0');
      for (const pollfd& request : requests) {
        const auto i = static_cast<std::size_t>(request.fd);
        if (request.events == event && request.revents != 0)
          bits[i / 8] = static_cast<char>(bits[i / 8] | 1 << (i % 8));
      }
      if (call_->argument(argument) != 0) call_->write(call_->argument(argument), bits);
    }
  }

  std::vector<pollfd> requests;

 private:
  static constexpr std::array<std::pair<std::size_t, short>, 3> sets{
      {{1, POLLIN}, {2, POLLOUT}, {3, POLLPRI}}};

  const Tracee* call_;
  std::size_t count_;
};

Reply select_descriptors(Thread& thread) {
  const Tracee& call = thread.tracee();
  const bool has_mask = call.call_number() == SYS_pselect6;
  const Address timeout = call.argument(4);
  const Instant deadline = has_mask || timeout == 0 ? deadline_from(thread, 4)
                                                    : after(now(), to_duration(call.get<timeval>(timeout)));
  SelectSets sets{call};
  // No simulated file has urgent data.
  std::erase_if(sets.requests, [](const pollfd& request) { return request.events == POLLPRI; });
  return with_signal_mask(
      thread, has_mask && call.argument(5) != 0 ? call.get<Address>(call.argument(5)) : 0, [&] {
        const long ready = poll_until(thread, sets.requests, deadline);
        if (ready >= 0) sets.write_back();
        const Duration left = std::max(deadline - now(), Duration{});
        has_mask ? call.put(timeout, to_timespec(left)) : call.put(timeout, to_timeval(left));
        return ready;
      });
}

class Epoll final : public OpenFile {
 public:
  long control(int operation, int descriptor, const std::shared_ptr<OpenFile>& file,
               const epoll_event& event) {
    const auto found = entries_.find(descriptor);
    const bool is_known = found != entries_.end() && found->second.file.lock() == file;
    if (is_known == (operation == EPOLL_CTL_ADD)) return is_known ? -EEXIST : -ENOENT;
    if (operation == EPOLL_CTL_DEL) {
      entries_.erase(found);
    } else {
      entries_[descriptor] = {file, event};
      changed();
    }
    return 0;
  }

  /// Returns up to `most` events, as the bytes of their array.
  std::string take_events(int most) {
    std::string events;
    for (Entry& entry : entries_ | std::views::values) {
      const epoll_event event{entry.ready_events(), entry.wanted.data};
      if (event.events == 0 || most-- <= 0) continue;
      events.append(reinterpret_cast<const char*>(&event), sizeof event);
      if ((entry.wanted.events & EPOLLET) != 0) entry.reported_version = entry.file.lock()->version();
      entry.is_disabled = (entry.wanted.events & EPOLLONESHOT) != 0;
    }
    return events;
  }

  int readiness() override {
    const auto is_ready = [](const Entry& entry) { return entry.ready_events() != 0; };
    return std::ranges::any_of(entries_ | std::views::values, is_ready) ? POLLIN : 0;
  }

  void watch() override {
    OpenFile::watch();
    std::erase_if(entries_, [](const auto& entry) { return entry.second.file.expired(); });
    for (const Entry& entry : entries_ | std::views::values) entry.file.lock()->watch();
  }

 private:
  struct Entry {
    std::weak_ptr<OpenFile> file{};
    epoll_event wanted{};
    std::optional<std::uint64_t> reported_version{};
    bool is_disabled = false;

    [[nodiscard]] std::uint32_t ready_events() const {
      const std::shared_ptr<OpenFile> open = file.lock();
      if (!open || is_disabled || reported_version == open->version()) return 0;
      return static_cast<std::uint32_t>(open->readiness()) & (wanted.events | always_reported);
    }
  };

  std::map<int, Entry> entries_;
};

Reply open_epoll(Thread& thread) {
  return install(thread, thread.tracee().execute(), std::make_shared<Epoll>());
}

Reply control_epoll(Thread& thread) {
  const Tracee& call = thread.tracee();
  const auto epoll = file_argument<Epoll>(thread);
  const std::shared_ptr<OpenFile> file = thread.process().file(call.int_argument(2));
  if (!epoll || !file) return epoll ? -EPERM : -EBADF;
  const int operation = call.int_argument(1);
  return epoll->control(operation, call.int_argument(2), file,
                        operation == EPOLL_CTL_DEL ? epoll_event{} : call.get<epoll_event>(call.argument(3)));
}

Reply wait_on_epoll(Thread& thread) {
  const Tracee& call = thread.tracee();
  const auto epoll = file_argument<Epoll>(thread);
  if (!epoll) return -EBADF;
  const Instant deadline =
      call.call_number() == SYS_epoll_pwait2 ? deadline_from(thread, 3) : deadline_in(call.int_argument(3));
  return with_signal_mask(thread, call.call_number() == SYS_epoll_wait ? 0 : call.argument(4), [&] {
    return wait_for_count(thread, deadline, [&] {
      epoll->watch();
      const std::string events = epoll->take_events(call.int_argument(2));
      call.write(call.argument(1), events);
      return static_cast<long>(events.size() / sizeof(epoll_event));
    });
  });
}

}  // namespace

void add_polling_calls(CallTable& table) {
  table.handle({SYS_poll, SYS_ppoll}, poll_descriptors);
  table.handle({SYS_select, SYS_pselect6}, select_descriptors);
  table.handle({SYS_epoll_create, SYS_epoll_create1}, open_epoll);
  table.handle({SYS_epoll_ctl}, control_epoll);
  table.handle({SYS_epoll_wait, SYS_epoll_pwait, SYS_epoll_pwait2}, wait_on_epoll);
}

}  // namespace tarry::sim::traced
