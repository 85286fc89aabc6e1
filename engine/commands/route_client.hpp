#pragma once

#include <map>
#include <memory>
#include <thread>

#include "engine/commands/commands.hpp"
#include "engine/core/route/command_log.hpp"
#include "engine/kafka/admin.hpp"
#include "engine/kafka/partition_owners.hpp"
#include "engine/kafka/queries.hpp"
#include "engine/kafka/range_reader.hpp"
#include "engine/os/clocks.hpp"

namespace tarry::commands {

/// Reads what Kafka holds about one route. It never joins the route's group, and commits nothing. Each call
/// blocks, and throws std::runtime_error if the brokers go on failing it.
class RouteClient {
 public:
  using OpenTransaction = kafka::RangeReader::OpenTransaction;

  /// The arguments must outlive this object. Throws ConfigError if the route's source does not exist.
  RouteClient(const Route& route, const Config& config, const Console& console);

  [[nodiscard]] const Route& route() const { return *route_; }
  [[nodiscard]] const Config& config() const { return *config_; }
  void print(const std::string& line) const { console_->print(line); }

  /// Throws if the operator may not describe the topic.
  bool exists(const std::string& topic);
  std::int32_t count_partitions(const std::string& topic);
  /// Has an entry for each partition of the source.
  Checkpoints checkpoints();
  kafka::PartitionOwners owners();
  /// The first and the end offset of each partition.
  kafka::Ranges offset_ranges(const std::string& topic);
  /// The same, without the empty partitions.
  kafka::Ranges log_ranges(const std::string& topic);
  /// The source's ranges that lie beyond these checkpoints.
  kafka::Ranges uncommitted_ranges(const Checkpoints& checkpoints);
  core::CommandLog commands();

  /// Visits the committed records in the ranges, and no others.
  void read(const std::string& topic, const kafka::Ranges& ranges, const kafka::RangeReader::Visitor& visit,
            OpenTransaction open_transaction = OpenTransaction::ends_range);

  /// Creates a topic of one partition that keeps its records for ever, unless it exists. Throws ConfigError
  /// if it exists with other settings.
  void require_lasting_topic(const std::string& topic);

  /// Reads the checkpoints until `is_done` accepts them, and returns false if that takes longer than `wait`.
  bool await_checkpoints(Duration wait, const std::function<bool(const Checkpoints&)>& is_done);

 private:
  static constexpr Duration patience = std::chrono::seconds{10};

  kafka::TopicPresence presence_of(const std::string& topic);

  /// Repeats a query that fails.
  static auto patiently(auto query) {
    for (const SteadyTime deadline = os::read_clocks().steady + patience;;
         std::this_thread::sleep_for(poll_interval)) {
      try {
        return query();
      } catch (const kafka::QueryError&) {
        if (os::read_clocks().steady >= deadline) throw;
      }
    }
  }

  static constexpr Duration poll_interval = std::chrono::milliseconds{100};

  const Route* route_;
  const Config* config_;
  const Console* console_;
  kafka::Client client_;
  std::map<std::string, std::unique_ptr<kafka::RangeReader>> readers_;  ///< By topic.
};

/// For example "orders/3/17".
std::string source_name(const Route& route, PartitionId partition, Offset offset);

}  // namespace tarry::commands
