#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

namespace tarry {

using Duration = std::chrono::microseconds;

/// librdkafka properties by name.
using Properties = std::map<std::string, std::string>;

/// Which records must reach the target in the order in which they were written.
enum class Ordering : std::uint8_t {
  key,        ///< Records with the same key. A null key has no order.
  partition,  ///< Records of the same source partition.
  none,
};

/// The wait after a failed send doubles from `backoff` up to `max_backoff`.
struct Retry {
  Duration backoff = std::chrono::milliseconds{100};
  Duration max_backoff = std::chrono::seconds{5};

  bool operator==(const Retry&) const = default;
};

/// Forwards each record of the topic `from` to the topic `to`, `delay` after its timestamp.
struct Route {
  std::string from{};
  std::string to{};
  Duration delay{};
  std::string name{};   ///< Empty: the same as `from`.
  std::string group{};  ///< The consumer group. Empty: "tarry." and the name.
  Ordering ordering = Ordering::key;
  Retry retry{};

  bool operator==(const Route&) const = default;
};

struct Config {
  Properties kafka{};
  /// Record bytes that one instance may hold, prefetch included. Routes share it equally.
  std::size_t max_buffered = std::size_t{64} << 20;
  std::vector<Route> routes{};

  bool operator==(const Config&) const = default;
};

/// Bad input. The message names the cause, after "file:line: " if it came from a file.
class ConfigError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Reads and validates a TOML configuration file. Throws ConfigError.
Config load_config(const std::filesystem::path& file);

}  // namespace tarry
