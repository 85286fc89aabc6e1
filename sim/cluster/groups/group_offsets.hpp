#pragma once

#include <map>
#include <string>

#include "sim/cluster/groups/membership.hpp"

namespace tarry::sim {

/// One group's committed offsets, and those that open transactions are about to commit.
class GroupOffsets {
 public:
  struct Offset {
    std::int64_t offset = -1;
    std::int32_t leader_epoch = -1;
    std::string metadata{};
    ClientInfo committer{};
    protocol::Uuid topic_id{};
    Instant committed_at{};
    Instant expires_at = never;  ///< Old versions of OffsetCommit can set this.
    std::uint64_t rank = 0;      ///< Of two offsets, the one that arrived later wins.
  };
  using Offsets = std::map<TopicPartition, Offset>;

  [[nodiscard]] const Offsets& committed() const { return committed_; }
  [[nodiscard]] bool is_pending(const TopicPartition& partition) const;
  [[nodiscard]] bool is_empty() const { return committed_.empty() && pending_.empty(); }
  /// The offsets that would take effect if the producer's transaction committed now.
  [[nodiscard]] Offsets pending_of(std::int64_t producer) const;

  void commit(const TopicPartition& partition, Offset offset);
  void add_to_transaction(std::int64_t producer, const TopicPartition& partition, Offset offset);
  void end_transaction(std::int64_t producer, bool commit);
  /// Forgets the offsets of deleted topics, and those that have expired.
  void remove_outdated(Logs& logs, const Membership& members);

 private:
  Offsets committed_;
  std::map<std::int64_t, Offsets> pending_;  ///< By producer id.
  std::uint64_t last_rank_ = 0;
  std::uint64_t topics_version_ = 0;
  Instant checked_at_{};
};

}  // namespace tarry::sim
