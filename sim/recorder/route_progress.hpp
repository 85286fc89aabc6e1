#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "props/history/history.hpp"
#include "sim/runtime/process.hpp"

namespace tarry::sim {

/// For each instance, the record bytes that it has fetched and not yet delivered.
class BufferGauge {
 public:
  void change(const Process& process, std::int64_t bytes);
  void report_peaks(props::History& history) const;

 private:
  std::map<const Process*, std::int64_t> levels_;  ///< Never iterated: its order is by address.
  std::map<int, props::BufferPeak> peaks_;
};

/// How far one route has got with its source, by the brokers' account.
class RouteProgress {
 public:
  explicit RouteProgress(BufferGauge& gauge) : gauge_{&gauge} {}

  void append(std::int32_t partition, std::int64_t offset, props::RecordId id, std::size_t bytes);
  void fetch(const Process& process, std::int32_t partition, std::int64_t begin, std::int64_t end);
  /// False for a repeat.
  bool deliver(std::int32_t partition, std::int64_t offset);
  /// It is sure to be delivered.
  void promise(std::int32_t partition, std::int64_t offset);
  /// Counts those in the range that are neither delivered nor promised as dealt with, and gives their ids.
  std::vector<props::RecordId> mark_dropped(std::int32_t partition, std::int64_t begin, std::int64_t end);
  /// A record that the route's store has taken in, or has erased.
  void note_stored(std::int32_t partition, std::int64_t offset, bool stored);
  /// For a schedule route that commits this offset: gives the offsets that are now neither ahead nor stored.
  std::vector<std::int64_t> release(std::int32_t partition, std::int64_t committed);
  [[nodiscard]] props::RecordId id_at(std::int32_t partition, std::int64_t offset) const {
    return partitions_.at(partition).slots.at(static_cast<std::size_t>(offset)).id;
  }
  void commit(std::int32_t partition, std::int64_t offset) { partitions_[partition].committed = offset; }

  [[nodiscard]] std::int64_t committed(std::int32_t partition) { return partitions_[partition].committed; }
  [[nodiscard]] bool is_delivered(std::int32_t partition, std::int64_t offset) const;
  /// Everything is delivered and committed, so that no hand-over can repeat anything.
  [[nodiscard]] bool is_settled() const;

 private:
  struct Slot {
    props::RecordId id{};
    std::uint32_t bytes = 0;
    bool delivered = true;  ///< Or there is nothing to deliver: a marker, or an aborted record.
    bool promised = false;
    bool unreleased = false;
    bool stored = false;
  };

  struct Partition {
    std::vector<Slot> slots;  ///< By offset.
    std::int64_t committed = 0;
    std::vector<std::int64_t> erased;  ///< From the store, since the last commit.
    /// Whoever fetched last is taken to hold what it fetched, from `held_begin` up to `held_end`.
    const Process* holder = nullptr;
    std::int64_t held_begin = 0;
    std::int64_t held_end = 0;

    [[nodiscard]] std::int64_t undelivered_bytes(std::int64_t begin, std::int64_t end) const;
  };

  BufferGauge* gauge_;
  std::map<std::int32_t, Partition> partitions_;
  std::size_t undelivered_ = 0;
};

}  // namespace tarry::sim
