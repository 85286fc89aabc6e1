// The mock only acknowledges a transaction's requests. Kafka's coordinator ends each with a marker in its
// partitions, stores its offsets if it commits, aborts one that takes too long, and fences an older producer.
// stable_reads.cpp has the readers' side.

#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <utility>

#include "sim/cluster/features/features.hpp"
#include "sim/protocol/produce.hpp"
#include "sim/protocol/transaction.hpp"
#include "sim/runtime/simulation.hpp"
#include "sim/runtime/sync.hpp"

namespace tarry::sim {
namespace {

using protocol::Api;
using protocol::Error;
using protocol::TransactionRequest;

// Beyond those that the mock gives to producers that are only idempotent.
constexpr std::int64_t first_producer_id = 1'000'000'000;

Instant now() { return Simulation::current().now(); }

class Transactions final : public Interceptor {
 public:
  Transactions(ClusterState& state, const Mock& mock, BrokerObserver& observer)
      : state_{&state}, mock_{&mock}, observer_{&observer} {}

  protocol::Reply handle(Connection& connection, const protocol::Request& request) override {
    if (request.api == Api::produce) return produce(connection, request);
    if (request.api == Api::find_coordinator) return pass(connection, as_group_lookup(request));
    if (!protocol::is_transaction_api(request.api)) return pass(connection, request);
    const auto call = TransactionRequest::decode(request);
    if (call.transactional_id.empty()) return pass(connection, request);

    const std::lock_guard one_at_a_time{mutex_};
    const auto coordinator =
        state_->coordinators.find(request.api == Api::txn_offset_commit ? call.group : transaction_group);
    if (coordinator != state_->coordinators.end()) {
      if (coordinator->second.broker != connection.broker())
        return call.reply(request.api, Error::not_coordinator);
      if (now() < coordinator->second.loaded_at) return call.reply(request.api, Error::coordinator_loading);
    }
    if (request.api == Api::init_producer_id) return initialise(call);
    const auto found = producers_.find(call.producer.id);
    if (found == producers_.end() || found->second.id != call.producer) {
      return call.reply(request.api, Error::invalid_producer_epoch);
    }
    return call.reply(request.api, serve(connection, request, call, found->second));
  }

 private:
  struct Producer {
    protocol::ProducerId id{};
    Duration timeout{};
    std::optional<Instant> began{};
    std::optional<bool> committed_last{};
    std::set<std::pair<std::string, std::int32_t>> partitions{};
    std::map<ClusterState::GroupPartition, ClusterState::StoredOffset> offsets{};
    const Process* process = nullptr;
  };

  /// All transactions have one coordinator, which moves as a group's does.
  static protocol::Request as_group_lookup(protocol::Request request) {
    protocol::Decoder in{request.body};
    in.string();
    if (in.read<std::int8_t>() != 0)
      request.body = protocol::Encoder{}.string(transaction_group).write<std::int8_t>(0).finish();
    return request;
  }

  protocol::Reply initialise(const TransactionRequest& call) {
    if (ids_.empty())
      Simulation::current().scheduler().spawn(this_process(), "time-outs", [this] { abort_overdue(); });
    const std::int64_t id =
        ids_.try_emplace(std::string{call.transactional_id}, first_producer_id + std::ssize(ids_))
            .first->second;
    Producer& producer = producers_.try_emplace(id, Producer{{id, -1}}).first->second;
    // A producer may ask for its own next epoch, and may have to ask twice.
    if (call.producer.id >= 0 && call.producer.epoch < producer.id.epoch - 2) {
      return call.reply(Api::init_producer_id, Error::invalid_producer_epoch);
    }
    ++producer.id.epoch;
    if (producer.began) {
      finish(producer, false);
      return call.reply(Api::init_producer_id, Error::concurrent_transactions);
    }
    producer.timeout = call.timeout;
    producer.committed_last.reset();
    return call.reply(Api::init_producer_id, Error::none, producer.id);
  }

  Error serve(Connection& connection, const protocol::Request& request, const TransactionRequest& call,
              Producer& producer) {
    if (request.api == Api::end_txn) {
      if (producer.began) finish(producer, call.commit);
      return producer.committed_last == call.commit ? Error::none : Error::invalid_txn_state;
    }
    if (request.api == Api::txn_offset_commit) return stage_offsets(connection, call, producer);
    producer.began = producer.began.value_or(now());
    for (const protocol::CommittedOffset& each : call.partitions)
      producer.partitions.emplace(each.topic, each.partition);
    return Error::none;
  }

