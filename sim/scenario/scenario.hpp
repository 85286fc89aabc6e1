#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/base/random.hpp"
#include "sim/base/time.hpp"
#include "tarry/config.hpp"

// A scenario file as data. docs/scenarios.md describes each key.
namespace tarry::sim {

struct Topic {
  std::string name{};
  std::int32_t partitions = 4;

  bool operator==(const Topic&) const = default;
};

/// Stands in for the function behind "handler:NAME".
struct FakeHandler {
  std::string name{};
  Duration takes{};

  bool operator==(const FakeHandler&) const = default;
};

/// How long a handler hangs under a `timeout` fault, before it throws.
inline constexpr Duration handler_timeout = std::chrono::seconds{3};

enum class ProducerKind : std::uint8_t { librdkafka, tarry, transactional };

/// Each record draws its own, evenly between the two.
struct Delays {
  Duration least{};
  Duration most{};

  bool operator==(const Delays&) const = default;
};

struct TrafficCapture;

struct Workload {
  std::string topic{};
  std::int64_t records = 0;
  std::int64_t keys = 100;
  Instant start = std::chrono::seconds{10};
  std::optional<double> rate{};
  std::int64_t size = 100;
  double hot = 0;
  double odd = 0;
  Duration skew{};
  ProducerKind producer = ProducerKind::librdkafka;
  double aborts = 0;
  Properties kafka{};
  // These are for the source of a schedule route.
  std::optional<Delays> delay{};
  double cancel = 0;
  double replace = 0;
  double garbled = 0;
  /// If it replays one, its first `records`.
  std::shared_ptr<const TrafficCapture> dump{};

  /// No record of it is due later.
  [[nodiscard]] Instant last_due() const;
  /// When its record number `index` is sent.
  [[nodiscard]] Instant time_of(std::int64_t index) const;
  bool operator==(const Workload&) const = default;
};

enum class SinkFailure : std::uint8_t { error, timeout, ack_lost, reject };

/// Each kind uses some of the fields; the others keep their defaults.
struct Fault {
  Instant at{};
  std::string kind{};
  std::optional<Duration> lasts{};
  int instance = 0;
  int broker = 0;
  bool failover = true;
  Duration latency{};
  Duration by{};
  std::string topic{};
  std::int32_t partitions = 0;
  SinkFailure mode = SinkFailure::error;
  std::string route{};
  std::optional<std::string> key{};
  std::optional<std::size_t> over{};
  double probability = 1;

  [[nodiscard]] Instant end() const { return lasts ? at + *lasts : never; }
  bool operator==(const Fault&) const = default;
};

struct Expectations {
  Duration late = std::chrono::milliseconds{20};
  std::optional<Duration> recovery{};
  std::optional<std::size_t> duplicates{};
  std::optional<std::size_t> dead_lettered = 0;  ///< Nothing: any that a fault explains.
  std::optional<std::size_t> buffered{};
  std::vector<std::string> violations{};

  bool operator==(const Expectations&) const = default;
};

struct Scenario {
  std::string description{};
  Seed seed{1};
  int instances = 1;
  std::string subject = "tarry";
  Config config{};
  int brokers = 3;
  Duration latency = std::chrono::microseconds{500};
  std::vector<Topic> topics{};  ///< Every one that is mentioned anywhere.
  std::vector<FakeHandler> handlers{};
  bool drops_repeats = false;  ///< Handlers and peers ignore an id that they have accepted before.
  std::vector<Workload> workloads{};
  std::vector<Fault> faults{};  ///< In order of time.
  Expectations expect{};

  bool operator==(const Scenario&) const = default;
};

std::size_t count_records(const Scenario& scenario);

/// How many partitions the topic has after every expansion.
std::int32_t final_partitions(const Scenario& scenario, const std::string& topic);

/// How long a call of the route's handler takes. Zero if it has none.
Duration handler_time(const Scenario& scenario, const Route& route);
/// That, or the time-out of a target that is a URL.
Duration longest_call(const Scenario& scenario, const Route& route);
Properties properties_of(const Workload& workload, const Scenario& scenario);
/// The dialect of the routes that read the topic.
Schedule schedule_of(const std::string& topic, const Scenario& scenario);
/// Whether it matters to the route that a key moves to another partition.
bool follows_keys(const Route& route);
/// Whether it grows the source of such a route.
bool moves_ordered_keys(const Fault& fault, const Scenario& scenario);

/// `expect.recovery`, or else the time that the configured timeouts can take.
Duration recovery(const Scenario& scenario);

}  // namespace tarry::sim
