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

constexpr Duration longest_reconnect_gap = 1s;
// Between them the confirms are read.
constexpr int publications_in_a_row = 64;

/// By the kernel's account, since the thread that would read is stuck.
Duration silence_on(int descriptor) {
  tcp_info info{};
  socklen_t size = sizeof info;
  getsockopt(descriptor, IPPROTO_TCP, TCP_INFO, &info, &size);
  return std::chrono::milliseconds{info.tcpi_last_data_recv};
}

}  // namespace

IoThread::IoThread(Route route, ResultQueue& result_queue)
    : route_{std::move(route)}, result_queue_{&result_queue}, worker_{&IoThread::work, this} {}

IoThread::~IoThread() {
  {
    const std::lock_guard lock{mutex_};
    closing_ = true;
    if (write_) shutdown(write_->descriptor, SHUT_RDWR);
  }
  wake_.signal();
  worker_.join();
}

void IoThread::submit(Message publication) {
  const std::lock_guard lock{mutex_};
  waiting_.push_back(std::move(publication));
  if (waiting_.size() == 1) wake_.signal();
}

std::vector<SendId> IoThread::withdraw(const std::function<bool(const SendId&)>& chosen) {
  std::vector<SendId> withdrawn;
  const std::lock_guard lock{mutex_};
  std::erase_if(waiting_, [&](const Message& publication) {
    const bool goes = chosen(publication.send.id);
    if (goes) withdrawn.push_back(publication.send.id);
    return goes;
  });
  if (!withdrawn.empty()) wake_.signal();  // The next in line may need no free channel.
  return withdrawn;
}

void IoThread::watch(SteadyTime now) {
  const std::lock_guard lock{mutex_};
  if (write_ && now > write_->since + route_.timeout && silence_on(write_->descriptor) > route_.timeout) {
    shutdown(write_->descriptor, SHUT_RDWR);
  }
}

std::string IoThread::trouble() const {
  const std::lock_guard lock{mutex_};
  return trouble_;
}

void IoThread::work() {
  for (Duration gap{}; !is_closing(); gap = std::clamp<Duration>(2 * gap, 10ms, longest_reconnect_gap)) {
    const SteadyTime begun = os::read_clocks().steady;
    try {
      Connection link{route_};
      serve(link);
    } catch (const ConnectionError& error) {
      set_trouble(std::string{"there is no connection to the broker: "} + error.what());
    }
    if (os::read_clocks().steady > begun + longest_reconnect_gap) gap = {};
    for (SteadyTime now; !is_closing() && (now = os::read_clocks().steady) < begun + gap;)
      wake_.sleep(begun + gap - now);
  }
}

void IoThread::serve(Connection& link) {
  Publisher publisher{link, *result_queue_, route_.timeout};
  try {
    while (!is_closing()) {
      const SteadyTime now = os::read_clocks().steady;
      publisher.read(now);
      const std::optional<std::string>& blockage = publisher.blockage();
      set_trouble(blockage ? "the broker is blocked: " + *blockage : "");
      const bool more = publish_some(link, publisher, now);
      wake_.sleep(link.heartbeat() / 4,
                  {link.descriptor(), static_cast<short>(more ? POLLIN | POLLOUT : POLLIN), 0});
    }
    if (!publisher.blockage()) link.close();
  } catch (const ConnectionError& error) {
    end_write();
    publisher.fail_all(std::string{"the connection broke before the confirm: "} + error.what());
    throw;
  }
}

/// True if it should go on as soon as the socket has room.
bool IoThread::publish_some(Connection& link, Publisher& publisher, SteadyTime now) {
  for (int count = 0; count < publications_in_a_row; ++count) {
    std::unique_lock lock{mutex_};
    if (waiting_.empty() || closing_ || publisher.blockage()) return false;
    if (!link.has_room()) break;
    const std::optional<amqp_channel_t> channel = publisher.channel_for(waiting_.front());
    if (!channel) return false;
    const Message publication = std::move(waiting_.front());
    waiting_.pop_front();
    write_ = {link.descriptor(), now};
    lock.unlock();
    publisher.publish(*channel, publication, now);
    end_write();
  }
  return true;
}

void IoThread::end_write() {
  const std::lock_guard lock{mutex_};
  write_.reset();
}

void IoThread::set_trouble(const std::string& trouble) {
  {
    const std::lock_guard lock{mutex_};
    if (std::exchange(trouble_, trouble) == trouble) return;
  }
  if (trouble.empty()) {
    log::info("{}: the broker takes messages again", route_.name);
  } else {
    log::warn("{}: {}", route_.name, as_text(trouble));
  }
}

bool IoThread::is_closing() const {
  const std::lock_guard lock{mutex_};
  return closing_;
}

}  // namespace tarry::sinks::amqp
