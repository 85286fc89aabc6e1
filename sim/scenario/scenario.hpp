#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/base/direction.hpp"
#include "sim/base/random.hpp"
#include "sim/base/time.hpp"
#include "tarry/config.hpp"

// A scenario file as plain data, and the values that are derived from it. Most members have the name of their
// TOML key, and docs/scenarios.md describes each key. parse.hpp reads a scenario, and print.hpp writes one.
namespace tarry::sim {

/// Whose time a record has: its producer's, or that at which the broker appends it.
enum class TimestampType : std::uint8_t { create, append };

/// A topic as it is when the run begins.
struct Topic {
  std::string name{};
  std::int32_t partitions = 4;
  std::optional<Duration> retention{};  ///< Empty for no limit, here and in `max_message`.
  bool compact = false;
  std::optional<std::size_t> max_message{};
  TimestampType timestamps = TimestampType::create;

  bool operator==(const Topic&) const = default;
};

/// The simulator's replacement for the user's function behind the target "handler:NAME".
struct FakeHandler {
  std::string name{};
  Duration takes{};  ///< How long each call takes.

  bool operator==(const FakeHandler&) const = default;
};

/// How long a fake handler hangs before it throws, under a `sink-fail` fault with the mode `timeout`.
inline constexpr Duration handler_timeout = std::chrono::seconds{3};

/// The client with which a workload writes. `tarry` is the library's ordered producer.
enum class ProducerKind : std::uint8_t { librdkafka, tarry, transactional };

/// How long after it is sent a schedule is due. Each record's delay is drawn uniformly from this range.
struct DelayRange {
  Duration min{};
  Duration max{};

  bool operator==(const DelayRange&) const = default;
};

struct TrafficCapture;

/// One producer, and the records that it writes to one topic.
struct Workload {
  std::string topic{};
  std::int64_t records = 0;
  std::int64_t keys = 100;  ///< The number of different keys.
  Instant start = std::chrono::seconds{10};
  /// Records per second. Without a rate, generated records are all sent at `start`.
  std::optional<double> rate{};
  std::int64_t size = 100;                 ///< The size of each value in bytes. A longer `value` is not cut.
  std::optional<std::int64_t> min_size{};  ///< If set, each value's size is drawn from this up to `size`.
  std::optional<std::string> value{};      ///< A template, with "{id}" and "{key}".
  Properties headers{};                    ///< Their values are templates too.
  std::size_t outputs = 1;                 ///< The deliveries that each route should make of each record.
  bool compressible = false;  ///< Each value repeats one byte, in place of bytes that do not compress.
  double hot = 0;             ///< The fraction of records that all get the same key.
  double odd = 0;             ///< The fraction of records that may have an unusual key, value or headers.
  Duration skew{};            ///< Each timestamp is wrong by up to this much, in either direction.
  ProducerKind producer = ProducerKind::librdkafka;
  double aborts = 0;   ///< The fraction of transactions that are aborted once before they are committed.
  Properties kafka{};  ///< These override the scenario's Kafka properties.

  // The next six members apply only if the topic is the source of a schedule route.
  std::optional<DelayRange> delay{};
  double cancel = 0;       ///< The fraction of records that are cancelled.
  Duration cancel_late{};  ///< A cancel may be sent up to this long after the due time.
  /// librdkafka's name for the partitioner that places the cancels, if it is not the workload's own.
  std::string cancel_partitioner{};
  double replace = 0;  ///< The fraction of records that replace the last schedule of their key.
  double garbled = 0;  ///< The fraction of records whose due time is unreadable.

  /// If set, the workload replays the first `records` entries of this capture, and generates no records.
  std::shared_ptr<const TrafficCapture> capture{};

  /// An upper bound on the due times of the workload's records, not counting a route's fixed delay.
  [[nodiscard]] Instant last_due() const;
  /// When the workload sends its record number `index`, counted from 0.
  [[nodiscard]] Instant send_time(std::int64_t index) const;
  bool operator==(const Workload&) const = default;
};

/// How a `sink-fail` fault makes an attempt to deliver fail.
enum class SinkFailure : std::uint8_t {
  error,     ///< The target refuses the record for now.
  timeout,   ///< The target neither accepts the record nor answers.
  ack_lost,  ///< The target accepts the record, but the answer is lost.
  reject,    ///< The target refuses the record permanently.
};

enum class NodeKind : std::uint8_t { brokers, instances };

/// One `[[fault]]` table. Each kind uses only the members that fault_kinds.hpp lists for it, and the other
/// members keep their defaults.
struct Fault {
  Instant at{};
  std::string kind{};
  std::optional<Duration> lasts{};  ///< The key `for`. A fault without it never heals.
  int instance = 0;                 ///< Numbered from 1. Zero if the fault names no instance.
  int broker = 0;                   ///< Numbered from 1. Zero if the fault names no broker.
  bool failover = true;             ///< Whether a stopped broker's leaders and coordinators move elsewhere.
  Duration latency{};
  Duration by{};  ///< The size of a clock jump. It may be negative.
  std::string topic{};
  std::int32_t partitions = 0;  ///< The topic's new partition count. Zero if a `recreate` keeps it.
  SinkFailure mode = SinkFailure::error;
  std::string route{};
  std::optional<std::string> key{};   ///< Only attempts that contain a record with this key fail.
  std::optional<std::size_t> over{};  ///< Only attempts of more than this many bytes fail.
  double probability = 1;
  std::size_t rate = 0;  ///< A quota, in bytes a second.
  NodeKind of = NodeKind::brokers;
  std::optional<Direction> direction{};  ///< Empty if an instance is cut off both ways.
  std::string request{};                 ///< The kind of request to delay, by Kafka's name for it.
  std::string run{};  ///< An operator's command line, without the program and the configuration file.

