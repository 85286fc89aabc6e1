// Kafka's transaction coordinator ends each transaction by writing a marker to its partitions, and stores the
// transaction's offsets if it commits. The coordinator also aborts a transaction that times out, and fences a
// producer when a newer one has the same transactional id.
//
// The bare mock acknowledges a transaction's requests and does none of this.
//
// This file is a transaction coordinator that answers those requests in place of the mock. Only the records
// and markers are stored in the mock. stable_reads.cpp has the consumers' side of the feature.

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

// This is above the ids that the mock gives to producers that are idempotent but not transactional.
constexpr std::int64_t first_producer_id = 1'000'000'000;

Instant now() { return Simulation::current().now(); }

class Transactions final : public Interceptor {
 public:
  Transactions(ClusterState& state, const MockCluster& mock, BrokerObserver& observer,
               ObstacleObserver& obstacles)
      : state_{&state}, mock_{&mock}, observer_{&observer}, obstacles_{&obstacles} {}

  protocol::Reply handle(Connection& connection, const protocol::Request& request) override {
    if (request.api == Api::produce) return handle_produce(connection, request);
    if (request.api == Api::find_coordinator) return pass(connection, as_group_lookup(request));
    if (!protocol::is_transaction_api(request.api)) return pass(connection, request);
    const auto call = TransactionRequest::decode(request);
    if (call.transactional_id.empty()) return pass(connection, request);

    const std::lock_guard lock{mutex_};
    const auto coordinator = state_->coordinators.find(
        request.api == Api::txn_offset_commit ? call.group : transaction_coordinator_key);
    if (coordinator != state_->coordinators.end()) {
      if (coordinator->second.broker != connection.broker()) {
        if (connection.client().host->instance != 0) obstacles_->coordinator_moved(coordinator->first);
        return call.reply(request.api, Error::not_coordinator);
      }
      if (now() < coordinator->second.loaded_at) return call.reply(request.api, Error::coordinator_loading);
    }
    if (request.api == Api::init_producer_id) return init_producer_id(call);
    const auto found = producers_.find(call.producer.id);
    if (found == producers_.end() || found->second.id != call.producer) {
      return call.reply(request.api, Error::invalid_producer_epoch);
    }
    return call.reply(request.api, handle_in_transaction(connection, request, call, found->second));
  }

 private:
  /// What the coordinator knows about one transactional id.
  struct Producer {
    protocol::ProducerId id{};
    Duration timeout{};
    std::optional<Instant> began_at{};  ///< Empty while no transaction is open.
    std::optional<bool>
        last_was_committed{};  ///< How the last transaction ended, to answer a retried EndTxn.
    /// The topics and partitions that were added to the open transaction.
    std::set<std::pair<std::string, std::int32_t>> partitions{};
    /// The offsets that the open transaction will commit.
    std::map<ClusterState::GroupPartition, ClusterState::StoredOffset> offsets{};
    const Process* process = nullptr;  ///< The process that sent those offsets.
  };

  /// Turns a FindCoordinator for a transaction into one for the group `transaction_coordinator_key`. All
  /// transactions then have one coordinator, which fails over as a group's does.
  static protocol::Request as_group_lookup(protocol::Request request) {
    protocol::Decoder in{request.body};
    in.string();
    if (in.read<std::int8_t>() != 0)
      request.body = protocol::Encoder{}.string(transaction_coordinator_key).write<std::int8_t>(0).finish();
    return request;
  }

  protocol::Reply init_producer_id(const TransactionRequest& call) {
    if (producer_ids_.empty())
      Simulation::current().scheduler().spawn(this_process(), "time-outs", [this] { abort_overdue(); });
    const std::int64_t id =
        producer_ids_
            .try_emplace(std::string{call.transactional_id}, first_producer_id + std::ssize(producer_ids_))
            .first->second;
    Producer& producer = producers_.try_emplace(id, Producer{{id, -1}}).first->second;
    // A producer may send its current epoch to ask for the next one. Each attempt raises the epoch here, and
    // the producer may have to ask twice, so its epoch may lag by two. An older epoch has been fenced.
    if (call.producer.id >= 0 && call.producer.epoch < producer.id.epoch - 2) {
      return call.reply(Api::init_producer_id, Error::invalid_producer_epoch);
    }
    ++producer.id.epoch;
    if (producer.began_at) {
      end_transaction(producer, false);
      return call.reply(Api::init_producer_id, Error::concurrent_transactions);
    }
    producer.timeout = call.timeout;
    producer.last_was_committed.reset();
    return call.reply(Api::init_producer_id, Error::none, producer.id);
  }

  Error handle_in_transaction(Connection& connection, const protocol::Request& request,
                              const TransactionRequest& call, Producer& producer) {
    if (request.api == Api::end_txn) {
      if (producer.began_at) end_transaction(producer, call.commit);
      return producer.last_was_committed == call.commit ? Error::none : Error::invalid_txn_state;
    }
    if (request.api == Api::txn_offset_commit) {
      const Error error = stage_offsets(connection, call, producer);
      if (error != Error::none) obstacles_->commit_refused(connection.client(), call.group);
      return error;
    }
    producer.began_at = producer.began_at.value_or(now());
    for (const protocol::CommittedOffset& each : call.partitions) {
      if (producer.partitions.emplace(each.topic, each.partition).second)
        obstacles_->transaction_has_partition(connection.client(), producer.id.id, each.topic,
                                              each.partition);
    }
    return Error::none;
  }

