#include "sim/protocol/group.hpp"

namespace tarry::sim::protocol {

GroupRequest GroupRequest::decode(const Request& request) {
  Decoder in{request.body};
  GroupRequest result;
  result.group = in.string();
  if (request.api == Api::join_group) {
    result.session_timeout = std::chrono::milliseconds{in.read<std::int32_t>()};
    result.rebalance_timeout = std::chrono::milliseconds{in.read<std::int32_t>()};
  } else {
    result.generation = in.read<std::int32_t>();
  }
  result.member = in.string();
  if (request.api != Api::offset_commit) in.string();  // Static instance id.
  result.rest = in.rest();
  return result;
}

std::vector<CommittedOffset> committed_offsets(const GroupRequest& commit) {
  Decoder in{commit.rest};
  std::vector<CommittedOffset> offsets;
  in.for_each_partition([&](std::string_view topic, std::int32_t partition) {
    offsets.push_back({topic, partition, in.read<std::int64_t>(), in.string()});
  });
  return offsets;
}

Error group_error(Api api, const Reply& reply) {
  Decoder in{reply};
  in.skip<std::int32_t>();  // Throttle.
  if (api != Api::offset_commit) return in.read<Error>();
  Error first = Error::none;
  in.for_each_partition([&](std::string_view /*topic*/, std::int32_t /*partition*/) {
    const auto error = in.read<Error>();
    if (first == Error::none) first = error;
  });
  return first;
}

std::vector<std::int32_t> assigned_partitions(const Reply& sync) {
  Decoder outer{sync};
  outer.skip<std::int32_t, Error>();
  Decoder in{outer.bytes()};
  std::vector<std::int32_t> partitions;
  try {
    in.skip<std::int16_t>();  // Version.
    in.for_each_partition(
        [&](std::string_view /*topic*/, std::int32_t partition) { partitions.push_back(partition); });
  } catch (const HarnessError&) {
    // A broker passes on whatever bytes the group's leader sent, so they need not be a consumer's assignment.
    partitions.clear();
  }
  return partitions;
}

std::vector<std::int32_t> owned_partitions(const GroupRequest& join) {
  Decoder outer{join.rest};
  outer.string();  // Protocol type.
  if (outer.count() == 0) return {};
  outer.string();  // The name of the first assignor.
  Decoder in{outer.bytes()};
  std::vector<std::int32_t> partitions;
  try {
    if (in.read<std::int16_t>() == 0) return {};  // The first version does not say.
    for (std::int32_t topics = in.count(); topics > 0; --topics) in.string();
    in.bytes();  // The assignor's own data.
    in.for_each_partition(
        [&](std::string_view /*topic*/, std::int32_t partition) { partitions.push_back(partition); });
  } catch (const HarnessError&) {
    partitions.clear();
  }
  return partitions;
}

Request heartbeat_request(std::string_view group, std::int32_t generation, std::string_view member) {
  return Request::make(Api::heartbeat,
                       Encoder{}.string(group).write(generation).string(member).null_string().finish());
}

Reply commit_error_reply(const GroupRequest& commit, Error error) {
  const std::vector<CommittedOffset> offsets = committed_offsets(commit);
  Encoder out;
  out.no_throttle().count(offsets.size());
  for (const CommittedOffset& offset : offsets) {
    out.string(offset.topic).count(1).write(offset.partition).write(error);
  }
  return out.finish();
}

Reply heartbeat_reply(Error error) { return Encoder{}.no_throttle().write(error).finish(); }

Reply join_error_reply(Error error, std::string_view member) {
  // No generation, protocol, leader or list of members.
  return Encoder{}
      .no_throttle()
      .write(error)
      .write<std::int32_t>(-1)
      .string("")
      .string("")
      .string(member)
      .count(0)
      .finish();
}

Reply sync_reply(std::string_view assignment) {
  return Encoder{}.no_throttle().write(Error::none).bytes(assignment).finish();
}

}  // namespace tarry::sim::protocol
