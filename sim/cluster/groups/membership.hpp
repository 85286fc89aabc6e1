#pragma once

#include <set>
#include <string>

#include "sim/cluster/logs/logs.hpp"
#include "sim/protocol/messages/offsets.hpp"

namespace tarry::sim {

/// The members of a group, under one of the two group protocols. This is what the rest of the coordinator
/// needs from either. No method blocks.
class Membership {
 public:
  Membership() = default;
  Membership(const Membership&) = delete;
  Membership& operator=(const Membership&) = delete;
  virtual ~Membership() = default;

  /// Since when the group has had no members. `never` while it has some.
  [[nodiscard]] virtual Instant empty_since() const = 0;
  [[nodiscard]] bool is_empty() const { return empty_since() != never; }
  /// The next three are as ListGroups gives them.
  [[nodiscard]] virtual std::string type() const = 0;
  [[nodiscard]] virtual std::string protocol_type() const = 0;
  [[nodiscard]] virtual std::string state() const = 0;
  /// Whether some member may be reading the topic, which keeps its offsets from expiring.
  [[nodiscard]] virtual bool may_read(const std::string& topic) const = 0;

  /// Whether the committer may commit an offset for the partition.
  virtual Error admit_commit(const protocol::Committer& committer, const TopicPartition& partition,
                             bool in_transaction) = 0;

  /// `expire` must be called by this time.
  [[nodiscard]] virtual Instant next_deadline() const = 0;
  /// Acts on the sessions and rebalances that have timed out.
  virtual void expire() = 0;
  /// The group's coordinator has gone. The next one is ready at `loaded_at`, and starts every session anew.
  virtual void move_coordinator(Instant loaded_at) = 0;
  /// Starts a rebalance. Returns false, and does nothing, unless the group is stable.
  virtual bool rebalance() = 0;
};

}  // namespace tarry::sim
