#include "sim/cluster/broker_observer.hpp"

#include <mutex>
#include <set>

#include "sim/protocol/fetch.hpp"
#include "sim/runtime/simulation.hpp"
#include "sim/runtime/sync.hpp"

namespace tarry::sim {
namespace {

using protocol::Api;
using protocol::Error;

class AppendWatch final : public Interceptor {
 public:
  AppendWatch(ClusterState& state, BrokerObserver& observer, bool transactions)
      : state_{&state}, observer_{&observer}, transactions_{transactions} {}

  protocol::Reply handle(Connection& connection, const protocol::Request& request) override {
    std::unique_lock appending{mutex_, std::defer_lock};
    if (request.api == Api::produce) appending.lock();
    protocol::Reply reply = pass(connection, request);
    // A Fetch may carry a batch that the mock has taken and whose own connection has not run yet.
    if (request.api == Api::fetch) appending.lock();
    if (request.api != Api::produce) return reply;
    const auto produce = protocol::Produce::decode(request);
    const auto result = protocol::ProduceReply::decode(reply);
    ClusterState::Partition* partition = state_->find(produce.topic, produce.partition);
    if (result.error != Error::none || partition == nullptr) return reply;

    partition->end_offset = std::max(partition->end_offset, result.base_offset + produce.batch.count);
    const auto tell = [observer = observer_, client = &connection.client(), offset = result.base_offset,
                       partitions = state_->topics.find(produce.topic)->second.visible,
                       time = Simulation::current().now()](const protocol::Request& appended, bool visible) {
      const auto notify = visible ? &BrokerObserver::appended : &BrokerObserver::withheld;
      (observer->*notify)({*client, appended.client_id},
                          {protocol::Produce::decode(appended), offset, partitions, time});
    };
    if (!produce.batch.is_transactional() || !transactions_) {
      tell(request, true);
    } else if (!produce.batch.is_marker()) {
      partition->open.try_emplace(produce.batch.producer_id, result.base_offset);
      partition->unseen.push_back(
          {produce.batch.producer_id, result.base_offset, std::bind_front(tell, request)});
    }
    Simulation::current().scheduler().wake_all(state_->changed);
    return reply;
  }

 private:
  ClusterState* state_;
  BrokerObserver* observer_;
  bool transactions_;
  Mutex mutex_;
};

class ConsumerWatch final : public Interceptor {
 public:
  explicit ConsumerWatch(BrokerObserver& observer) : observer_{&observer} {}

  protocol::Reply handle(Connection& connection, const protocol::Request& request) override {
    protocol::Reply reply = pass(connection, request);
    const ClientInfo client_info{connection.client(), request.client_id};
    switch (request.api) {
      case Api::fetch:
        watch_fetch(client_info, protocol::Fetch::decode(request), protocol::FetchReply::decode(reply));
        break;
      case Api::join_group:
      case Api::sync_group:
      case Api::heartbeat:
      case Api::offset_commit:
        watch_group(client_info, request, reply);
        break;
      default:
        break;
    }
    return reply;
  }

 private:
  void watch_fetch(const ClientInfo& client_info, const protocol::Fetch& fetch,
                   const protocol::FetchReply& reply) {
    for (std::size_t i = 0; i < reply.partitions.size(); ++i) {
      const protocol::Fetch::Partition& asked = fetch.partitions.at(i);
      std::int64_t end = asked.offset;
      for (std::string_view rest = reply.partitions[i].batches; !rest.empty();) {
        const auto batch = protocol::Batch::decode(rest);
        end = batch.end_offset();
        rest.remove_prefix(batch.bytes.size());
      }
      if (end > asked.offset) observer_->fetched(client_info, asked.topic, asked.index, asked.offset, end);
    }
  }

  void watch_group(const ClientInfo& client_info, const protocol::Request& request,
                   const protocol::Reply& reply) {
    const Error error = protocol::group_error(request.api, reply);
    const auto call = protocol::GroupRequest::decode(request);
    if (error == Error::none && request.api == Api::sync_group) {
      members_.emplace(&client_info.process, call.group);
      observer_->assigned(client_info, call.group, protocol::assigned_partitions(reply));
    }
    if (error == Error::none && request.api == Api::offset_commit) {
      for (const auto& offset : protocol::committed_offsets(call)) {
        observer_->committed(client_info, call.group, offset);
      }
    }
    // A client whose own session timer has run out comes back without its member id.
    const bool outsider =
        error == Error::unknown_member_id || error == Error::illegal_generation || call.member.empty();
    if (outsider && members_.erase({&client_info.process, std::string{call.group}}) > 0) {
      observer_->expelled(client_info, call.group);
    }
  }

  BrokerObserver* observer_;
  std::set<std::pair<const Process*, std::string>> members_;  ///< Never iterated: its order is by address.
};

}  // namespace

std::unique_ptr<Interceptor> watch_appends(ClusterState& state, BrokerObserver& observer, bool transactions) {
  return std::make_unique<AppendWatch>(state, observer, transactions);
}

std::unique_ptr<Interceptor> watch_consumers(BrokerObserver& observer) {
  return std::make_unique<ConsumerWatch>(observer);
}

}  // namespace tarry::sim
