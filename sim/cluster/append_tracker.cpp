#include "sim/cluster/append_tracker.hpp"

#include <algorithm>
#include <functional>
#include <mutex>

#include "sim/runtime/simulation.hpp"
#include "sim/runtime/sync.hpp"

namespace tarry::sim {
namespace {

using protocol::Api;
using protocol::Error;

class AppendTracker final : public Interceptor {
 public:
  AppendTracker(ClusterState& state, BrokerObserver& observer, bool has_transactions)
      : state_{&state}, observer_{&observer}, has_transactions_{has_transactions} {}

  protocol::Reply handle(Connection& connection, const protocol::Request& request) override {
    std::unique_lock appending{mutex_, std::defer_lock};
    if (request.api == Api::produce) appending.lock();
    protocol::Reply reply = pass(connection, request);
    // A Fetch may return a batch that the mock has accepted, but whose Produce has not been recorded below
    // yet. Waiting for the lock ensures that the append is recorded before the fetch.
    if (request.api == Api::fetch) appending.lock();
    if (request.api != Api::produce) return reply;
    const auto produce = protocol::Produce::decode(request);
    const auto result = protocol::ProduceReply::decode(reply);
    ClusterState::Partition* partition = state_->find(produce.topic, produce.partition);
    if (result.error != Error::none || partition == nullptr) return reply;

    partition->end_offset = std::max(partition->end_offset, result.base_offset + produce.batch.count);
    const auto notify_observer =
        [observer = observer_, client = &connection.client(), offset = result.base_offset,
         partitions = state_->topics.find(produce.topic)->second.partition_count,
         time = Simulation::current().now()](const protocol::Request& appended, bool visible) {
          const auto callback = visible ? &BrokerObserver::appended : &BrokerObserver::withheld;
          (observer->*callback)({*client, appended.client_id},
                                {protocol::Produce::decode(appended), offset, partitions, time});
        };
    if (!produce.batch.is_transactional() || !has_transactions_) {
      notify_observer(request, true);
    } else if (!produce.batch.is_control()) {
      partition->open_transactions.try_emplace(produce.batch.producer_id, result.base_offset);
      partition->unstable_batches.push_back(
          {produce.batch.producer_id, result.base_offset, std::bind_front(notify_observer, request)});
    }
    Simulation::current().scheduler().wake_all(state_->changed);
    return reply;
  }

 private:
  ClusterState* state_;
  BrokerObserver* observer_;
  bool has_transactions_;
  Mutex mutex_;
};

}  // namespace

std::unique_ptr<Interceptor> track_appends(ClusterState& state, BrokerObserver& observer,
                                           bool has_transactions) {
  return std::make_unique<AppendTracker>(state, observer, has_transactions);
}

}  // namespace tarry::sim
