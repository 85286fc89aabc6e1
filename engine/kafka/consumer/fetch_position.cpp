#include "engine/kafka/consumer/fetch_position.hpp"

#include <algorithm>
#include <utility>

namespace tarry::kafka {

FetchPosition::FetchPosition(const std::optional<Checkpoint>& checkpoint)
    : is_exact_{checkpoint.has_value()} {
  if (!checkpoint) return;
  next_ = checkpoint->offset;
  if (!checkpoint->finished.empty()) finished_end_ = checkpoint->finished.back().end;
  leader_epoch_ = checkpoint->leader_epoch;
}

// Epochs never decrease along a log. So a newer one among the records that were read belongs to another log,
// and so does an older one after them.
FetchPosition::Step FetchPosition::on_record(const Fetched& record, std::optional<Offset> log_end) {
  if (truncated_at_) return Step::skip;
  const bool has_epochs = leader_epoch_ && record.leader_epoch;
  const bool has_newer_epoch = has_epochs && record.leader_epoch > leader_epoch_;
  if (has_newer_epoch && record.offset < std::max(next_, finished_end_)) return truncate_at(record.offset);
  if (record.offset < next_) return on_earlier_record(record, log_end);
  if (has_epochs && last_taken_ && record.leader_epoch < last_taken_->leader_epoch) return truncate_at(next_);
  if (has_newer_epoch && !is_validated_) return validate();
  leader_epoch_ = std::max(leader_epoch_, record.leader_epoch);
  last_taken_ = record;
  went_back_to_.reset();
  is_validated_ = true;
  return Step::take;
}

FetchPosition::Step FetchPosition::on_earlier_record(const Fetched& record, std::optional<Offset> log_end) {
  went_back_to_ = std::min(went_back_to_.value_or(record.offset), record.offset);
  const bool is_shorter = log_end > record.offset && log_end < next_;
  const bool is_replaced =
      last_taken_ && record.offset == last_taken_->offset && record.timestamp_ms != last_taken_->timestamp_ms;
  return is_shorter || is_replaced ? truncate_at(*went_back_to_) : Step::skip;
}

FetchPosition::Step FetchPosition::on_end(Offset end) {
  if (truncated_at_) return Step::skip;
  if (end < next_) return truncate_at(went_back_to_.value_or(end));
  // A new owner validates an idle partition now, so that its next record need not wait for that.
  if (leader_epoch_ && !is_validated_ && !last_taken_ && next_ > Offset{}) return validate();
  return end > next_ ? Step::take : Step::skip;
}

std::optional<Offset> FetchPosition::advance_to(Offset next) {
  const Offset former = std::exchange(next_, next);
  return std::exchange(is_exact_, true) ? std::optional{former} : std::nullopt;
}

FetchPosition::Step FetchPosition::truncate_at(Offset offset) {
  truncated_at_ = offset;
  return Step::truncated;
}

FetchPosition::Step FetchPosition::validate() {
  is_validated_ = true;
  return Step::validate;
}

}  // namespace tarry::kafka
