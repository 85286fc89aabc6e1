// The mock ignores an idempotent producer's sequence numbers. A retry after a lost answer is then written
// twice, and a batch can overtake one that was refused. Kafka keeps each producer's last five batches, but
// takes any sequence number from one that it does not know yet.

#include <algorithm>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <tuple>
#include <utility>

#include "sim/cluster/features/features.hpp"
#include "sim/protocol/produce.hpp"
#include "sim/runtime/sync.hpp"

namespace tarry::sim {
namespace {

using protocol::Error;

/// What one partition remembers of one producer.
class ProducerState {
 public:
  /// The answer to a batch that must not be appended.
  [[nodiscard]] std::optional<protocol::ProduceReply> objection(const protocol::Batch& batch) const {
    if (batch.producer_epoch < epoch_) return protocol::ProduceReply{Error::invalid_producer_epoch};
    if (epoch_ < 0) return std::nullopt;
    std::int32_t expected = 0;
    if (batch.producer_epoch == epoch_) {
      for (const Appended& earlier : recent_) {
        if (earlier.sequence == batch.base_sequence && earlier.count == batch.count) return earlier.reply;
        expected = earlier.sequence + earlier.count;
      }
    }
    if (batch.base_sequence != expected) return protocol::ProduceReply{Error::out_of_order_sequence};
    return std::nullopt;
  }

  void remember(const protocol::Batch& batch, const protocol::ProduceReply& reply) {
    if (std::exchange(epoch_, batch.producer_epoch) != batch.producer_epoch) recent_.clear();
    if (recent_.size() == remembered_batches) recent_.pop_front();
    recent_.push_back({batch.base_sequence, batch.count, reply});
  }

 private:
  static constexpr std::size_t remembered_batches = 5;

  struct Appended {
    std::int32_t sequence;
    std::int32_t count;
    protocol::ProduceReply reply;
  };

  std::int16_t epoch_ = -1;
  std::deque<Appended> recent_;
};

class ProducerSequences final : public Interceptor {
 public:
  explicit ProducerSequences(ClusterState& state) : state_{&state} {}

  protocol::Reply handle(Connection& connection, const protocol::Request& request) override {
    if (request.api != protocol::Api::produce) return pass(connection, request);
    const std::lock_guard one_at_a_time{mutex_};
    const auto produce = protocol::Produce::decode(request);
    const ClusterState::Partition* partition = state_->find(produce.topic, produce.partition);
    if (partition == nullptr || produce.batch.producer_id < 0 || produce.batch.is_marker())
      return pass(connection, request);
    if (partition->leader != connection.broker()) {
      return protocol::ProduceReply{Error::not_leader}.encode(produce);
    }

    // The mock draws producer ids at random from 900,000, so two processes can get the same one.
    ProducerState& state = producers_[{partition, &connection.client(), produce.batch.producer_id}];
    if (const auto objection = state.objection(produce.batch)) return objection->encode(produce);
    protocol::Reply reply = pass(connection, request);
    if (const auto result = protocol::ProduceReply::decode(reply); result.error == Error::none) {
      state.remember(produce.batch, result);
    }
    return reply;
  }

 private:
  ClusterState* state_;
  Mutex mutex_;
  /// Never iterated: its order is by address.
  std::map<std::tuple<const ClusterState::Partition*, const Process*, std::int64_t>, ProducerState>
      producers_;
};

}  // namespace

std::unique_ptr<Interceptor> check_producer_sequences(ClusterState& state) {
  return std::make_unique<ProducerSequences>(state);
}

}  // namespace tarry::sim
