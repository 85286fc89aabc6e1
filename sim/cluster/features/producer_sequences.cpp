// Kafka checks an idempotent producer's sequence numbers. It remembers the producer's last five batches in
// each partition, acknowledges a retry of one without writing it again, and refuses a gap or an old epoch.
// From a producer that it does not know yet, it accepts any sequence number.
//
// The bare mock ignores sequence numbers. A retry after a lost answer is written twice, and a batch can
// overtake an earlier one that was refused.
//
// This feature applies Kafka's rules before a batch reaches the mock.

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
  /// The reply to a batch that must not be appended: an error, or the original reply if the batch is a retry.
  /// Empty if the batch may be appended.
  [[nodiscard]] std::optional<protocol::ProduceReply> early_reply(const protocol::Batch& batch) const {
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

  std::int16_t epoch_ = -1;  ///< Negative until the producer's first batch is appended.
  std::deque<Appended> recent_;
};

class ProducerSequences final : public Interceptor {
 public:
  explicit ProducerSequences(ClusterState& state) : state_{&state} {}

  protocol::Reply handle(Connection& connection, const protocol::Request& request) override {
    if (request.api != protocol::Api::produce) return pass(connection, request);
    const std::lock_guard lock{mutex_};
    const auto produce = protocol::Produce::decode(request);
    const ClusterState::Partition* partition = state_->find(produce.topic, produce.partition);
    if (partition == nullptr || produce.batch.producer_id < 0 || produce.batch.is_control())
      return pass(connection, request);
    if (partition->leader != connection.broker()) {
      return protocol::ProduceReply{Error::not_leader}.encode(produce);
    }

    // The key includes the process. The mock draws producer ids at random from only 900,000 values, so two
    // processes can get the same id.
    ProducerState& state = producers_[{partition, &connection.client(), produce.batch.producer_id}];
    if (const auto early_reply = state.early_reply(produce.batch)) return early_reply->encode(produce);
    protocol::Reply reply = pass(connection, request);
    if (const auto result = protocol::ProduceReply::decode(reply); result.error == Error::none) {
      state.remember(produce.batch, result);
    }
    return reply;
  }

 private:
  ClusterState* state_;
  Mutex mutex_;  ///< Makes checking, appending and remembering a batch one step.
  /// Never iterate over this map: it is ordered by address, which differs from run to run.
  std::map<std::tuple<const ClusterState::Partition*, const Process*, std::int64_t>, ProducerState>
      producers_;
};

}  // namespace

std::unique_ptr<Interceptor> check_producer_sequences(ClusterState& state) {
  return std::make_unique<ProducerSequences>(state);
}

}  // namespace tarry::sim
