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

/// The broker refused the record for good, or the producer gave up on it.
class DeliveryError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Writes to one topic, and keeps each key in the order of the `send` calls, through retries and while the
/// topic grows. Keys go to the partitions that Java's producer gives them.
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
    Retry retry{};  ///< With no limit, only a refusal for good ends in a DeliveryError.
    std::size_t max_buffered = std::size_t{64} << 20;
  };

  /// Both throw ConfigError.
  explicit Producer(Options options);
  Producer(const std::string& bootstrap_servers, const std::string& topic);
  Producer(const Producer&) = delete;
  Producer& operator=(const Producer&) = delete;
  /// Waits up to 30 s for what was sent. The rest ends in a DeliveryError, and may or may not be written.
  ~Producer();

  /// Returns at once, unless `max_buffered` bytes are unacknowledged. If a record fails, the key's next
  /// goes on without it.
  std::future<Delivery> send(Bytes key, Bytes value, std::vector<Header> headers = {});

  /// For the source of a `schedule = "tarry"` route. With an `id`, it replaces whatever is pending with that
  /// key and id. These three throw std::invalid_argument for a time or an id that the route would refuse.
  std::future<Delivery> send_at(std::chrono::system_clock::time_point due, Bytes key, Bytes value,
                                const std::string& id = {}, std::vector<Header> headers = {});
  /// The delay counts from this call, by this machine's clock.
  std::future<Delivery> send_after(Duration delay, Bytes key, Bytes value, const std::string& id = {},
                                   std::vector<Header> headers = {});
  /// Withdraws what is pending with this key and id, if anything is.
  std::future<Delivery> cancel(std::string key, const std::string& id);

  /// Waits until every record has its result. False if the time ran out first.
  bool flush(Duration at_most);

 private:
  class Loop;
  std::unique_ptr<Loop> loop_;
};

}  // namespace tarry
