#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "engine/kafka/handles.hpp"
#include "tarry/config.hpp"

namespace tarry::kafka {

/// The steps that the engine takes before it starts its routes: wait for the cluster, check the routes'
/// topics, and create missing stores. Each request to the brokers blocks for a few seconds at most. Only one
/// thread may use it.
class Preflight {
 public:
  /// `config` must outlive this object. Throws ConfigError.
  explicit Preflight(const Config& config);

  /// Throws ConfigError if librdkafka would refuse to make one of the routes' clients. It contacts no broker.
  void check_properties() const;

  /// Whether a broker answers within a second. If none does, `last_error` may say why.
  bool try_connect();
  [[nodiscard]] const std::string& last_error() const { return last_error_; }

  /// Throws ConfigError if a route's topic does not exist, or if a source or a store would delete records
  /// before they are due. A check that the brokers do not answer is logged and skipped.
  void check();
  /// Creates the stores that do not exist. Returns false if the brokers did not answer a query, so that the
  /// caller can try again.
  ///
  /// Throws ConfigError if the creation fails, with the command that creates the store by hand. Also throws
  /// it if a route's commits show that it had a store, which is now missing.
  bool create_stores();

  /// By topic, the partition count that `check` saw first.
  [[nodiscard]] const std::map<std::string, std::int32_t>& partition_counts() const {
    return partition_counts_;
  }

 private:
  /// Empty if the brokers' answer does not say.
  std::optional<bool> topic_exists(const Route& route, const std::string& topic);
  bool stays_missing(const Route& route, const std::string& topic);
  /// Empty if the settings cannot be read.
  Properties topic_settings(const std::string& topic);
  void check_route(const Route& route);
  void create_store(const Route& route);

  const Config* config_;
  Client client_;
  Queue errors_;
  std::string last_error_;
  std::map<std::string, std::int32_t> partition_counts_;
  /// False after a request for settings got no answer. Each further topic would cost another timeout.
  bool can_read_settings_ = true;
};

}  // namespace tarry::kafka
