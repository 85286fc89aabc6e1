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

#include "sim/cluster/corrections/corrections.hpp"
#include "sim/cluster/wire/produce.hpp"
#include "sim/runtime/sync.hpp"

namespace tarry::sim {
namespace {

using wire::Error;

/// What one partition remembers of one producer.
class ProducerState {
 public:
  /// The answer to a batch that must not be appended.
  [[nodiscard]] std::optional<wire::ProduceReply> objection(const wire::Batch& batch) const {
    if (batch.producer_epoch < epoch_) return wire::ProduceReply{Error::invalid_producer_epoch};
    if (epoch_ < 0) return std::nullopt;
    std::int32_t expected = 0;
    if (batch.producer_epoch == epoch_) {
      for (const Appended& earlier : recent_) {
        if (earlier.sequence == batch.base_sequence && earlier.count == batch.count) return earlier.reply;
        expected = earlier.sequence + earlier.count;
      }
    }
    if (batch.base_sequence != expected) return wire::ProduceReply{Error::out_of_order_sequence};
    return std::nullopt;
  }

  void remember(const wire::Batch& batch, const wire::ProduceReply& reply) {
    if (std::exchange(epoch_, batch.producer_epoch) != batch.producer_epoch) recent_.clear();
    if (recent_.size() == remembered_batches) recent_.pop_front();
    recent_.push_back({batch.base_sequence, batch.count, reply});
  }

 private:
  static constexpr std::size_t remembered_batches = 5;

  struct Appended {
    std::int32_t sequence;
    std::int32_t count;
    wire::ProduceReply reply;
  };

  std::int16_t epoch_ = -1;
  std::deque<Appended> recent_;
};

class ProducerSequences final : public Layer {
 public:
  explicit ProducerSequences(Topology& topology) : topology_{&topology} {}

  wire::Reply handle(Connection& connection, const wire::Request& request) override {
    if (request.api != wire::Api::produce) return pass(connection, request);
    const std::lock_guard one_at_a_time{mutex_};
    const auto produce = wire::Produce::decode(request);
    const Topology::Partition* partition = topology_->find(produce.topic, produce.partition);
    if (partition == nullptr || produce.batch.producer_id < 0 || produce.batch.is_marker())
      return pass(connection, request);
    if (partition->leader != connection.broker()) {
      return wire::ProduceReply{Error::not_leader}.encode(produce);
    }

    // The mock draws producer ids at random from 900,000, so two processes can get the same one.
    ProducerState& state = producers_[{partition, &connection.client(), produce.batch.producer_id}];
    if (const auto objection = state.objection(produce.batch)) return objection->encode(produce);
    wire::Reply reply = pass(connection, request);
    if (const auto result = wire::ProduceReply::decode(reply); result.error == Error::none) {
      state.remember(produce.batch, result);
    }
    return reply;
  }

 private:
  Topology* topology_;
  Mutex mutex_;
  /// Never iterated: its order is by address.
  std::map<std::tuple<const Topology::Partition*, const Process*, std::int64_t>, ProducerState> producers_;
};

}  // namespace

std::unique_ptr<Layer> check_producer_sequences(Topology& topology) {
  return std::make_unique<ProducerSequences>(topology);
}

}  // namespace tarry::sim
