#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "engine/core/delay/partition_buffer.hpp"
#include "engine/core/route/actions.hpp"

namespace tarry::core {

/// The partition that producers give a key among so many, or nothing if they pick one at random.
using PartitionForKey =
    std::function<std::optional<PartitionId>(std::string_view key, std::int32_t partitions)>;

/// The answer to a DescribeSource.
struct SourceState {
  std::int32_t partitions = 0;  ///< Zero if the survey failed.
  std::vector<Offset> ends{};   ///< By partition, as are the commits. Both are empty if it has not grown.
  std::vector<Checkpoint> commits{};  ///< At offset 0 where there is none.
};

/// The source as it was at some time after a record was written. Whatever must precede that record is
/// below these ends, and was placed among no more than so many partitions.
struct EndOffsets {
  std::int32_t partitions = 0;  ///< Zero until it is taken.
  std::vector<Offset> ends{};
};

/// Keeps a key in order while the source grows.
///
/// Every partition count from the settled one to the present one may have been in use. A record whose key
/// had another home under an earlier count waits until that partition's commit shows that nothing of that
/// key is left there from before it. The oldest record anywhere never waits, so there is no deadlock.
/// docs/ordering.md has the whole argument.
class ExpansionGate {
 public:
  struct Settings {
    PartitionForKey partition_for_key{};  ///< Without it there is no fence.
    Duration settle{};
    Duration recount_interval{};
  };

  explicit ExpansionGate(Settings policy) : policy_{std::move(policy)} {}

  void assigned(const std::optional<Checkpoint>& start);
  /// What `clears` needs for a record that was just fetched. Null if it is free whatever else happens.
  std::shared_ptr<const EndOffsets> sample_for(const SendId& send_id,
                                               const std::shared_ptr<const Record>& record, SteadyTime now);
  /// If not, ask again after the next census.
  bool clears(PartitionId partition, const Record& record, const EndOffsets& sample);

  /// A record has begun to wait, so the next survey should come soon.
  void hurry() { gap_ = shortest_gap; }

  [[nodiscard]] std::optional<SteadyTime> survey_time() const;
  DescribeSource start_survey(SteadyTime now);
  /// Returns a record that it shows to be misplaced: the first, the tenth, the hundredth and so on.
  std::optional<MisplacedRecord> surveyed(SourceState source_state, SteadyTime now);

  /// The settled and the present count. Every partition must be committed when either changes.
  [[nodiscard]] std::pair<std::int32_t, std::int32_t> counts() const { return {settled_, partitions_}; }
  /// While it is up, a partition must also be committed whenever its backlog changes.
  [[nodiscard]] bool is_up() const { return partitions_ > settled_; }
  /// Adds the fence's part to a partition's checkpoint.
  void annotate(Checkpoint& checkpoint, PartitionId partition, const PartitionBuffer& backlog,
                bool paused) const;

 private:
  [[nodiscard]] bool is_home(PartitionId partition, std::string_view key, std::int32_t count) const;
  [[nodiscard]] std::size_t front_of(PartitionId partition, std::string_view key,
                                     std::pair<std::int32_t, std::int32_t> counts) const;
  [[nodiscard]] bool moves_on(PartitionId partition, std::string_view key) const;
  [[nodiscard]] bool is_past(std::size_t earlier, const Record& record, const EndOffsets& sample,
                             std::int32_t count, bool wins_ties) const;
  [[nodiscard]] ExpansionProgress mark_of(PartitionId partition, const PartitionBuffer& backlog,
                                          bool paused) const;
  void take_in(SourceState source_state, SteadyTime now);
  std::optional<MisplacedRecord> find_misplaced(std::int32_t oldest);

  static constexpr Duration shortest_gap = std::chrono::milliseconds{50};
  static constexpr Duration longest_gap = std::chrono::seconds{1};

  Settings policy_;
  std::int32_t settled_ = 0;
  std::int32_t partitions_ = 0;
  SteadyTime grown_at_{};
  std::vector<Checkpoint> commits_;
  /// Taken `settle` after the growth, so that every record placed by an earlier count is below its ends.
  std::shared_ptr<const EndOffsets> final_;

  std::shared_ptr<EndOffsets> wanted_;  ///< For the next survey.
  std::vector<std::shared_ptr<EndOffsets>>
      awaited_;  ///< From the survey under way, and from any that failed.
  bool surveying_ = false;
  bool failed_ = false;
  bool waiting_ = false;  ///< A record was held since the last census.
  bool recount_ = false;
  SteadyTime surveyed_at_{};  ///< When the last survey began.
  SteadyTime counted_at_{};   ///< When the last one that succeeded began.
  Duration gap_ = longest_gap;

  /// Records that were not at home under the count that we knew, until a survey shows why.
  std::vector<MisplacedRecord> doubtful_;
  std::size_t doubtful_surveyed_ = 0;
  std::uint64_t misplaced_ = 0;
  std::uint64_t forgiven_ = 0;
};

}  // namespace tarry::core