  /// Handles TxnOffsetCommit. The offsets take effect only if the transaction commits.
  Error stage_offsets(Connection& connection, const TransactionRequest& call, Producer& producer) {
    if (!producer.began_at) return Error::invalid_txn_state;
    // Only the mock knows the group, so a Heartbeat asks it whether the member and its generation are
    // current.
    if (!call.member.empty() || call.generation >= 0) {
      const protocol::Request probe = protocol::heartbeat_request(call.group, call.generation, call.member);
      const Error error = protocol::group_error(probe.api, pass(connection, probe));
      if (error == Error::unknown_member_id || error == Error::illegal_generation) return error;
    }
    for (const protocol::CommittedOffset& each : call.partitions) {
      if (each.metadata.size() > max_offset_metadata) return Error::offset_metadata_too_large;
    }
    producer.process = &connection.client();
    obstacles_->transaction_has_offsets(connection.client(), producer.id.id, call.group);
    for (const auto& [topic, partition, offset, metadata] : call.partitions) {
      const ClusterState::GroupPartition key{call.group, topic, partition};
      if (producer.offsets.insert_or_assign(key, ClusterState::StoredOffset{offset, std::string{metadata}})
              .second) {
        ++state_->transactional_offsets[key].pending;
      }
    }
    return Error::none;
  }

  protocol::Reply handle_produce(Connection& connection, const protocol::Request& request) {
    const auto produce = protocol::Produce::decode(request);
    if (!produce.batch.is_transactional()) return pass(connection, request);
    const std::lock_guard lock{mutex_};
    const auto found = producers_.find(produce.batch.producer_id);
    if (found == producers_.end() || found->second.id.epoch != produce.batch.producer_epoch) {
      return protocol::ProduceReply{Error::invalid_producer_epoch}.encode(produce);
    }
    if (!found->second.partitions.contains({std::string{produce.topic}, produce.partition})) {
      return protocol::ProduceReply{Error::invalid_txn_state}.encode(produce);
    }
    // The mock never saw this transactional id, so the request is encoded again without it.
    protocol::Request without_id = produce.encode();
    without_id.client_id = request.client_id;
    return pass(connection, without_id);
  }

  void end_transaction(Producer& producer, bool commit) {
    for (const auto& [topic, index] : std::exchange(producer.partitions, {})) {
      if (ClusterState::Partition* partition = state_->find(topic, index)) {
        partition->end_transaction(producer.id.id, commit,
                                   write_marker(topic, index, *partition, producer.id, commit));
      }
    }
    for (auto& [key, stored] : std::exchange(producer.offsets, {})) {
      ClusterState::TransactionalOffsets& offsets = state_->transactional_offsets[key];
      --offsets.pending;
      if (!commit) continue;
      offsets.from_transaction = stored;
      const auto& [group, topic, partition] = key;
      observer_->committed({*producer.process, ""}, group,
                           {topic, partition, stored.offset, stored.metadata});
    }
    obstacles_->transaction_ended(producer.id.id);
    producer.began_at.reset();
    producer.last_was_committed = commit;
    Simulation::current().scheduler().wake_all(state_->changed);
  }

  /// Appends a commit or abort marker, and returns its offset. Unlike in Kafka, the marker is written at
  /// once, even while the partition's leader is down.
  std::int64_t write_marker(const std::string& topic, std::int32_t index,
                            const ClusterState::Partition& partition, protocol::ProducerId producer,
                            bool commit) {
    const std::string marker = protocol::encode_marker(producer.id, producer.epoch, commit);
    const protocol::Request request =
        protocol::Produce{topic, index, protocol::Batch::decode(marker)}.encode();
    for (;;) {
      const BrokerId leader = partition.leader;
      Connection& connection =
          marker_connections_.try_emplace(leader, leader, mock_->port(leader)).first->second;
      const auto reply = protocol::ProduceReply::decode(pass(connection, request));
      if (reply.error == Error::none) return reply.base_offset;
      if (reply.error != Error::not_leader)
        throw HarnessError{"the mock cluster refused a transaction's marker"};
    }
  }

  /// The body of a fiber that aborts transactions that have timed out, and fences their producers.
  [[noreturn]] void abort_overdue() {
    for (;;) {
      Simulation::current().sleep_for(std::chrono::seconds{1});
      const std::lock_guard lock{mutex_};
      for (auto& [id, producer] : producers_) {
        if (!producer.began_at || now() < *producer.began_at + producer.timeout) continue;
        ++producer.id.epoch;
        end_transaction(producer, false);
      }
    }
  }

  ClusterState* state_;
  const MockCluster* mock_;
  BrokerObserver* observer_;
  ObstacleObserver* obstacles_;
  Mutex mutex_;  ///< Keeps a transaction from ending while one of its requests is being handled.
  std::map<std::string, std::int64_t> producer_ids_;  ///< By transactional id.
  std::map<std::int64_t, Producer> producers_;        ///< By producer id.
  std::map<BrokerId, Connection> marker_connections_;
};

}  // namespace

std::unique_ptr<Interceptor> coordinate_transactions(ClusterState& state, const MockCluster& mock,
                                                     BrokerObserver& observer, ObstacleObserver& obstacles) {
  return std::make_unique<Transactions>(state, mock, observer, obstacles);
}

}  // namespace tarry::sim
