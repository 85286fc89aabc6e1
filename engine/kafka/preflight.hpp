#pragma once

#include <optional>
#include <string>

#include "engine/kafka/handles.hpp"
#include "tarry/config.hpp"

namespace tarry::kafka {

/// Holds a configuration against its cluster. Each call blocks for a few seconds at most.
class Preflight {
 public:
  /// The configuration must outlive it. Throws ConfigError.
  explicit Preflight(const Config& config);

  /// Whether a broker answers within a second. If not, `last_error` may say why.
  bool reach();
  [[nodiscard]] const std::string& last_error() const { return last_error_; }

  /// Throws ConfigError for a topic that does not exist, or one that deletes records before they are due.
  /// What the brokers will not tell is logged, and passes.
  void check();
  /// Creates those that do not exist. False if the brokers did not answer. Throws ConfigError, with the
  /// command for it, if they refuse, and for a store that has gone missing.
  bool create_stores();

 private:
  /// Nothing if it cannot tell.
  std::optional<bool> exists(const Route& route, const std::string& topic);
  /// Empty if it cannot tell.
  Properties settings(const std::string& topic);
  void check(const Route& route);
  void create_store(const Route& route);

  const Config* config_;
  Client client_;
  Queue errors_;
  std::string last_error_;
  bool tells_settings_ = true;  ///< Or else each topic would cost another time-out.
};

}  // namespace tarry::kafka
