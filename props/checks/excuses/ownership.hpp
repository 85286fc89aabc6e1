#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "props/history/spec.hpp"

namespace tarry::props {

/// Which instance had which partition of one route's source, as its consumer group saw it.
struct Ownership {
  /// A time for which a partition was assigned to one instance.
  struct Period {
    int instance;
    Instant begin;
    Instant released = never;    ///< When the instance gave the partition up, or lost it.
    Instant superseded = never;  ///< When the partition's next period began.
    /// When the next owner first read from the partition. It may have waited for this one to finish its
    /// sends.
    std::optional<Instant> read_by_successor{};
  };

  /// A time in which a partition had no owner that was working on it. It begins with the revocation.
  struct Vacancy {
    std::int32_t partition;
    Instant begin;
    Instant end = never;
  };

  /// A time that one instance spent on a step of a rebalance.
  struct Rebalance {
    int instance;
    Instant begin;
    Instant end = never;
  };

  /// A time that calls for the group to act: a moment at which its members changed, or a time with no
  /// instance.
  struct GroupChange {
    Instant begin;
    Instant end;
  };

  /// `partitions` are those that have records. One that is never assigned is vacant throughout.
  Ownership(const History& history, const Route& route, const std::set<std::int32_t>& partitions);

  /// The last period of the partition that began by `time`, or null.
  [[nodiscard]] const Period* period_at(std::int32_t partition, Instant time) const;
  /// The same, among the periods of one instance.
  [[nodiscard]] const Period* last_period_of(int instance, std::int32_t partition, Instant time) const;

  std::map<std::int32_t, std::vector<Period>> periods;  ///< By partition, in order of time.
  std::vector<Vacancy> vacancies;
  std::vector<Rebalance> rebalances;  ///< Waiting for the group's next generation.
  /// Acting on an assignment. If that revokes partitions, it lasts until the instance joins again.
  std::vector<Rebalance> reassignments;
  std::vector<GroupChange> group_changes;
  std::vector<Instant> crashes_while_joining;
};

}  // namespace tarry::props
