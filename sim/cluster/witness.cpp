#include "sim/cluster/witness.hpp"

#include <mutex>
#include <set>

#include "sim/cluster/wire/fetch.hpp"
#include "sim/runtime/simulation.hpp"
#include "sim/runtime/sync.hpp"

namespace tarry::sim {
namespace {

using wire::Api;
using wire::Error;

class AppendWatch final : public Layer {
 public:
  AppendWatch(Topology& topology, Witness& witness, bool transactions)
      : topology_{&topology}, witness_{&witness}, transactions_{transactions} {}

  wire::Reply handle(Connection& connection, const wire::Request& request) override {
    std::unique_lock appending{mutex_, std::defer_lock};
    if (request.api == Api::produce) appending.lock();
    wire::Reply reply = pass(connection, request);
    // A Fetch may carry a batch that the mock has taken and whose own connection has not run yet.
    if (request.api == Api::fetch) appending.lock();
    if (request.api != Api::produce) return reply;
    const auto produce = wire::Produce::decode(request);
    const auto result = wire::ProduceReply::decode(reply);
    Topology::Partition* partition = topology_->find(produce.topic, produce.partition);
    if (result.error != Error::none || partition == nullptr) return reply;

    partition->end_offset = std::max(partition->end_offset, result.base_offset + produce.batch.count);
    const auto tell = [witness = witness_, client = &connection.client(), offset = result.base_offset,
                       partitions = topology_->topics.find(produce.topic)->second.visible,
                       time = Simulation::current().now()](const wire::Request& appended, bool visible) {
      const auto notify = visible ? &Witness::appended : &Witness::withheld;
      (witness->*notify)({*client, appended.client_id},
                         {wire::Produce::decode(appended), offset, partitions, time});
    };
    if (!produce.batch.is_transactional() || !transactions_) {
      tell(request, true);
    } else if (!produce.batch.is_marker()) {
      partition->open.try_emplace(produce.batch.producer_id, result.base_offset);
      partition->unseen.push_back(
          {produce.batch.producer_id, result.base_offset, std::bind_front(tell, request)});
    }
    Simulation::current().scheduler().wake_all(topology_->changed);
    return reply;
  }

 private:
  Topology* topology_;
  Witness* witness_;
  bool transactions_;
  Mutex mutex_;
};

class ConsumerWatch final : public Layer {
 public:
  explicit ConsumerWatch(Witness& witness) : witness_{&witness} {}

  wire::Reply handle(Connection& connection, const wire::Request& request) override {
    wire::Reply reply = pass(connection, request);
    const Caller caller{connection.client(), request.client_id};
    switch (request.api) {
      case Api::fetch:
        watch_fetch(caller, wire::Fetch::decode(request), wire::FetchReply::decode(reply));
        break;
      case Api::join_group:
      case Api::sync_group:
      case Api::heartbeat:
      case Api::offset_commit:
        watch_group(caller, request, reply);
        break;
      default:
        break;
    }
    return reply;
  }

 private:
  void watch_fetch(const Caller& caller, const wire::Fetch& fetch, const wire::FetchReply& reply) {
    for (std::size_t i = 0; i < reply.partitions.size(); ++i) {
      const wire::Fetch::Partition& asked = fetch.partitions.at(i);
      std::int64_t end = asked.offset;
      for (std::string_view rest = reply.partitions[i].batches; !rest.empty();) {
        const auto batch = wire::Batch::decode(rest);
        end = batch.end_offset();
        rest.remove_prefix(batch.bytes.size());
      }
      if (end > asked.offset) witness_->fetched(caller, asked.topic, asked.index, asked.offset, end);
    }
  }

  void watch_group(const Caller& caller, const wire::Request& request, const wire::Reply& reply) {
    const Error error = wire::group_error(request.api, reply);
    const auto call = wire::GroupRequest::decode(request);
    if (error == Error::none && request.api == Api::sync_group) {
      members_.emplace(&caller.process, call.group);
      witness_->assigned(caller, call.group, wire::assigned_partitions(reply));
    }
    if (error == Error::none && request.api == Api::offset_commit) {
      for (const auto& offset : wire::committed_offsets(call)) {
        witness_->committed(caller, call.group, offset);
      }
    }
    // A client whose own session timer has run out comes back without its member id.
    const bool outsider =
        error == Error::unknown_member_id || error == Error::illegal_generation || call.member.empty();
    if (outsider && members_.erase({&caller.process, std::string{call.group}}) > 0) {
      witness_->expelled(caller, call.group);
    }
  }

  Witness* witness_;
  std::set<std::pair<const Process*, std::string>> members_;  ///< Never iterated: its order is by address.
};

}  // namespace

std::unique_ptr<Layer> watch_appends(Topology& topology, Witness& witness, bool transactions) {
  return std::make_unique<AppendWatch>(topology, witness, transactions);
}

std::unique_ptr<Layer> watch_consumers(Witness& witness) { return std::make_unique<ConsumerWatch>(witness); }

}  // namespace tarry::sim
