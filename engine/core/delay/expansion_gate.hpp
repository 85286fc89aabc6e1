#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "engine/core/delay/key_placement.hpp"
#include "engine/core/delay/partition_buffer.hpp"
#include "engine/core/route/actions.hpp"
#include "engine/core/route/events.hpp"
#include "engine/core/route/route_settings.hpp"

namespace tarry::core {

/// The source's end offsets, read at some time after a record was fetched. Any record that must precede that
/// record lies below these offsets, and was placed under a partition count no larger than `partitions`.
struct EndOffsets {
  std::int32_t partitions = 0;  ///< Zero until the offsets have been read.
  std::vector<Offset> ends{};
};

/// Keeps each key in order while partitions are added to the source.
///
/// Producers may have used any partition count from the settled count to the current one. Under an earlier
/// count, a record's key may have had a different home partition. The record then waits until that
/// partition's checkpoint shows that it has no earlier unfinished record of the key. The oldest record in the
/// whole source never waits, so there is no deadlock. While the placement of keys is not known, every other
/// partition counts as an earlier home. docs/ordering.md gives the full argument.
class ExpansionGate {
 public:
  struct Counts {
    std::int32_t settled = 0;
    std::int32_t current = 0;  ///< Zero until the source has been described for the first time.

    bool operator==(const Counts&) const = default;
  };

  /// A record that is due this long after its fetch can wait for a count without being late.
  static constexpr Duration time_to_count = std::chrono::seconds{2};

  explicit ExpansionGate(ExpansionSettings settings)
      : settings_{std::move(settings)}, placement_{settings_.partitioners} {}

  void on_assigned(const std::optional<Checkpoint>& checkpoint);
  /// Returns the end offsets to pass to `allows` for this record. The gate fills them in when the source is
  /// next described. Null means that the record never has to wait.
  std::shared_ptr<const EndOffsets> on_fetched(const SendId& send_id, const RecordPtr& record, SteadyTime now,
                                               Duration until_due = {});
  /// Whether the record may be sent. If not, ask again after the next `on_source_state`.
  bool allows(PartitionId partition, const PackedRecord& record, const EndOffsets& end_offsets);

  /// A record has begun to wait, so the source should be described again soon.
  void describe_soon() { describe_interval_ = min_describe_interval; }
  /// When to call `start_describe`. Empty while a request is in flight, or if the route has no gate.
  [[nodiscard]] std::optional<SteadyTime> next_describe_at() const;
  DescribeSource start_describe(SteadyTime now);
  /// If the state shows that records were misplaced, returns the first, the tenth, the hundredth and so on.
  std::optional<MisplacedRecord> on_source_state(SourceState state, SteadyTime now);

  /// Every partition must be committed when these change.
  [[nodiscard]] Counts counts() const { return counts_; }
  [[nodiscard]] std::optional<PartitionerSet> candidates() const { return placement_.candidates(); }
  /// While the gate is active, a partition must also be committed whenever its buffer or `candidates` change.
  [[nodiscard]] bool is_active() const { return counts_.current > counts_.settled; }
  /// Adds the settled count, and while the gate is active the expansion progress, to a partition's
  /// checkpoint.
  void fill_checkpoint(Checkpoint& checkpoint, PartitionId partition, const PartitionBuffer& buffer,
                       bool paused, formats::MetadataLimit limit = {}) const;

 private:
  [[nodiscard]] bool is_enabled() const { return !settings_.partitioners.empty(); }
  [[nodiscard]] bool earlier_homes_allow(PartitionId partition, const PackedRecord& record,
                                         const EndOffsets& end_offsets) const;
  [[nodiscard]] bool all_partitions_allow(PartitionId partition, const PackedRecord& record,
                                          const EndOffsets& end_offsets) const;
  [[nodiscard]] bool moves_away_from(PartitionId partition, std::string_view key) const;
  [[nodiscard]] std::size_t key_class_of(PartitionId partition, std::string_view key, Counts counts) const;
  [[nodiscard]] bool has_finished_predecessors(std::size_t earlier_home, const PackedRecord& record,
                                               const EndOffsets& end_offsets, std::int32_t placed_under,
                                               bool wins_ties) const;
  [[nodiscard]] ExpansionProgress progress_of(PartitionId partition, const PartitionBuffer& buffer,
                                              bool paused, formats::MetadataLimit limit) const;
  [[nodiscard]] bool counts_often(SteadyTime now) const {
    return settings_.counts_often_when_idle || now < busy_until_;
  }
  [[nodiscard]] bool is_count_fresh(SteadyTime now, Duration until_due) const;
  void update_counts(SourceState state, SteadyTime now);
  std::optional<MisplacedRecord> judge_suspects(std::int32_t smallest_count);

  static constexpr Duration min_describe_interval = std::chrono::milliseconds{50};
  /// With no candidate left, every keyed record waits for a count. This spares the brokers.
  static constexpr Duration min_recount_interval = std::chrono::milliseconds{2};
  static constexpr Duration max_describe_interval = std::chrono::seconds{1};

  ExpansionSettings settings_;
  KeyPlacement placement_;
  Counts counts_;
  SteadyTime expanded_at_{};
  std::vector<Checkpoint> checkpoints_;  ///< Of all the source's partitions, as last described.
  /// Read `settle` after the expansion, so every record that was placed under an earlier count is below them.
  std::shared_ptr<const EndOffsets> final_end_offsets_;

  std::shared_ptr<EndOffsets> unrequested_end_offsets_;  ///< The next request will fill these in.
  /// The reply to the request in flight fills these in. They include those of requests that failed.
  std::vector<std::shared_ptr<EndOffsets>> requested_end_offsets_;
  bool request_in_flight_ = false;
  bool last_request_failed_ = false;
  bool refused_since_last_reply_ = false;
  bool needs_recount_ = false;
  SteadyTime requested_at_{};  ///< When the last request began.
  SteadyTime counted_at_{};    ///< When the last successful request began.
  SteadyTime busy_until_{};    ///< Until then the source is counted often, because keyed records are coming.
  SteadyTime idle_until_{};    ///< When that began.
  Duration describe_interval_ = max_describe_interval;

  /// Records that were not in their home partition under the known count. The next count shows whether the
  /// source has grown or they are misplaced.
  std::vector<MisplacedRecord> suspects_;
  std::size_t suspects_before_request_ = 0;
  std::uint64_t misplaced_ = 0;
  std::uint64_t misplaced_at_last_lull_ = 0;
};

}  // namespace tarry::core
