#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/base/checkpoint.hpp"
#include "engine/core/route/actions.hpp"
#include "engine/kafka/handles.hpp"
#include "engine/kafka/start/read_records.hpp"
#include "engine/kafka/topic_id.hpp"
#include "tarry/config.hpp"

namespace tarry::kafka {

/// Decides where a route begins, and logs that. A group that has offsets begins at them. For any other, the
/// route's `start` decides.
///
/// The methods block. They throw ConfigError if the route must not start, and QueryError if the brokers do
/// not answer, after which they may be called again.
class RouteStart {
 public:
  /// Both arguments must outlive this object.
  RouteStart(const Route& route, const Config& config);

  /// Changes nothing in the cluster.
  void check() { plan(); }

  /// Also commits a new group's first offsets. So every instance begins at the same place, and a route that
  /// crashes before its first commit is not taken for one that has lost its offsets.
  /// `earlier_count` is a partition count that the source was seen to have before.
  void establish(std::optional<std::int32_t> earlier_count);

  /// The route's topics in the source's cluster, or none if the brokers do not answer.
  TopicIdentities identify_topics();

 private:
  using Offsets = std::map<PartitionId, Offset>;

  /// The first offsets, if the group has none.
  std::optional<Offsets> plan();
  /// Empty if nothing shows that the route has run before.
  std::string sign_of_earlier_run();
  Offsets first_offsets();
  core::Commit first_commit(const Offsets& offsets, std::int32_t settled_count);
  void commit_unless_group_has_members(const core::Commit& commit);
  /// The smallest partition count that the records from these offsets on may have been placed under. 0 for a
  /// fixed-delay route with no expansion gate.
  std::int32_t first_settled_count(const Offsets& offsets);
  /// Whether the source's newest partition has a record that is older than the route's `settle`.
  bool has_settled(const Ranges& logs);
  void log_start(const Offsets& offsets, const std::string& where);
  [[nodiscard]] PartitionList all_partitions() const;

  const Route* route_;
  const Config* config_;
  Client client_;
  std::int32_t partitions_ = 0;
  std::string logged_start_;  ///< So that trying again logs nothing new.
};

}  // namespace tarry::kafka
