#pragma once

#include <algorithm>
#include <list>
#include <utility>

#include "sim/cluster/broker_observer.hpp"

namespace tarry::sim {

/// A partition's transactional batches that no `read_committed` consumer can see yet. They are kept until
/// they can be reported to the BrokerObserver.
class UnstableAppends {
 public:
  [[nodiscard]] bool empty() const { return batches_.empty(); }

  void add(std::int64_t producer, ClientInfo client, Append append) {
    batches_.push_back({producer, std::move(client), std::move(append)});
  }

  void on_commit_decided(std::int64_t producer, BrokerObserver& observer) const {
    for (const Batch& batch : batches_) {
      if (batch.is_open(producer)) observer.withheld(batch.client, batch.append);
    }
  }

  void on_marker(std::int64_t producer, bool commit, std::int64_t stable_offset, BrokerObserver& observer) {
    if (!commit) batches_.remove_if([&](const Batch& batch) { return batch.is_open(producer); });
    for (Batch& batch : batches_) batch.is_committed = batch.is_committed || batch.producer == producer;
    for (; !batches_.empty() && batches_.front().is_visible(stable_offset); batches_.pop_front())
      observer.appended(batches_.front().client, batches_.front().append);
  }

 private:
  struct Batch {
    std::int64_t producer;
    ClientInfo client;
    Append append;
    bool is_committed = false;

    [[nodiscard]] bool is_open(std::int64_t of_producer) const {
      return producer == of_producer && !is_committed;
    }
    [[nodiscard]] bool is_visible(std::int64_t stable_offset) const {
      return is_committed && append.records.front().offset < stable_offset;
    }
  };

  std::list<Batch> batches_;  ///< In the order of their offsets.
};

}  // namespace tarry::sim
