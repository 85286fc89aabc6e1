#pragma once

#include <cstdint>
#include <future>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "tarry/config.hpp"
#include "tarry/message.hpp"

namespace tarry {

/// Where a record was written.
struct Delivery {
  std::int32_t partition = 0;
  std::int64_t offset = 0;
  Timestamp timestamp{};
};

/// The broker refused the record permanently, or the producer gave up on it. The record's future throws this.
class DeliveryError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A Kafka producer for one topic. It writes each key's records in the order of the `send` calls, even across
/// retries and while partitions are added to the topic. It partitions keys as Java's producer does.
///
///     tarry::Producer orders{"localhost:9092", "orders"};
///     std::future<tarry::Delivery> delivery = orders.send("order-17", "paid");
///
/// Any number of threads may use it at once.
class Producer {
 public:
  struct Options {
    Properties kafka{};
    std::string topic{};
    Retry retry{};  ///< Without a retry limit, only a permanent refusal causes a DeliveryError.
    std::size_t max_buffered = std::size_t{64} << 20;
  };

  /// Both throw ConfigError.
  explicit Producer(Options options);
  Producer(const std::string& bootstrap_servers, const std::string& topic);
  Producer(const Producer&) = delete;
  Producer& operator=(const Producer&) = delete;
  /// Waits up to 30 s for the unacknowledged records. Any that remain get a DeliveryError, and may or may not
  /// have been written.
  ~Producer();

  /// Queues a record. It blocks only while `max_buffered` bytes are unacknowledged. If a record ends in a
  /// DeliveryError, the later records of its key are still sent.
  std::future<Delivery> send(Bytes key, Bytes value, std::vector<Header> headers = {});

  // The next three calls are for a topic that is the source of a `schedule = "tarry"` route. They throw
  // std::invalid_argument for a time or an id that the route would refuse.

  /// Sends a record that is due at `due`. With an `id`, it replaces any pending schedule with that key and
  /// id.
  std::future<Delivery> send_at(std::chrono::system_clock::time_point due, Bytes key, Bytes value,
                                const std::string& id = {}, std::vector<Header> headers = {});
  /// Like `send_at`. The delay counts from this call, by this machine's clock.
  std::future<Delivery> send_after(Duration delay, Bytes key, Bytes value, const std::string& id = {},
                                   std::vector<Header> headers = {});
  /// Cancels the pending schedule with this key and id, if there is one.
  std::future<Delivery> cancel(std::string key, const std::string& id);

  /// Waits until every record has its result. Returns false if the time ran out first.
  bool flush(Duration at_most);

 private:
  class Loop;
  std::unique_ptr<Loop> loop_;
};

}  // namespace tarry
