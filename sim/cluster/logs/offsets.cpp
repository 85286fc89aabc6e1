// The requests about where a log begins and ends, and where a time or a leader epoch falls in it.

#include <algorithm>

#include "sim/cluster/logs/requests.hpp"

namespace tarry::sim {
namespace {

using protocol::ListOffsets;

/// The first record with that timestamp or a later one. It blocks.
ListOffsets::Result find_by_time(Logs& logs, const PartitionLog& log, ListOffsets::Partition asked,
                                 std::int64_t end) {
  const std::int64_t start = log.start_offset();
  const auto entries = log.entries(start, log.end_offset());
  if (asked.timestamp == ListOffsets::max_timestamp && !entries.empty())
    asked.timestamp = std::ranges::max(entries, {}, &PartitionLog::Entry::max_timestamp).max_timestamp;

  // The first such batch may have its match before the start of the log, or may have lost it to compaction.
  std::vector<PartitionLog::Entry> candidates;
  std::ranges::copy_if(entries, std::back_inserter(candidates),
                       [&](const auto& entry) { return entry.max_timestamp >= asked.timestamp; });
  for (const PartitionLog::Entry& entry : candidates) {
    const std::vector<std::string> batches = logs.read({&entry, 1});
    for (const Record& record : protocol::Batch::decode(batches.front()).records()) {
      if (record.offset >= end) return {asked.index};
      const std::int64_t timestamp = protocol::epoch_milliseconds(record.timestamp);
      if (record.offset >= start && timestamp >= asked.timestamp)
        return {asked.index, Error::none, timestamp, record.offset, entry.leader_epoch};
    }
  }
  return {asked.index};
}

}  // namespace

ListOffsets::Response list_offsets(Logs& logs, const Caller& caller, const ListOffsets& request) {
  return {answer_each(
      request.topics, [&](const auto& topic, const ListOffsets::Partition& asked) -> ListOffsets::Result {
        const Logs::Lookup place =
            Logs::at_leader(logs.find(topic.name), asked.index, caller.broker, asked.current_leader_epoch);
        if (place.error != Error::none) return {asked.index, place.error};
        const PartitionLog& log = place.partition->log;
        const std::int64_t end = log.readable_end(request.isolation);
        if (asked.timestamp == ListOffsets::latest)
          return {asked.index, Error::none, -1, end, place.partition->leader.epoch()};
        if (asked.timestamp == ListOffsets::earliest)
          return {asked.index, Error::none, -1, log.start_offset(), log.epoch_of(log.start_offset())};
        if (asked.timestamp < ListOffsets::max_timestamp) return {asked.index, Error::unsupported_version};
        return find_by_time(logs, log, asked, end);
      })};
}

protocol::OffsetForLeaderEpoch::Response offset_for_leader_epoch(
    Logs& logs, const Caller& caller, const protocol::OffsetForLeaderEpoch& request) {
  return {answer_each(
      request.topics, [&](const auto& topic, const auto& asked) -> protocol::OffsetForLeaderEpoch::Result {
        const Logs::Lookup place =
            Logs::at_leader(logs.find(topic.name), asked.index, caller.broker, asked.current_leader_epoch);
        if (place.error != Error::none) return {asked.index, place.error};
        const auto [epoch, end_offset] = place.partition->log.end_of_epoch(asked.leader_epoch);
        return {asked.index, Error::none, epoch, end_offset};
      })};
}

protocol::DeleteRecords::Response delete_records(Logs& logs, const Caller& caller,
                                                 const protocol::DeleteRecords& request) {
  return {answer_each(
      request.topics, [&](const auto& topic, const auto& asked) -> protocol::DeleteRecords::Result {
        const Logs::Lookup place = Logs::at_leader(logs.find(topic.name), asked.index, caller.broker);
        if (place.error != Error::none) return {asked.index, place.error};
        if (!place.topic->config.deletes) return {asked.index, Error::policy_violation};
        const PartitionLog& log = place.partition->log;
        const std::int64_t offset = asked.before_offset == -1 ? log.end_offset() : asked.before_offset;
        if (offset < 0 || offset > log.end_offset()) return {asked.index, Error::offset_out_of_range};
        logs.delete_before(*place.topic, asked.index, offset, Deletion::Cause::request);
        return {asked.index, Error::none, log.start_offset()};
      })};
}

}  // namespace tarry::sim
