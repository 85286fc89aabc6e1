#pragma once

#include <chrono>
#include <vector>

#include "sim/protocol/protocol.hpp"

namespace tarry::sim::protocol {

/// The fields with which JoinGroup, SyncGroup, Heartbeat and OffsetCommit begin.
struct GroupRequest {
  std::string_view group;
  std::int32_t generation = -1;         ///< A JoinGroup has none.
  std::chrono::milliseconds session{};  ///< Only a JoinGroup has this and the next.
  std::chrono::milliseconds rebalance_timeout{};
  std::string_view member;
  std::string_view rest;

  static GroupRequest decode(const Request& request);
};

struct CommittedOffset {
  std::string_view topic;
  std::int32_t partition;
  std::int64_t offset;
  std::string_view metadata;
};

std::vector<CommittedOffset> committed_offsets(const GroupRequest& commit);

/// The error in the reply to one of those four requests. For a commit, the first that any partition has.
Error group_error(Api api, const Reply& reply);

/// What a SyncGroup's reply gives its member, of whatever topic.
std::vector<std::int32_t> assigned_partitions(const Reply& sync);

Request heartbeat_request(std::string_view group, std::int32_t generation, std::string_view member);
Reply commit_refusal(const GroupRequest& commit, Error error);
Reply heartbeat_reply(Error error);
Reply join_refusal(Error error, std::string_view member);
Reply sync_reply(std::string_view assignment);

}  // namespace tarry::sim::protocol
