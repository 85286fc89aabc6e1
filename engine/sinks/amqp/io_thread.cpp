#include "engine/sinks/amqp/io_thread.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <algorithm>
#include <utility>

#include "engine/os/clocks.hpp"
#include "engine/os/log.hpp"
#include "engine/sinks/escape.hpp"

namespace tarry::sinks::amqp {
namespace {

using namespace std::chrono_literals;

constexpr Duration max_reconnect_backoff = 1s;
// After this many, the thread reads the broker's confirms before it publishes more.
constexpr int max_publishes_between_reads = 64;

/// Asks the kernel, because the I/O thread cannot read from the socket while it is stuck in a write.
Duration time_since_last_received(int descriptor) {
  tcp_info info{};
  socklen_t size = sizeof info;
  getsockopt(descriptor, IPPROTO_TCP, TCP_INFO, &info, &size);
  return std::chrono::milliseconds{info.tcpi_last_data_recv};
}

}  // namespace

IoThread::IoThread(Route route, ResultQueue& result_queue)
    : route_{std::move(route)}, result_queue_{&result_queue}, thread_{&IoThread::run, this} {}

IoThread::~IoThread() {
  {
    const std::lock_guard lock{mutex_};
    closing_ = true;
    if (current_call_) shutdown(current_call_->descriptor, SHUT_RDWR);
  }
  wake_.signal();
  thread_.join();
}

void IoThread::submit(Message message, SteadyTime deadline) {
  const std::lock_guard lock{mutex_};
  std::deque<Queued>& queue = message.send.isolated ? queues_.front() : queues_.back();
  queue.push_back({std::move(message), deadline});
  if (queue.size() == 1) wake_.signal();
}

std::deque<IoThread::ExtendedDeadline> IoThread::take_extended_deadlines() {
  const std::lock_guard lock{mutex_};
  return std::exchange(extended_deadlines_, {});
}

std::vector<SendId> IoThread::remove_queued(const std::function<bool(const SendId&)>& should_remove) {
  std::vector<SendId> removed;
  const std::lock_guard lock{mutex_};
  for (std::deque<Queued>& queue : queues_) {
    std::erase_if(queue, [&](const Queued& queued) {
      const bool remove = should_remove(queued.message.send.id);
      if (remove) removed.push_back(queued.message.send.id);
      return remove;
    });
  }
  // A removed message may have been waiting for a free channel that the next message does not need.
  if (!removed.empty()) wake_.signal();
  return removed;
}

void IoThread::look_for_stuck_call(SteadyTime now) {
  std::unique_lock lock{mutex_};
  if (!current_call_) return;
  const Duration stuck_for = now - current_call_->since;
  const Duration silent_for = time_since_last_received(current_call_->descriptor);
  if (std::min(stuck_for, silent_for) > route_.timeout) shutdown(current_call_->descriptor, SHUT_RDWR);
  // The broker's notice that it is blocked cannot be read during a write. Its heartbeats tell the same.
  const Duration two_heartbeats = route_.timeout / 2;
  if (stuck_for < two_heartbeats || silent_for >= two_heartbeats || unavailability_.says_not_now) return;
  lock.unlock();
  set_unavailability({"the broker has stopped reading", true});
}

IoThread::Unavailability IoThread::unavailability() const {
  const std::lock_guard lock{mutex_};
  return unavailability_;
}

void IoThread::run() {
  for (Duration backoff{}; !is_closing();
       backoff = std::clamp<Duration>(2 * backoff, 10ms, max_reconnect_backoff)) {
    const SteadyTime attempt_start = os::read_clocks().steady;
    try {
      Connection connection{route_};
      use_connection(connection);
    } catch (const LoginRefused& error) {
      set_unavailability({std::string{"the broker refuses the login: "} + error.what(), true});
    } catch (const ConnectionError& error) {
      set_unavailability({std::string{"there is no connection to the broker: "} + error.what()});
    }
    if (os::read_clocks().steady > attempt_start + max_reconnect_backoff) backoff = {};
    for (SteadyTime now; !is_closing() && (now = os::read_clocks().steady) < attempt_start + backoff;)
      wake_.sleep(attempt_start + backoff - now);
  }
}

void IoThread::use_connection(Connection& connection) {
  Publisher publisher{connection, *result_queue_, route_.timeout};
  try {
    // Even a read can get stuck, because it sends the heartbeats.
    while (begin_call(connection)) {
      publisher.read();
      end_call();
      const std::optional<std::string>& blocked_reason = publisher.blocked_reason();
      set_unavailability(blocked_reason ? Unavailability{"the broker is blocked: " + *blocked_reason, true}
                                        : Unavailability{});
      const bool has_more = publish_queued(connection, publisher);
      const std::optional<SteadyTime> next_timeout = publisher.next_timeout();
      awaits_confirms_ = next_timeout.has_value();
      Duration longest_sleep = connection.heartbeat() / 4;
      // A timeout frees a channel, and lets the message's retry go out.
      if (next_timeout)
        longest_sleep = std::clamp<Duration>(*next_timeout - os::read_clocks().steady, 0s, longest_sleep);
      wake_.sleep(longest_sleep,
                  {connection.descriptor(), static_cast<short>(has_more ? POLLIN | POLLOUT : POLLIN), 0});
    }
    if (!publisher.blocked_reason()) connection.close();
  } catch (const ConnectionError& error) {
    end_call();
    awaits_confirms_ = false;
    publisher.fail_all(std::string{"the connection broke before the confirm: "} + error.what());
    throw;
  }
}

bool IoThread::publish_queued(Connection& connection, Publisher& publisher) {
  for (int count = 0; count < max_publishes_between_reads; ++count) {
    std::unique_lock lock{mutex_};
    auto& [retries, first_attempts] = queues_;
    if ((retries.empty() && first_attempts.empty()) || closing_ || publisher.blocked_reason()) return false;
    if (!connection.is_writable()) break;
    std::optional<amqp_channel_t> channel =
        retries.empty() ? std::nullopt : publisher.channel_for(retries.front().message);
    std::deque<Queued>& queue = channel ? retries : first_attempts;
    if (!channel && !queue.empty()) channel = publisher.channel_for(queue.front().message);
    if (!channel) return false;
    const SteadyTime now = os::read_clocks().steady;  // The last write may have blocked.
    leave_time_for_confirm(queue.front(), now);
    const Message message = std::move(queue.front().message);
    queue.pop_front();
    current_call_ = {connection.descriptor(), now};
    lock.unlock();
    publisher.publish(*channel, message, now);
    end_call();
  }
  return true;
}

void IoThread::leave_time_for_confirm(const Queued& queued, SteadyTime now) {
  const SteadyTime deadline = now + (route_.timeout / 4);
  if (deadline <= queued.deadline) return;
  while (!extended_deadlines_.empty() && extended_deadlines_.front().deadline <= now)
    extended_deadlines_.pop_front();
  extended_deadlines_.push_back({queued.message.send.id, deadline});
}

bool IoThread::begin_call(const Connection& connection) {
  const std::lock_guard lock{mutex_};
  if (!closing_) current_call_ = {connection.descriptor(), os::read_clocks().steady};
  return !closing_;
}

void IoThread::end_call() {
  const std::lock_guard lock{mutex_};
  current_call_.reset();
}

void IoThread::set_unavailability(const Unavailability& unavailability) {
  const std::string& reason = unavailability.reason;
  {
    const std::lock_guard lock{mutex_};
    if (std::exchange(unavailability_, unavailability).reason == reason) return;
  }
  if (reason.empty()) {
    log::info("{}: the broker takes messages again", route_.name);
  } else {
    log::warn("{}: {}", route_.name, as_text(reason));
  }
}

bool IoThread::is_closing() const {
  const std::lock_guard lock{mutex_};
  return closing_;
}

}  // namespace tarry::sinks::amqp
