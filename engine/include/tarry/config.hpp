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

// The settings of an engine and its routes. They mirror the TOML keys that docs/configuration.md describes.
namespace tarry {

using Duration = std::chrono::microseconds;

/// librdkafka properties by name.
using Properties = std::map<std::string, std::string>;

/// Which records must reach the target in the order in which they were written.
enum class Ordering : std::uint8_t {
  key,        ///< Records with the same key. Records with a null key may be delivered in any order.
  partition,  ///< Records of the same source partition.
  none,
};

/// How a topic's producers choose the partition for a key.
enum class KeyHash : std::uint8_t {
  murmur2,    ///< Java's default.
  crc32,      ///< librdkafka's default.
  none,       ///< Some other way. Key order is then kept only within each partition.
  fnv1a,      ///< Sarama's default.
  automatic,  ///< Any of these, several of them or another way. The engine finds out from the records.
};

/// Whether failures use up a record's `max_attempts` while the target accepts nothing at all.
enum class Outage : std::uint8_t { count, wait };

/// How a failed send is retried. The wait starts at `backoff` and doubles up to `max_backoff`. A random
/// jitter shortens each wait by up to a quarter. The engine gives up on a record when it reaches either
/// limit, or at once after a permanent refusal. By default there is no limit.
struct Retry {
  Duration backoff = std::chrono::milliseconds{100};
  Duration max_backoff = std::chrono::seconds{5};
  std::optional<std::int64_t> max_attempts{};
  std::optional<Duration> give_up_after{};  ///< Counted from that record's first failure.
  Outage outage = Outage::count;

  bool operator==(const Retry&) const = default;
};

/// What happens to a record when the engine gives up on it.
enum class GiveUp : std::uint8_t {
  block,        ///< Report the record and keep retrying it. The records that must follow it wait.
  dead_letter,  ///< Write the record to the route's `dead_letter` topic, and go on.
  drop,         ///< Log and count the record, and go on without it.
};

enum class Guarantee : std::uint8_t {
  at_least_once,
  exactly_once,  ///< Only for a Kafka target, whose consumers must use `read_committed`.
};

/// The header format in which each record gives its own due time. See docs/schedules.md.
enum class Schedule : std::uint8_t {
  none,    ///< Records give no due time. The route's fixed `delay` applies.
  tarry,   ///< The headers `tarry-due`, `tarry-delay`, `tarry-id` and `tarry-cancel`.
  spring,  ///< Spring Kafka's retry topics.
  etf1,    ///< etf1/kafka-message-scheduler.
};

/// Settings for an amqp:// or amqps:// target. The exchange and the routing key may contain {key}, {topic},
/// {partition} and {header:NAME}, which are filled in from each record.
struct Amqp {
  std::string exchange{};
  std::string routing_key = "{topic}";
  int window = 1024;  ///< The most messages that may be waiting for the broker's confirm.
  std::string content_type{};

  bool operator==(const Amqp&) const = default;
};

/// Settings for an http:// or https:// target.
struct Http {
  std::map<std::string, std::string> headers{};  ///< Sent with every request.
  std::string proxy{};                           ///< A URL. Proxy variables in the environment are ignored.
  /// Appended to the URL's path. It may have the same fields as `Amqp::routing_key`.
  std::string path{};
  std::vector<std::string> forward_headers{};  ///< Record headers to send as HTTP headers too.
  std::vector<int> success{};                  ///< Statuses besides 2xx that count as a delivery.

  bool operator==(const Http&) const = default;
};

/// The paths of PEM files for an amqps:// or https:// target. The target's certificate and host name are
/// always verified.
struct Tls {
  std::string ca{};           ///< The certificate authorities to trust. If empty, the system's.
  std::string certificate{};  ///< The client certificate, if the target requires one.
  std::string key{};          ///< The client certificate's private key.

  bool operator==(const Tls&) const = default;
};

/// One forwarding rule: read the topic `from`, and send each record to `to` when it is due. A record is due
/// `delay` after its timestamp or, if the route has a `schedule`, at the time that its headers give.
struct Route {
  std::string from{};
  std::string to{};  ///< A topic, "kafka://CLUSTER/TOPIC", an AMQP or HTTP URL, or "handler:NAME".
  Duration delay{};
  std::string name{};   ///< Used in logs and metrics. If empty, the same as `from`.
  std::string group{};  ///< The consumer group. If empty, "tarry." followed by the name.
  Ordering ordering = Ordering::key;
  KeyHash partitioner = KeyHash::automatic;  ///< The partitioner that the source's producers use.
  /// After partitions are added to the source, how long its producers may still use the old partition count.
  Duration settle = std::chrono::minutes{11};
  int concurrency = 16;  ///< The most handler calls or HTTP requests in flight.
  Retry retry{};
  /// If empty, it is `dead_letter` when the route names a dead-letter topic, and otherwise `block`.
  std::optional<GiveUp> on_give_up{};
  std::string dead_letter{};  ///< The topic for records that the engine gives up on.
  Guarantee guarantee = Guarantee::at_least_once;
  Duration timeout = std::chrono::seconds{10};  ///< For one send to an AMQP or HTTP target.
  Amqp amqp{};
  Http http{};
  Tls tls{};
  Schedule schedule = Schedule::none;
  /// The compacted topic that holds the pending schedules. If empty, the group followed by ".schedules".
  std::string store{};
  std::vector<std::string> targets{};  ///< The topics besides `to` that an etf1 record may name.
  /// A cancel is sure to work if it is acknowledged at least this long before its record is due.
  Duration grace = std::chrono::milliseconds{20};

  /// Where a group with no offsets begins: "earliest", "latest", an RFC 3339 time, "group:NAME", or
  /// "committed", which refuses to start. If empty, the earliest, unless the source was seen to be forwarded
  /// before.
  std::string start{};
  bool lossy_source = false;     ///< Run although compaction or retention can delete a waiting record.
  std::optional<double> rate{};  ///< The most deliveries that one instance attempts in a second.

  bool operator==(const Route&) const = default;
};

enum class LogFormat : std::uint8_t { text, json };

/// Everything that one engine is configured with.
struct Config {
  Properties kafka{};
  /// The most bytes of records that one instance holds, including librdkafka's prefetch. Routes share it
  /// equally.
  std::size_t max_buffered = std::size_t{64} << 20;
  std::vector<Route> routes{};

  // These are for the `tarry` program. An Engine ignores them.
  std::string metrics{};  ///< The "address:port" of the metrics server, or empty for none.
  LogFormat log_format = LogFormat::text;
  Duration shutdown_timeout = std::chrono::seconds{25};

  /// The properties of further clusters, by the name that a target "kafka://CLUSTER/TOPIC" uses.
  std::map<std::string, Properties> clusters{};

  bool operator==(const Config&) const = default;
};

/// The configuration is invalid, or does not fit the cluster. The message gives the cause. It starts with
/// "file:line: " if the mistake is in a file.
class ConfigError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Reads and validates a TOML configuration file, taking each ${NAME} in it from the environment, and each
/// ${file:PATH} from that file. Throws ConfigError.
Config load_config(const std::filesystem::path& file);

}  // namespace tarry
