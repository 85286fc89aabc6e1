#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/runtime/random.hpp"
#include "sim/runtime/time.hpp"
#include "tarry/config.hpp"

// A scenario file as data. docs/scenarios.md describes each key.
namespace tarry::sim {

struct Topic {
  std::string name{};
  std::int32_t partitions = 4;

  bool operator==(const Topic&) const = default;
};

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
  Properties kafka{};

  /// When its record number `index` is sent.
  [[nodiscard]] Instant time_of(std::int64_t index) const;
  bool operator==(const Workload&) const = default;
};

enum class SinkFailure : std::uint8_t { error, timeout, ack_lost };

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
  double probability = 1;

  [[nodiscard]] Instant end() const { return lasts ? at + *lasts : never; }
  bool operator==(const Fault&) const = default;
};

struct Expectations {
  Duration late = std::chrono::milliseconds{20};
  std::optional<Duration> recovery{};
  std::optional<std::size_t> duplicates{};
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
  std::vector<Workload> workloads{};
  std::vector<Fault> faults{};  ///< In order of time.
  Expectations expect{};

  bool operator==(const Scenario&) const = default;
};

std::size_t count_records(const Scenario& scenario);

/// How many partitions the topic has after every expansion.
std::int32_t final_partitions(const Scenario& scenario, const std::string& topic);

/// `expect.recovery`, or else the time that the configured timeouts can take.
Duration recovery(const Scenario& scenario);

}  // namespace tarry::sim
