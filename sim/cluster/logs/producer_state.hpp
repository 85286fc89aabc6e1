#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "sim/protocol/batch.hpp"
#include "sim/protocol/messages/logs.hpp"

namespace tarry::sim {

/// What one partition remembers of one idempotent producer: its epoch, and its last five batches. From a
/// producer that it does not know yet, a partition accepts any sequence number.
class ProducerState {
 public:
  /// The first answer to this batch, if it is a retry of one that was appended.
  [[nodiscard]] std::optional<protocol::Produce::Result> find_retry(const protocol::BatchHeader& batch) const;
  [[nodiscard]] protocol::Error check_sequence(const protocol::BatchHeader& batch) const;
  void remember(const protocol::BatchHeader& batch, const protocol::Produce::Result& result);
  /// A marker with a higher epoch fences the producer.
  void raise_epoch(std::int16_t epoch);

 private:
  struct Appended {
    std::int32_t sequence;
    std::int32_t count;
    protocol::Produce::Result result;
  };

  std::int16_t epoch_ = -1;
  std::vector<Appended> recent_;
};

}  // namespace tarry::sim
