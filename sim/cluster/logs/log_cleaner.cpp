#include "sim/cluster/logs/log_cleaner.hpp"

#include <algorithm>
#include <unordered_map>

namespace tarry::sim {
namespace {

using protocol::Batch;
using Segment = PartitionLog::Segment;

constexpr std::chrono::seconds cleaning_interval{5};

/// The end of the oldest segments that are past the topic's limits.
std::int64_t expired_until(const PartitionLog& log, const TopicConfig& config, std::int64_t now_ms) {
  std::int64_t bytes = 0;
  if (config.retention_bytes >= 0) {
    for (const Segment& segment : log.segments()) bytes += segment.bytes;
  }
  std::int64_t until = 0;
  for (const Segment& segment : log.segments()) {
    const bool is_old = config.retention_ms >= 0 && now_ms - segment.max_timestamp > config.retention_ms;
    const bool is_surplus = config.retention_bytes >= 0 && (bytes -= segment.bytes) >= config.retention_bytes;
    if (!is_old && !is_surplus) break;
    until = segment.end_offset;
  }
  return until;
}

/// What one pass of compaction is to cover. It is all zeros if the log is clean enough.
struct CompactionRange {
  std::int64_t end = 0;
  std::int64_t tombstones_expire_before = 0;
};

CompactionRange range_to_compact(const PartitionLog& log, const TopicConfig& config, std::int64_t now_ms) {
  CompactionRange range;
  double bytes = 0;
  double dirty_bytes = 0;
  for (const Segment& segment : log.segments()) {
    const bool is_young =
        config.min_compaction_lag_ms > 0 && now_ms - segment.max_timestamp < config.min_compaction_lag_ms;
    if (&segment == &log.segments().back() || segment.end_offset > log.stable_offset() || is_young) break;
    range.end = segment.end_offset;
    bytes += static_cast<double>(segment.bytes);
    if (!segment.first_compacted_at) {
      dirty_bytes += static_cast<double>(segment.bytes);
    } else if (now_ms - *segment.first_compacted_at >= config.delete_retention_ms) {
      range.tombstones_expire_before = segment.end_offset;
    }
  }
  return dirty_bytes > config.min_cleanable_dirty_ratio * bytes ? range : CompactionRange{};
}

/// One pass of compaction over the start of a partition's log. It keeps each key's last record, and the
/// markers.
class Compaction {
 public:
  Compaction(Logs& logs, const LogTopic& topic, std::int32_t index, CompactionRange range)
      : logs_{&logs}, topic_id_{topic.id}, index_{index}, range_{range} {
    const PartitionLog& log = topic.partitions.at(static_cast<std::size_t>(index)).log;
    std::ranges::copy(log.entries(log.start_offset(), range.end), std::back_inserter(entries_));
    for (const auto& aborted : log.aborted(log.start_offset(), range.end))
      aborted_[{aborted.producer, aborted.marker_offset}] = aborted.first_offset;
  }

  /// It blocks.
  void run(std::int64_t now_ms) {
    const std::vector<std::string> batches = logs_->read(entries_);
    LogTopic* topic = logs_->find(topic_id_);
    if (topic == nullptr) return;
    for (const std::string& batch : batches) note_keys(Batch::decode(batch));
    std::vector<PartitionLog::Entry> left;
    for (std::size_t i = 0; i < batches.size(); ++i) {
      std::string compacted = compact(Batch::decode(batches[i]), topic->name);
      if (!compacted.empty())
        left.push_back(compacted == batches[i] ? entries_[i]
                                               : logs_->rewrite(entries_[i], std::move(compacted)));
    }
    topic->partitions.at(static_cast<std::size_t>(index_)).log.replace_before(range_.end, left, now_ms);
  }

 private:
  [[nodiscard]] bool is_aborted(const Batch& batch) const {
    const auto next = aborted_.upper_bound({batch.producer.id, batch.base_offset});
    return batch.is_transactional() && next != aborted_.end() && next->first.first == batch.producer.id &&
           next->second <= batch.base_offset;
  }

  void note_keys(const Batch& batch) {
    if (batch.is_control() || is_aborted(batch)) return;
    for (const Record& record : batch.records()) last_offsets_[record.key] = record.offset;
  }

  std::string compact(const Batch& batch, const std::string& topic) {
    if (batch.is_control()) return std::string{batch.bytes};
    if (is_aborted(batch)) return {};
    return batch.filter([&](const Record& record) {
      const bool has_expired = !record.value && record.offset < range_.tombstones_expire_before;
      if (last_offsets_.at(record.key) == record.offset && !has_expired) return true;
      logs_->brokers().observer().deleted(
          {topic, index_, record.offset, record.offset + 1, Deletion::Cause::compaction});
      return false;
    });
  }

  Logs* logs_;
  protocol::Uuid topic_id_;
  std::int32_t index_;
  CompactionRange range_;
  std::vector<PartitionLog::Entry> entries_;
  /// The first offset of each aborted transaction, by its producer and its marker's offset.
  std::map<std::pair<std::int64_t, std::int64_t>, std::int64_t> aborted_;
  std::unordered_map<Bytes, std::int64_t> last_offsets_;
};

void clean(Logs& logs) {
  const std::int64_t now_ms = protocol::epoch_milliseconds(logs.brokers().wall_time());
  std::vector<Compaction> compactions;
  for (const auto& [name, topic] : logs.topics()) {
    const TopicConfig& config = topic.config;
    if (!config.compacts && config.retention_ms < 0 && config.retention_bytes < 0) continue;
    for (std::int32_t index = 0; index < topic.partition_count(); ++index) {
      const PartitionLog& log = topic.partitions[static_cast<std::size_t>(index)].log;
      if (config.deletes)
        logs.delete_before(*logs.find(name), index, expired_until(log, config, now_ms),
                           Deletion::Cause::retention);
      if (!config.compacts) continue;
      if (const CompactionRange range = range_to_compact(log, config, now_ms); range.end > 0)
        compactions.emplace_back(logs, topic, index, range);
    }
  }
  for (; !compactions.empty(); compactions.pop_back()) compactions.back().run(now_ms);
}

}  // namespace

void start_log_cleaner(Logs& logs) {
  Simulation::current().scheduler().spawn(this_process(), "log cleaner", [&logs] {
    for (;; clean(logs)) Simulation::current().sleep_for(cleaning_interval);
  });
}

}  // namespace tarry::sim
