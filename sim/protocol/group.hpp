#pragma once

#include <chrono>
#include <vector>

#include "sim/protocol/protocol.hpp"

namespace tarry::sim::protocol {

/// The fields with which the consumer group requests JoinGroup, SyncGroup, Heartbeat and OffsetCommit begin.
struct GroupRequest {
  std::string_view group;
  std::int32_t generation = -1;                   ///< Not in a JoinGroup.
  std::chrono::milliseconds session_timeout{};    ///< Only in a JoinGroup.
  std::chrono::milliseconds rebalance_timeout{};  ///< Only in a JoinGroup.
  std::string_view member;                        ///< The member id. Empty in a new member's first JoinGroup.
  std::string_view rest;                          ///< The remaining fields, still encoded.

  static GroupRequest decode(const Request& request);
};

/// What a commit stores for one partition.
struct CommittedOffset {
  std::string_view topic;
  std::int32_t partition;
  std::int64_t offset;
  std::string_view metadata;
};

/// The offsets in an OffsetCommit request.
std::vector<CommittedOffset> committed_offsets(const GroupRequest& commit);

/// The error code in the reply to a JoinGroup, SyncGroup, Heartbeat or OffsetCommit. For an OffsetCommit, it
/// is the first error that any partition has.
Error group_error(Api api, const Reply& reply);

/// The partitions that a SyncGroup's reply assigns to its member, without their topics. Empty if the
/// assignment is not in the consumer protocol's format.
std::vector<std::int32_t> assigned_partitions(const Reply& sync);

/// The partitions that a JoinGroup's member says it still owns, without their topics. Empty for an eager
/// member, and for a subscription that is not in the consumer protocol's format.
std::vector<std::int32_t> owned_partitions(const GroupRequest& join);

Request heartbeat_request(std::string_view group, std::int32_t generation, std::string_view member);
/// A reply that refuses every partition of an OffsetCommit with `error`.
Reply commit_error_reply(const GroupRequest& commit, Error error);
Reply heartbeat_reply(Error error);
/// A reply that refuses a JoinGroup. With `member_id_required`, `member` is the id that the client must use.
Reply join_error_reply(Error error, std::string_view member);
/// A successful reply to a SyncGroup.
Reply sync_reply(std::string_view assignment);

}  // namespace tarry::sim::protocol
