#pragma once

#include <cstdint>
#include <string>

#include "sim/client/client.hpp"

namespace tarry::sim {

/// Creates, grows and deletes topics and groups on a real Kafka cluster, for live runs and the benchmark.
///
/// Each call waits for the brokers' answer, and throws HarnessError if the request fails. Not thread-safe.
class Admin {
 public:
  /// Throws ConfigError.
  explicit Admin(const Properties& properties);

  /// The topic gets one replica for each broker, but at most three. Returns when every partition has a
  /// leader.
  void create_topic(const std::string& name, std::int32_t partitions, const Properties& settings = {});
  /// Raises the partition count to `partitions`.
  void grow(const std::string& topic, std::int32_t partitions);
  /// The two deletions ignore an error that concerns only the named topic or group, such as its absence.
  void delete_topic(const std::string& name);
  void delete_group(const std::string& name);

  [[nodiscard]] rd_kafka_t& client() const { return *client_; }

 private:
  int count_brokers();
  /// `what` completes the error message "cannot ...".
  client::Event await_result(const std::string& what);
  void await_leaders(const std::string& topic, std::int32_t partitions);

  client::Client client_;
  client::Queue results_;
};

}  // namespace tarry::sim
