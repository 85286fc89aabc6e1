#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <vector>

#include "props/history/history.hpp"
#include "sim/base/record.hpp"
#include "sim/recorder/buffer_gauge.hpp"
#include "sim/recorder/store_key.hpp"
#include "sim/runtime/process.hpp"
#include "tarry/config.hpp"

namespace tarry::sim {

/// The state of every record in one route's source, as seen at the brokers and receivers: whether it has been
/// fetched, finished, written to the store and committed.
///
/// The recorder uses it to infer drops, to measure the instances' buffers, and to tell when a run can end.
class RouteProgress {
 public:
  /// Where a record is. Offsets recur if the source is deleted and made again, which begins an incarnation.
  struct Place {
    std::size_t incarnation;
    std::int32_t partition;
    std::int64_t offset;
  };

  /// The route and the gauge must outlive this object.
  RouteProgress(const Route& route, BufferGauge& gauge) : route_{&route}, gauge_{&gauge} {}

  [[nodiscard]] const Route& route() const { return *route_; }

  /// A new record has become visible in the source. The route should deliver it `outputs` times.
  Place append(std::int32_t partition, const Record& record, props::RecordId id, std::size_t outputs);

  /// The run no longer waits for the source's records, except those in the store.
  void on_source_deleted();
  /// The process has been sent the offsets from `begin` up to, but not including, `end`.
  void fetch(const Process& process, std::int32_t partition, std::int64_t begin, std::int64_t end);
  void commit(std::int32_t partition, std::int64_t offset) { current(partition).committed = offset; }

  /// What becomes of this record no longer counts as progress.
  void stop_awaiting(const Place& place) { slot_at(place).awaited = false; }
  /// Finishes the record if this was its last output.
  void mark_delivered(const Place& place);
  /// The run need not wait for this record any longer. Returns false if the record was finished already.
  bool mark_finished(const Place& place);
  /// The record is in a committed transaction that readers cannot see yet. It will be delivered, so a commit
  /// past it is not a drop.
  void mark_withheld(const Place& place) { slot_at(place).withheld = true; }
  /// Finishes the record, unless it is finished or withheld. Returns whether it did.
  bool mark_dropped(const Place& place) { return !slot_at(place).withheld && mark_finished(place); }

  /// The same for those of the offsets from `begin` up to `end` that may be dropped. Returns the ids of the
  /// records that it finished.
  std::vector<props::RecordId> mark_dropped(std::int32_t partition, std::int64_t begin, std::int64_t end,
                                            const std::function<bool(props::RecordId)>& may_be_dropped);
  /// The route has written the record to its store or, if `stored` is false, erased it from there.
  void set_stored(const StoreKey& key, bool stored);
  /// For a schedule route, just before `commit`. Returns the offsets that this commit releases: they are
  /// below `committed` and not in the store, so no next owner will see them. Each offset is returned only
  /// once.
  std::vector<Place> release(std::int32_t partition, std::int64_t committed);

  /// Only the timestamp in the key says which incarnation of the source the record is from.
  std::optional<Place> find(const StoreKey& key);
  /// An operator has skipped the record. If the route was keeping it as unreadable, it now has to end it.
  void await_again_if_blocked(const Place& place);

  [[nodiscard]] props::RecordId id_at(const Place& place) { return slot_at(place).id; }
  [[nodiscard]] std::int64_t committed(std::int32_t partition) { return current(partition).committed; }
  [[nodiscard]] bool is_finished(const Place& place) { return slot_at(place).finished; }
  /// Whether every record is finished and committed, so that no rebalance can repeat anything.
  [[nodiscard]] bool is_settled() const;
  /// When an awaited record was last finished, or had one of its outputs delivered.
  [[nodiscard]] Instant last_progress() const { return last_progress_; }

 private:
  /// One offset of the source. The defaults describe an offset with nothing to deliver: a transaction marker,
  /// or an aborted record.
  struct Slot {
    props::RecordId id{};
    std::int64_t timestamp_ms = -1;
    std::uint32_t bytes = 0;
    std::int32_t missing_outputs = 0;
    bool finished = true;
    bool withheld = false;
    bool unreleased = false;
    bool stored = false;
    bool awaited = true;
  };

  struct Partition {
    std::vector<Slot> slots;  ///< By offset.
    std::int64_t committed = 0;
    /// The process that fetched last is taken to hold all that it fetched, from `held_begin` up to
    /// `held_end`.
    const Process* holder = nullptr;
    std::int64_t held_begin = 0;
    std::int64_t held_end = 0;

    [[nodiscard]] std::int64_t unfinished_bytes(std::int64_t begin, std::int64_t end) const;
  };

  Partition& current(std::int32_t partition) { return incarnations_.back()[partition]; }
  Slot& slot_at(const Place& place) {
    return incarnations_.at(place.incarnation)
        .at(place.partition)
        .slots.at(static_cast<std::size_t>(place.offset));
  }

  const Route* route_;
  BufferGauge* gauge_;
  std::vector<std::map<std::int32_t, Partition>> incarnations_{1};
  /// By partition, the records erased from the store since its last commit.
  std::map<std::int32_t, std::vector<Place>> erased_;
  std::size_t unfinished_ = 0;
  Instant last_progress_{};
};

}  // namespace tarry::sim
