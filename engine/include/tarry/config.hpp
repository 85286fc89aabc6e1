#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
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

/// How a topic's producers choose the partition for a key.
enum class KeyHash : std::uint8_t {
  murmur2,  ///< Java's default.
  crc32,    ///< librdkafka's default.
  none,     ///< Some other way. Key order is then kept only within each partition.
};

/// The wait after a failed send doubles from `backoff` up to `max_backoff`, less a jitter of up to a quarter.
/// A record is given up at whichever limit it reaches first, and at once if it is refused for good.
struct Retry {
  Duration backoff = std::chrono::milliseconds{100};
  Duration max_backoff = std::chrono::seconds{5};
  std::optional<std::int64_t> max_attempts{};
  std::optional<Duration> give_up_after{};  ///< Counted from that record's first failure.

  bool operator==(const Retry&) const = default;
};

/// What becomes of a record that is given up.
enum class GiveUp : std::uint8_t {
  block,  ///< It is reported and retried still, and whatever must follow it waits.
  dead_letter,
  drop,
};

enum class Guarantee : std::uint8_t {
  at_least_once,
  exactly_once,  ///< To a topic, for its `read_committed` readers.
};

/// Whose headers say when each record is due. See docs/schedules.md.
enum class Schedule : std::uint8_t {
  none,  ///< The route has one `delay`.
  tarry,
  spring,  ///< Spring Kafka's retry topics.
  etf1,    ///< etf1/kafka-message-scheduler.
};

/// For an amqp:// or amqps:// target. Both names may hold {key}, {topic}, {partition} and {header:NAME}.
struct Amqp {
  std::string exchange{};
  std::string routing_key = "{topic}";
  int window = 1024;  ///< Messages that may await their confirm at once.

  bool operator==(const Amqp&) const = default;
};

/// For an http:// or https:// target.
struct Http {
  std::map<std::string, std::string> headers{};  ///< Sent with every request.
  std::string proxy{};                           ///< A URL. The environment's is never used.

  bool operator==(const Http&) const = default;
};

/// PEM files, for an amqps:// or https:// target. Its certificate and name are always verified.
struct Tls {
  std::string ca{};           ///< Empty: the system's authorities.
  std::string certificate{};  ///< Ours, if the target asks for one.
  std::string key{};

  bool operator==(const Tls&) const = default;
};

/// Forwards each record of the topic `from` to `to`, `delay` after its timestamp or by its own `schedule`.
struct Route {
  std::string from{};
  std::string to{};  ///< A topic, an AMQP or HTTP URL, or "handler:NAME".
  Duration delay{};
  std::string name{};   ///< Empty: the same as `from`.
  std::string group{};  ///< The consumer group. Empty: "tarry." and the name.
  Ordering ordering = Ordering::key;
  KeyHash partitioner = KeyHash::murmur2;
  /// How long the source's producers may go on writing by its old partition count after it has grown.
  Duration settle = std::chrono::minutes{6};
  int concurrency = 16;  ///< Calls of a handler, or HTTP requests, at once.
  Retry retry{};
  std::optional<GiveUp> on_give_up{};  ///< Empty: `dead_letter` if a topic is named, and otherwise `block`.
  std::string dead_letter{};
  Guarantee guarantee = Guarantee::at_least_once;
  Duration timeout = std::chrono::seconds{10};  ///< For a URL's answer to one attempt.
  Amqp amqp{};
  Http http{};
  Tls tls{};
  Schedule schedule = Schedule::none;
  std::string store{};  ///< The compacted topic for what is pending. Empty: the group and ".schedules".
  std::vector<std::string> targets{};  ///< The topics besides `to` that an etf1 record may name.
  /// A cancel is sure to work if it is acknowledged this long before its record is due.
  Duration grace = std::chrono::milliseconds{20};

  bool operator==(const Route&) const = default;
};

enum class LogFormat : std::uint8_t { text, json };

struct Config {
  Properties kafka{};
  /// Record bytes that one instance may hold, prefetch included. Routes share it equally.
  std::size_t max_buffered = std::size_t{64} << 20;
  std::vector<Route> routes{};

  // These are for the `tarry` program. An Engine ignores them.
  std::string metrics{};  ///< "address:port", or empty for no server.
  LogFormat log_format = LogFormat::text;
  Duration shutdown_timeout = std::chrono::seconds{25};

  bool operator==(const Config&) const = default;
};

/// Bad input. The message names the cause, after "file:line: " if it came from a file.
class ConfigError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Reads and validates a TOML configuration file, taking each ${NAME} in it from the environment. Throws
/// ConfigError.
Config load_config(const std::filesystem::path& file);

}  // namespace tarry
