#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "props/history/history.hpp"
#include "sim/recorder/buffer_gauge.hpp"
#include "sim/runtime/process.hpp"
#include "tarry/config.hpp"

namespace tarry::sim {

/// The state of every record in one route's source, as seen at the brokers and receivers: whether it has been
/// fetched, finished, written to the store and committed.
///
/// The recorder uses it to infer drops, to measure the instances' buffers, and to tell when a run can end.
class RouteProgress {
 public:
  /// The route and the gauge must outlive this object.
  RouteProgress(const Route& route, BufferGauge& gauge) : route_{&route}, gauge_{&gauge} {}

  [[nodiscard]] const Route& route() const { return *route_; }

  /// A new record has become visible in the source.
  void append(std::int32_t partition, std::int64_t offset, props::RecordId id, std::size_t bytes);
  /// The process has been sent the offsets from `begin` up to, but not including, `end`.
  void fetch(const Process& process, std::int32_t partition, std::int64_t begin, std::int64_t end);
  void commit(std::int32_t partition, std::int64_t offset) { partitions_[partition].committed = offset; }

  /// The run need not wait for this record any longer. Returns false if the record was finished already.
  bool mark_finished(std::int32_t partition, std::int64_t offset);
  /// The record is in a committed transaction that readers cannot see yet. It will be delivered, so a commit
  /// past it is not a drop.
  void mark_withheld(std::int32_t partition, std::int64_t offset);
  /// Finishes the records from `begin` up to `end` that are neither finished nor withheld, and returns their
  /// ids.
  std::vector<props::RecordId> mark_dropped(std::int32_t partition, std::int64_t begin, std::int64_t end);
  /// The route has written the record to its store or, if `stored` is false, erased it from there.
  void set_stored(std::int32_t partition, std::int64_t offset, bool stored);
  /// For a schedule route, just before `commit`. Returns the offsets that this commit releases: they are
  /// below `committed` and not in the store, so no next owner will see them. Each offset is returned only
  /// once.
  std::vector<std::int64_t> release(std::int32_t partition, std::int64_t committed);

  [[nodiscard]] props::RecordId id_at(std::int32_t partition, std::int64_t offset) const {
    return partitions_.at(partition).slots.at(static_cast<std::size_t>(offset)).id;
  }
  [[nodiscard]] std::int64_t committed(std::int32_t partition) { return partitions_[partition].committed; }
  [[nodiscard]] bool is_finished(std::int32_t partition, std::int64_t offset) const;
  /// Whether every record is finished and committed, so that no rebalance can repeat anything.
  [[nodiscard]] bool is_settled() const;

 private:
  /// One offset of the source. The defaults describe an offset with nothing to deliver: a transaction marker,
  /// or an aborted record.
  struct Slot {
    props::RecordId id{};
    std::uint32_t bytes = 0;
    bool finished = true;
    bool withheld = false;
    bool unreleased = false;
    bool stored = false;
  };

  struct Partition {
    std::vector<Slot> slots;  ///< By offset.
    std::int64_t committed = 0;
    std::vector<std::int64_t> erased;  ///< The offsets erased from the store since the last commit.
    /// The process that fetched last is taken to hold all that it fetched, from `held_begin` up to
    /// `held_end`.
    const Process* holder = nullptr;
    std::int64_t held_begin = 0;
    std::int64_t held_end = 0;

    [[nodiscard]] std::int64_t unfinished_bytes(std::int64_t begin, std::int64_t end) const;
  };

  const Route* route_;
  BufferGauge* gauge_;
  std::map<std::int32_t, Partition> partitions_;
  std::size_t unfinished_ = 0;
};

}  // namespace tarry::sim
