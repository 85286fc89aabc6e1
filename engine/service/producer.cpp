// The library's ordered Producer.

#include "tarry/producer.hpp"

#include <condition_variable>
#include <mutex>
#include <thread>
#include <unordered_map>
#include <utility>

#include "engine/base/units.hpp"
#include "engine/config/validate.hpp"
#include "engine/core/dispatch/dispatcher.hpp"
#include "engine/formats/schedule_headers.hpp"
#include "engine/kafka/producer/sink.hpp"
#include "engine/os/clocks.hpp"
#include "engine/os/wake_event.hpp"

namespace tarry {
namespace {

using namespace std::chrono_literals;

constexpr Duration final_flush_timeout = 30s;
constexpr core::AssignmentKey only_partition{};

Producer::Options validated(Producer::Options options) {
  config::check_topic_name(options.topic);
  config::check_retry(options.retry);
  config::check_max_buffered(options.max_buffered);
  for (const auto& [name, value] : options.kafka) config::check_property(name, value);
  config::check_brokers(options.kafka);
  return options;
}

Record validated_schedule(Record record) {
  static const formats::HeaderFormat header_format = formats::header_format_of({.schedule = Schedule::tarry});
  if (const std::string parse_error = header_format.read(record).parse_error; !parse_error.empty())
    throw std::invalid_argument{parse_error};
  return record;
}

}  // namespace

/// The producer's thread. It reuses a route's Dispatcher and Kafka sink for order and retries. To the
/// Dispatcher, the calls of `send` look like one source partition with no delay, in which a record's offset
/// is the number of its call.
class Producer::Loop {
 public:
  explicit Loop(const Options& options)
      : max_buffered_{options.max_buffered},
        dispatcher_{{.retry = options.retry, .on_give_up = GiveUp::drop}},
        sink_{{.name = "producer",
               .topic = options.topic,
               .retry = options.retry,
               .gives_up = true,
               .avoids_repeats = true},
              options.kafka,
              [this] { wake_event_.signal(); }} {
    dispatcher_.add_partition(only_partition, {});
    thread_ = std::thread{&Loop::run, this};
  }
  Loop(const Loop&) = delete;
  Loop& operator=(const Loop&) = delete;

  ~Loop() {
    flush(final_flush_timeout);
    shut_down(
        std::make_exception_ptr(DeliveryError{"the producer was destroyed before the broker answered"}));
    wake_event_.signal();
    thread_.join();
  }

  std::future<Delivery> send(Record record) {
    std::unique_lock lock{mutex_};
    drained_.wait(lock, [this] { return buffered_bytes_ < max_buffered_; });
    if (shutdown_error_) std::rethrow_exception(shutdown_error_);
    record.offset = {next_offset_++};
    Pending& pending = pending_[record.offset.value];
    buffered_bytes_ += pending.bytes = memory_footprint(record);
    new_records_.push_back(pack(record));
    wake_event_.signal();
    return pending.promise.get_future();
  }

  bool flush(Duration at_most) {
    std::unique_lock lock{mutex_};
    return drained_.wait_for(lock, std::min(at_most, max_duration), [this] { return pending_.empty(); });
  }

 private:
  struct Pending {
    std::promise<Delivery> promise;
    std::size_t bytes = 0;
  };

  void run() {
    try {
      while (enqueue_new_records()) {
        const Now now = os::read_clocks();
        for (const core::SendResult& result : sink_.poll(now.steady))
          settle_promise(result, dispatcher_.on_result(result, now));
        for (;;) {
          if (sink_.take_ordering_reset()) dispatcher_.on_ordering_reset();
          std::optional<core::Send> send = dispatcher_.next(now, [](const SendId&) { return true; });
          if (!send) break;
          sink_.send(std::move(*send), now.steady);
        }
        sink_.flush(now.steady);
        wake_event_.sleep(sooner(dispatcher_.time_to_next(now), sink_.time_to_poll(now.steady)).value_or(1h));
      }
    } catch (const std::exception& error) {
      shut_down(std::make_exception_ptr(DeliveryError{error.what()}));
    }
  }

