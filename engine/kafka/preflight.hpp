#pragma once

#include <string>
#include <vector>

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

  /// Throws ConfigError for a topic that does not exist, or a source that deletes records before they are
  /// due. What the brokers will not tell is logged, and passes.
  void check();

 private:
  void check_exists(const Route& route, const std::string& topic);
  void check_retention();

  const Config* config_;
  Client client_;
  Queue errors_;
  std::string last_error_;
};

}  // namespace tarry::kafka
