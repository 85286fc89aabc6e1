#pragma once

#include <deque>
#include <map>
#include <span>
#include <unordered_map>
#include <vector>

#include "props/checks/events_by_type.hpp"
#include "props/checks/excuses/allowances.hpp"
#include "props/checks/excuses/obstacle.hpp"
#include "props/checks/excuses/ownership.hpp"

// The rules that say what each observed event stands in front of, and for how long. Each function has a file
// of its own. They are called in the order of this header, because the later ones build on the earlier.
namespace tarry::props {

struct RecordHistory;

/// The obstacles of one route, and what they are derived from.
struct ObstacleSearch {
  const EventsByType& events;
  const Spec& spec;
  const Route& route;
  const Ownership& ownership;
  Instant end_of_run;
  Allowances allowances{route, spec.timing};

  std::deque<Obstacle> found{};
  /// The obstacles with the scope `named`, by the record that they name.
  std::unordered_map<RecordId, std::vector<const Obstacle*>> named{};
  /// For each of the route's commands, an obstacle whose allowance ends when every instance must heed it.
  std::map<const CommandRecorded*, const Obstacle*> commands{};
};

/// Attempts that a broker or a receiver failed.
void find_attempt_obstacles(ObstacleSearch& search);
/// Instances, leaders and coordinators that were away, and a slow network.
void find_outage_obstacles(ObstacleSearch& search);
/// Transactions that trouble left open.
void find_transaction_obstacles(ObstacleSearch& search);
/// Partitions without an owner, takeovers and rebalances.
void find_group_obstacles(ObstacleSearch& search);
/// Topics that grew.
void find_growth_obstacles(ObstacleSearch& search);

/// Pauses and other commands.
void find_command_obstacles(ObstacleSearch& search);
/// The gaps that a route's `rate` demands between attempts.
void find_rate_obstacles(ObstacleSearch& search, std::span<const RecordHistory> records);

bool has_grown(const ObstacleSearch& search, const std::string& topic, Instant time);

/// Whether a schedule must wait until the route has searched the source's other partitions for its cancel.
bool reads_other_partitions(const ObstacleSearch& search, Instant time);

/// Adds an obstacle for a partition of a topic that is out of reach, in front of the records that need that
/// partition. Adds nothing if the route does not use the topic. Without a partition, all are meant.
void add_for_partition(ObstacleSearch& search, Obstacle obstacle, const std::string& topic,
                       std::optional<std::int32_t> partition);

/// A route that gives up at a retry limit must count each record's attempts. So it may replace its producer
/// once a batch has been held up for this long. Empty for any other route.
std::optional<Duration> producer_replaced_after(const Route& route);

}  // namespace tarry::props