  Error stage_offsets(Connection& connection, const TransactionRequest& call, Producer& producer) {
    if (!producer.began) return Error::invalid_txn_state;
    if (!call.member.empty()) {
      const protocol::Request probe = protocol::heartbeat_request(call.group, call.generation, call.member);
      const Error error = protocol::group_error(probe.api, pass(connection, probe));
      if (error == Error::unknown_member_id || error == Error::illegal_generation) return error;
    }
    for (const protocol::CommittedOffset& each : call.partitions) {
      if (each.metadata.size() > max_offset_metadata) return Error::offset_metadata_too_large;
    }
    producer.process = &connection.client();
    for (const auto& [topic, partition, offset, metadata] : call.partitions) {
      const ClusterState::GroupPartition key{call.group, topic, partition};
      if (producer.offsets.insert_or_assign(key, ClusterState::StoredOffset{offset, std::string{metadata}})
              .second) {
        ++state_->offsets[key].pending;
      }
    }
    return Error::none;
  }

  protocol::Reply produce(Connection& connection, const protocol::Request& request) {
    const auto produce = protocol::Produce::decode(request);
    if (!produce.batch.is_transactional()) return pass(connection, request);
    const std::lock_guard one_at_a_time{mutex_};
    const auto found = producers_.find(produce.batch.producer_id);
    if (found == producers_.end() || found->second.id.epoch != produce.batch.producer_epoch) {
      return protocol::ProduceReply{Error::invalid_producer_epoch}.encode(produce);
    }
    if (!found->second.partitions.contains({std::string{produce.topic}, produce.partition})) {
      return protocol::ProduceReply{Error::invalid_txn_state}.encode(produce);
    }
    // The mock does not know this transactional id, so it is not told of one.
    protocol::Request anonymous = produce.encode();
    anonymous.client_id = request.client_id;
    return pass(connection, anonymous);
  }

  void finish(Producer& producer, bool commit) {
    for (const auto& [topic, index] : std::exchange(producer.partitions, {})) {
      if (ClusterState::Partition* partition = state_->find(topic, index)) {
        partition->end_transaction(producer.id.id, commit,
                                   write_marker(topic, index, *partition, producer.id, commit));
      }
    }
    for (auto& [key, stored] : std::exchange(producer.offsets, {})) {
      ClusterState::Offsets& offsets = state_->offsets[key];
      --offsets.pending;
      if (!commit) continue;
      offsets.by_transaction = stored;
      const auto& [group, topic, partition] = key;
      observer_->committed({*producer.process, ""}, group,
                           {topic, partition, stored.offset, stored.metadata});
    }
    producer.began.reset();
    producer.committed_last = commit;
    Simulation::current().scheduler().wake_all(state_->changed);
  }

  /// At once, even while the partition's broker is down.
  std::int64_t write_marker(const std::string& topic, std::int32_t index,
                            const ClusterState::Partition& partition, protocol::ProducerId producer,
                            bool commit) {
    const std::string marker = protocol::encode_marker(producer.id, producer.epoch, commit);
    const protocol::Request request =
        protocol::Produce{topic, index, protocol::Batch::decode(marker)}.encode();
    for (;;) {
      const BrokerId leader = partition.leader;
      Connection& link = links_.try_emplace(leader, leader, mock_->port(leader)).first->second;
      const auto reply = protocol::ProduceReply::decode(pass(link, request));
      if (reply.error == Error::none) return reply.base_offset;
      if (reply.error != Error::not_leader)
        throw HarnessError{"the mock cluster refused a transaction's marker"};
    }
  }

  [[noreturn]] void abort_overdue() {
    for (;;) {
      Simulation::current().sleep_for(std::chrono::seconds{1});
      const std::lock_guard one_at_a_time{mutex_};
      for (auto& [id, producer] : producers_) {
        if (!producer.began || now() < *producer.began + producer.timeout) continue;
        ++producer.id.epoch;
        finish(producer, false);
      }
    }
  }

  ClusterState* state_;
  const Mock* mock_;
  BrokerObserver* observer_;
  Mutex mutex_;
  std::map<std::string, std::int64_t> ids_;
  std::map<std::int64_t, Producer> producers_;
  std::map<BrokerId, Connection> links_;
};

}  // namespace

std::unique_ptr<Interceptor> coordinate_transactions(ClusterState& state, const Mock& mock,
                                                     BrokerObserver& observer) {
  return std::make_unique<Transactions>(state, mock, observer);
}

}  // namespace tarry::sim
