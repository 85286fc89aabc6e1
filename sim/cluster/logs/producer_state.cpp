#include "sim/cluster/logs/producer_state.hpp"

namespace tarry::sim {

using protocol::Error;

std::optional<protocol::Produce::Result> ProducerState::find_retry(const protocol::BatchHeader& batch) const {
  if (batch.producer.epoch != epoch_) return std::nullopt;
  for (const Appended& earlier : recent_) {
    if (earlier.sequence == batch.base_sequence && earlier.count == batch.count) return earlier.result;
  }
  return std::nullopt;
}

Error ProducerState::check_sequence(const protocol::BatchHeader& batch) const {
  if (batch.producer.epoch < epoch_) return Error::invalid_producer_epoch;
  if (epoch_ < 0) return Error::none;
  std::int64_t expected = 0;
  if (batch.producer.epoch == epoch_ && !recent_.empty())
    expected = (std::int64_t{recent_.back().sequence} + recent_.back().count) & INT32_MAX;
  return batch.base_sequence == expected ? Error::none : Error::out_of_order_sequence_number;
}

void ProducerState::remember(const protocol::BatchHeader& batch, const protocol::Produce::Result& result) {
  constexpr std::size_t remembered_batches = 5;
  raise_epoch(batch.producer.epoch);
  if (recent_.size() == remembered_batches) recent_.erase(recent_.begin());
  recent_.push_back({batch.base_sequence, batch.count, result});
}

void ProducerState::raise_epoch(std::int16_t epoch) {
  if (epoch <= epoch_) return;
  epoch_ = epoch;
  recent_.clear();
}

}  // namespace tarry::sim
