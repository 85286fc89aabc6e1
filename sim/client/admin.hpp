#pragma once

#include <string>
#include <vector>

#include "engine/kafka/client.hpp"

namespace tarry::sim {

/// Changes a real cluster. Each call waits for its answer, and throws HarnessError.
class Admin {
 public:
  /// Throws ConfigError.
  explicit Admin(const Properties& properties);

  /// With up to three replicas. Returns when every partition has a leader.
  void create_topic(const std::string& name, std::int32_t partitions, const Properties& settings = {});
  void grow(const std::string& topic, std::int32_t partitions);
  void delete_topic(const std::string& name);
  void delete_group(const std::string& name);

  [[nodiscard]] int brokers();
  [[nodiscard]] rd_kafka_t& client() const { return *client_; }

 private:
  kafka::Event await(const std::string& what);
  void await_leaders(const std::string& topic, std::int32_t partitions);

  kafka::Client client_;
  kafka::Queue answers_;
};

}  // namespace tarry::sim
