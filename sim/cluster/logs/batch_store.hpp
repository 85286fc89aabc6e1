#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "sim/runtime/socket.hpp"
#include "sim/runtime/sync.hpp"

struct rd_kafka_mock_cluster_s;

namespace tarry::sim {

/// Keeps the record batches of all logs in librdkafka's mock cluster, and reads them back.
///
/// The mock drops a partition's oldest batches beyond 5 MiB, and searches a partition from its start for
/// every batch. So the store fills one small partition of the mock after another, and neither ever matters.
///
/// A request to the mock costs far more than a batch in it. So the newest batches wait here, where they can
/// be read too, and are then moved to the mock together. Between requests the mock's threads are frozen.
///
/// Construct it on a fiber. The mock is never shut down: like everything in a simulated process, it is
/// abandoned when the simulation ends. If the mock fails, that throws HarnessError.
class BatchStore {
 public:
  struct Location {
    std::int32_t partition = 0;  ///< Counted through all the mock's topics.
    std::int64_t offset = 0;

    auto operator<=>(const Location&) const = default;
  };

  BatchStore();
  BatchStore(const BatchStore&) = delete;
  BatchStore& operator=(const BatchStore&) = delete;
  ~BatchStore() = default;

  /// Never blocks. The batch must have at least one record.
  Location write(std::string batch);
  /// May block the fiber, though no virtual time passes. A batch's offset and leader epoch may be
  /// overwritten.
  std::vector<std::string> read(std::span<const Location> locations);

 private:
  struct Unwritten {
    Location location;
    std::string batch;
  };

  void connect();
  [[nodiscard]] bool is_due_to_flush() const;
  void create_topics_up_to(Location location);
  void flush();
  template <typename Request>
  typename Request::Response ask(Request request);

  Process* process_;  ///< The mock's.
  rd_kafka_mock_cluster_s* mock_ = nullptr;
  Socket* socket_ = nullptr;
  Mutex mock_mutex_;  ///< Held by the fiber that is using the mock.
  std::vector<Unwritten> unwritten_;
  std::size_t unwritten_bytes_ = 0;
  WaitQueue writer_;
  std::int32_t topics_ = 0;
  Location next_{};
  std::size_t batches_in_partition_ = 0;
  std::size_t bytes_in_partition_ = 0;
};

}  // namespace tarry::sim
