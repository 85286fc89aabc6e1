#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "engine/core/dispatch/dispatcher.hpp"
#include "engine/core/group/revocation.hpp"
#include "engine/formats/schedule_headers.hpp"

namespace tarry::core {

/// The partition that the source's producers choose for a key, given a partition count. Empty if they choose
/// at random, which they may do only for the empty key.
using PartitionForKey =
    std::function<std::optional<PartitionId>(std::string_view key, std::int32_t partitions)>;

/// How a route notices and handles an expansion of its source.
struct ExpansionSettings {
  /// Those that the producers may use. With none, the route has no expansion gate. See KeyPlacement.
  std::vector<PartitionForKey> partitioners{};
  Duration settle{};            ///< For how long after an expansion stale producers may exist.
  Duration recount_interval{};  ///< How often the source's partitions are counted as a routine.
  /// Whether a record may be due too soon after its fetch to wait for a count.
  bool counts_often_when_idle = false;
};

struct ScheduleSettings {
  formats::HeaderFormat header_format;
  Duration grace;
  /// A cancel may be in any partition, because the producers are not known to share a partitioner.
  bool searches_all_partitions = false;
};

/// A route's configuration, in the form that the RouteStateMachine needs.
struct RouteSettings {
  Duration delay{};                            ///< For a fixed-delay route.
  std::optional<ScheduleSettings> schedule{};  ///< Makes it a schedule route.
  Dispatcher::Settings dispatch{};
  ExpansionSettings expansion{};
  bool pins_target_partitions = false;  ///< See TargetPartitionCounts.
  std::size_t memory_budget = 0;        ///< In bytes. It is divided equally among the assigned partitions.
  Duration commit_interval = std::chrono::milliseconds{200};
  /// Even an idle partition is committed this often, so that neither its offset nor the transactional id
  /// expires.
  Duration renewal_interval = std::chrono::hours{1};
  Revocation::Timeouts revocation{};
  std::optional<double> rate{};  ///< The most sends to the target in a second.
  bool reads_commands = false;
  bool has_dead_letter_topic = false;
};

}  // namespace tarry::core
