#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "engine/core/schedule/debts.hpp"

namespace tarry::core {

/// One partition's schedules. Each is in one of four states:
///
///  - cold: only its entry is in memory;
///  - warm: its record is too, or is being loaded. The warm are always the first by rank;
///  - firing: it is due and with the Dispatcher, beyond the reach of a cancel;
///  - parked: it cannot be scheduled, and stays in the store until it is cancelled.
class Shard {
 public:
  /// No record is held for longer than this before it is due.
  static constexpr Duration horizon = std::chrono::minutes{10};

  struct Held {
    Entry entry;
    std::shared_ptr<const Record> record;  ///< As it came.
  };

  struct Firing {
    Held held;
    std::shared_ptr<const Record> outgoing;
    std::string topic;
    bool defective;
  };

  explicit Shard(Agenda stored = {}) : agenda_{std::move(stored)} {}

  /// `budget` is for the warm and the firing together, here and below.
  void add(const Entry& entry, std::shared_ptr<const Record> record, WallTime now, std::size_t budget);
  /// Ends one that is not firing.
  void remove(const Rank& rank);
  /// Those that are not firing.
  [[nodiscard]] std::vector<Rank> named(const Name& name) const;

  /// Warms what is due soon, a good many at a time. Returns those that must be loaded.
  std::vector<Entry> warm_up(WallTime now, std::size_t budget);
  /// Returns false if it was not awaited. Without a record, the schedule is forgotten.
  bool loaded(const Rank& rank, std::shared_ptr<const Record> record);

  /// The first, if it is due by then and can fire.
  [[nodiscard]] std::optional<Held> next(WallTime due_by, std::size_t budget) const;
  void park(const Entry& entry);
  void fire(Firing firing);
  [[nodiscard]] const Firing& firing(Offset offset) const { return firing_.at(offset); }
  /// The next commit counts it as finished.
  void stage(Offset offset) { staged_.insert(firing(offset).held.entry.rank); }
  /// Returns whether it was staged.
  bool unstage(Offset offset) { return staged_.erase(firing(offset).held.entry.rank) > 0; }
  /// `committed` if the store knows already.
  void finish(Offset offset, bool committed);

  /// See Debts.
  bool offer(std::vector<Write>& writes, const Holding& holding, std::size_t room) {
    return debts_.offer(writes, holding, room, staged_);
  }
  void pay(std::span<const Offset> places) { debts_.pay(places, agenda_); }
  void take_back() { debts_.take_back(); }
  [[nodiscard]] const Debts& debts() const { return debts_; }

  /// See Agenda.
  void mark_elders(Offset below);
  [[nodiscard]] std::size_t elders() const { return agenda_.elders() + parked_.elders(); }

  /// When `next` or `warm_up` will have more by the mere passing of time.
  [[nodiscard]] std::optional<WallTime> next_change(WallTime now) const;
  [[nodiscard]] std::optional<WallTime> first_due_after(WallTime time) const;
  /// One that is firing, or else the first. Null if there is neither.
  [[nodiscard]] const Entry* head() const;
  [[nodiscard]] std::size_t size() const { return agenda_.size() + firing_.size() + parked_.size(); }
  [[nodiscard]] std::size_t held_bytes() const { return warm_bytes_ + firing_bytes_; }

 private:
  [[nodiscard]] const Entry* first_cold() const;
  void warm(const Entry& entry, std::shared_ptr<const Record> record);
  void cool(Rank rank);
  void forget(const Rank& rank);

  Agenda agenda_;  ///< The cold and the warm.
  Agenda parked_;
  std::map<Rank, Held> warm_;
  std::map<Offset, Firing> firing_;
  std::set<Rank> staged_;
  std::size_t warm_bytes_ = 0;
  std::size_t firing_bytes_ = 0;
  Debts debts_;
};

}  // namespace tarry::core
