#pragma once

#include <cstdint>
#include <optional>

#include "engine/base/checkpoint.hpp"

namespace tarry::kafka {

/// Where a consumer stands in one partition. It tells a record that is fetched twice from one that has
/// replaced another at its offset, as after an unclean election. It asks no broker.
class FetchPosition {
 public:
  enum class Step : std::uint8_t {
    take,
    skip,
    /// Skip, and seek to `next` with `leader_epoch`. The leader then says whether its log parts from ours.
    validate,
    /// The log has other records from `truncated_at` on. Everything is skipped until `restart_at`.
    truncated,
  };
  struct Fetched {
    Offset offset;
    std::optional<LeaderEpoch> leader_epoch{};
    std::int64_t timestamp_ms = 0;
  };

  explicit FetchPosition(const std::optional<Checkpoint>& checkpoint);

  /// `log_end` is the partition's end offset, if it is known. It is needed only for an offset below `next`.
  Step on_record(const Fetched& record, std::optional<Offset> log_end);
  /// The consumer has reached the end of the partition.
  Step on_end(Offset end);
  /// Call after the step `take`. Returns the former position, unless that was wherever the log begins.
  std::optional<Offset> advance_to(Offset next);
  /// The consumer has been told to fetch from `next`, and so has forgotten the leader epoch.
  void on_seek() { is_validated_ = false; }
  void restart_at(Offset offset) { *this = FetchPosition{Checkpoint{offset}}; }

  [[nodiscard]] Offset next() const { return next_; }
  /// That of the newest record that this owner or an earlier one has read.
  [[nodiscard]] std::optional<LeaderEpoch> leader_epoch() const { return leader_epoch_; }
  [[nodiscard]] std::optional<Offset> truncated_at() const { return truncated_at_; }

 private:
  Step on_earlier_record(const Fetched& record, std::optional<Offset> log_end);
  Step truncate_at(Offset offset);
  Step validate();

  Offset next_;
  bool is_exact_;
  Offset finished_end_;  ///< An earlier owner has read the records below this.
  std::optional<LeaderEpoch> leader_epoch_;
  std::optional<Fetched> last_taken_;
  std::optional<Offset> went_back_to_;
  std::optional<Offset> truncated_at_;
  bool is_validated_ = false;  ///< librdkafka knows the epoch, and so notices a truncation itself.
};

}  // namespace tarry::kafka
