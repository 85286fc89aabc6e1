#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <memory>
#include <optional>

#include "engine/base/checkpoint.hpp"
#include "engine/base/record.hpp"

namespace tarry::core {

struct EndOffsets;

/// The head of one partition: records that were fetched and are not yet finished.
class PartitionBuffer {
 public:
  struct Entry {
    std::shared_ptr<const Record> record;
    WallTime due{};
    std::shared_ptr<const EndOffsets> sample{};  ///< Only if the ExpansionGate has a say.
    bool fenced = false;                         ///< It is due, and the ExpansionGate holds it.
    bool staged = false;  ///< It is part of a transaction, whose commit counts it as finished.
  };

  /// Without a checkpoint, it starts wherever the log does.
  explicit PartitionBuffer(const std::optional<Checkpoint>& start);
  PartitionBuffer(PartitionBuffer&&) = default;
  PartitionBuffer& operator=(PartitionBuffer&&) = default;
  ~PartitionBuffer() = default;

  /// Returns null, and holds nothing, for a record that was seen before or that an earlier owner finished.
  Entry* admit(Record record);
  /// There is no record left below this offset. Returns false if that is no news.
  bool skip_to(Offset offset);
  void stage(Offset offset);
  void finish(Offset offset);

  [[nodiscard]] Entry& at(Offset offset) { return find(offset)->second; }
  [[nodiscard]] const std::map<Offset, Entry>& unfinished() const { return unfinished_; }
  [[nodiscard]] Offset first_unfinished() const {
    return unfinished_.empty() ? unread_ : unfinished_.begin()->first;
  }
  [[nodiscard]] Offset unread() const { return unread_; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  /// Its offset and finished ranges.
  [[nodiscard]] Checkpoint checkpoint() const;

  /// Whichever of the records below this offset are finished, the commit metadata can say so. It only grows.
  [[nodiscard]] Offset reach() const;
  /// Brings `reach` up to date, at the cost of a walk over the records.
  void measure_reach();
  /// Whether enough has changed since the last walk to pay for another.
  [[nodiscard]] bool worth_measuring() const { return changes_ * 16 >= unfinished_.size(); }
  [[nodiscard]] bool changed_since_measuring() const { return changes_ > 0; }

 private:
  using Entries = std::map<Offset, Entry>;

  Entries::iterator find(Offset offset);

  Entries unfinished_;
  std::optional<Entries::iterator> last_found_;
  std::deque<OffsetRange> inherited_;  ///< Finished by an earlier owner, and beyond `unread_`.
  Offset unread_;                      ///< Every offset below it is in `unfinished_`, finished, or a gap.
  Offset finished_end_;                ///< Nothing from here to `unread_` is finished or staged.
  Offset measured_reach_;
  std::size_t changes_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace tarry::core