  /// Returns false once the producer has shut down.
  bool enqueue_new_records() {
    const std::lock_guard lock{mutex_};
    for (const auto& record : std::exchange(new_records_, {}))
      dispatcher_.enqueue({.offset = record->offset()}, record, {});
    return !shutdown_error_;
  }

  void settle_promise(const core::SendResult& result, core::Disposition disposition) {
    if (!is_final(disposition)) return;
    const std::lock_guard lock{mutex_};
    auto node = pending_.extract(result.send_id.offset.value);
    if (!node) return;
    auto& [promise, bytes] = node.mapped();
    if (disposition == core::Disposition::delivered) {
      const auto& [partition, offset, timestamp] = result.metadata;
      promise.set_value({partition, offset.value, std::chrono::floor<Timestamp::duration>(timestamp)});
    } else {
      promise.set_exception(std::make_exception_ptr(DeliveryError{result.reason}));
    }
    buffered_bytes_ -= bytes;
    drained_.notify_all();
  }

  /// Fails every pending send, and all later ones, with `cause`.
  void shut_down(const std::exception_ptr& cause) {
    const std::lock_guard lock{mutex_};
    shutdown_error_ = cause;
    for (auto& [offset, pending] : std::exchange(pending_, {})) pending.promise.set_exception(cause);
    buffered_bytes_ = 0;
    drained_.notify_all();
  }

  std::size_t max_buffered_;
  os::WakeEvent wake_event_;
  core::Dispatcher dispatcher_;
  kafka::Sink sink_;

  std::mutex mutex_;  ///< Guards the members below, except the thread.
  std::condition_variable drained_;
  std::vector<RecordPtr> new_records_;
  std::unordered_map<std::int64_t, Pending> pending_;
  std::int64_t next_offset_ = 0;
  std::size_t buffered_bytes_ = 0;
  std::exception_ptr shutdown_error_;
  std::thread thread_;
};

Producer::Producer(Options options) : loop_{std::make_unique<Loop>(validated(std::move(options)))} {}

Producer::Producer(const std::string& bootstrap_servers, const std::string& topic)
    : Producer{Options{.kafka = {{"bootstrap.servers", bootstrap_servers}}, .topic = topic}} {}

Producer::~Producer() = default;

std::future<Delivery> Producer::send(Bytes key, Bytes value, std::vector<Header> headers) {
  return loop_->send({.key = std::move(key), .value = std::move(value), .headers = std::move(headers)});
}

std::future<Delivery> Producer::send_at(std::chrono::system_clock::time_point due, Bytes key, Bytes value,
                                        const std::string& id, std::vector<Header> headers) {
  if (!id.empty() && !key)
    throw std::invalid_argument{"a schedule with an id needs a key, or its cancel could not find it"};
  // Remove any schedule headers that the caller has copied from another record. They would contradict the new
  // ones.
  std::erase_if(headers, [](const Header& header) {
    return header.name == formats::due_header || header.name == formats::delay_header ||
           header.name == formats::id_header;
  });
  const auto ms = std::chrono::ceil<std::chrono::milliseconds>(due.time_since_epoch());
  headers.push_back({std::string{formats::due_header}, std::to_string(ms.count())});
  if (!id.empty()) headers.push_back({std::string{formats::id_header}, id});
  return loop_->send(
      validated_schedule({.key = std::move(key), .value = std::move(value), .headers = std::move(headers)}));
}

std::future<Delivery> Producer::send_after(Duration delay, Bytes key, Bytes value, const std::string& id,
                                           std::vector<Header> headers) {
  if (delay > max_duration || delay < -max_duration)
    throw std::invalid_argument{"the delay is over 100 years"};
  return send_at(std::chrono::system_clock::now() + delay, std::move(key), std::move(value), id,
                 std::move(headers));
}

std::future<Delivery> Producer::cancel(std::string key, const std::string& id) {
  return loop_->send(
      validated_schedule({.key = std::move(key), .headers = {{std::string{formats::cancel_header}, id}}}));
}

bool Producer::flush(Duration at_most) { return loop_->flush(at_most); }

}  // namespace tarry