  [[nodiscard]] Instant end() const { return lasts ? at + *lasts : never; }
  bool operator==(const Fault&) const = default;
};

/// A program to run, with its arguments.
struct Command {
  std::vector<std::string> arguments{};  ///< The first is the program.
  std::filesystem::path folder{};        ///< Where it runs, as an absolute path.

  bool operator==(const Command&) const = default;
};

/// The `[expect]` table: which checks are applied, and the bounds that they use.
struct Expectations {
  Duration late = std::chrono::milliseconds{20};  ///< The lateness allowed with no obstacle in the way.
  std::optional<Duration> late_max{};             ///< The lateness allowed at all, whatever the faults.
  Duration commit_lag = std::chrono::minutes{1};
  std::optional<Duration> recovery{};  ///< Replaces each obstacle's own allowance.
  /// The most repeats allowed. If empty, any repeat that a delivery in doubt explains is allowed.
  std::optional<std::size_t> duplicates{};
  /// The exact number of dead letters. If empty, any dead letter with a reason is allowed.
  std::optional<std::size_t> dead_lettered = 0;
  /// The most bytes that one instance may have fetched and not yet delivered.
  std::optional<std::size_t> buffered{};
  std::vector<std::string> checks{};      ///< The checks to apply. Empty means all.
  std::vector<std::string> violations{};  ///< The checks that a negative scenario must fail.
  std::optional<Command> command{};       ///< The invariant of the check `custom`.

  bool operator==(const Expectations&) const = default;
};

/// The name of the subject that is Tarry's own engine.
inline constexpr std::string_view engine_subject = "tarry";
/// The subject of a scenario that has a `command`.
inline constexpr std::string_view program_subject = "program";

/// One test for the simulator: an engine configuration, a cluster, workloads, faults and expectations.
struct Scenario {
  std::string description{};
  Seed seed{1};
  int instances = 1;  ///< The number of instances when the run begins.
  std::string subject{engine_subject};
  std::optional<Command> command{};  ///< The outside program that is the subject.
  Properties env{};                  ///< Environment variables for that program.
  Config config{};
  int brokers = 3;
  Duration latency = std::chrono::microseconds{500};  ///< The one-way network latency, without jitter.
  bool auto_create_topics = false;
  std::size_t max_commit_metadata = 4096;  ///< The brokers' `offset.metadata.max.bytes`.
  std::vector<Topic> topics{};  ///< The declared topics, and every other topic that a route mentions.
  std::vector<FakeHandler> handlers{};
  bool drops_repeats = false;  ///< Receivers ignore a record id that they have accepted before.
  std::vector<Workload> workloads{};
  std::vector<Fault> faults{};  ///< In order of time.
  Expectations expect{};

  bool operator==(const Scenario&) const = default;
};

/// The number of records in all workloads together.
std::size_t count_records(const Scenario& scenario);

/// The most partitions that the topic ever has. The topic must be in `scenario.topics`.
std::int32_t final_partitions(const Scenario& scenario, const std::string& topic);

/// The topic's `recreate` faults, in order of time.
std::vector<const Fault*> recreations_of(const std::string& topic, const Scenario& scenario);

/// The topic's settings under Kafka's names, with every default that differs from Kafka's.
Properties settings_of(const Topic& topic);

/// How many brokers or instances a `rolling-restart` restarts: all that exist when it begins.
int nodes_to_restart(const Fault& fault, const Scenario& scenario);

/// When the fault's last step is over. A fault that never heals counts as ending when it begins.
Instant end_of(const Fault& fault, const Scenario& scenario);

/// The Kafka properties of one instance: the scenario's, with a `group.instance.id` of the instance's own.
Properties properties_of_instance(Properties properties, int instance);

/// How long a call of the route's fake handler takes. Zero if the route's target is not a handler.
Duration handler_time(const Scenario& scenario, const Route& route);

/// The route's `timeout` if its target is RabbitMQ or HTTP, and otherwise its `handler_time`.
Duration longest_call(const Scenario& scenario, const Route& route);

/// The Kafka properties of the workload's producer: the scenario's, overridden by the workload's own. A
/// property that only a user's subject may have, such as `acks = 1`, is left out.
Properties properties_of(const Workload& workload, const Scenario& scenario);

/// The properties with `bootstrap.servers` set. A simulated scenario has no addresses of its own.
Properties with_bootstrap_servers(Properties properties, const std::string& bootstrap_servers);

/// The header format of the schedule routes that read the topic, or `Schedule::none` if there are none.
Schedule schedule_of(const std::string& topic, const Scenario& scenario);

/// Whether the route must handle moved keys when its source is expanded. A route with key order must keep
/// their order, and a schedule route must find their cancels.
bool tracks_moved_keys(const Route& route);

/// Whether the route must find a cancel in any partition, even if its source never grows.
bool searches_all_partitions(const Route& route);

/// Whether the fault expands the source of a route that tracks moved keys.
bool moves_tracked_keys(const Fault& fault, const Scenario& scenario);

/// Whether the route has a fixed delay, and one of the faults moves tracked keys in its source. Records may
/// then wait at an expansion gate.
bool activates_expansion_gate(const Scenario& scenario, const Route& route);

/// The memory that the engine has for the route's buffers. It has as much again for librdkafka's prefetch.
std::size_t buffer_memory(const Scenario& scenario);

/// The least that the route's buffer for one partition can hold, in bytes.
std::size_t partition_budget(const Scenario& scenario, const Route& route);

/// How long a run goes on after its last fault has healed, so that it sees what the fault leads to. It is
/// `expect.recovery` if that is set, and otherwise the sum of the configured timeouts. It excuses nothing.
Duration wait_after_faults(const Scenario& scenario);

}  // namespace tarry::sim
