#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "sim/cluster/broker_observer.hpp"

namespace tarry::sim {

/// The batches with sequence numbers that were refused, and not accepted since. Kafka keeps no such list. It
/// lets the cluster tell its observer when a later batch overtakes one of them.
class RefusedBatches {
 public:
  void add(RefusedBatch batch) {
    if (batch.producer_id < 0) return;
    Key key = key_of(batch, batch.first_sequence);
    batches_.insert_or_assign(std::move(key), std::move(batch));
  }

  /// Forgets an accepted batch, and takes out those that its producer had numbered before it.
  std::vector<RefusedBatch> take_earlier_than(const ProducedBatch& accepted) {
    std::vector<RefusedBatch> earlier;
    if (batches_.empty()) return earlier;
    const Key last = key_of(accepted, accepted.first_sequence);
    batches_.erase(last);
    for (auto each = batches_.lower_bound(key_of(accepted, 0)); each != batches_.end() && each->first < last;
         each = batches_.erase(each))
      earlier.push_back(std::move(each->second));
    return earlier;
  }

 private:
  using Key = std::tuple<std::int64_t, int, std::int32_t, std::string, std::int32_t>;

  static Key key_of(const ProducedBatch& batch, std::int32_t sequence) {
    return {batch.producer_id, batch.producer_epoch, batch.partition, batch.topic, sequence};
  }

  std::map<Key, RefusedBatch> batches_;
};

}  // namespace tarry::sim
