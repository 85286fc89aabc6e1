#include "sim/cluster/transactions/transactions.hpp"

#include <algorithm>

namespace tarry::sim {
namespace {

using protocol::InitProducerId;
using protocol::ProducerId;

/// Kafka's `transaction.max.timeout.ms`.
constexpr std::chrono::minutes max_timeout{15};
/// One more epoch must be left, to fence the producer with.
constexpr std::int16_t max_epoch = INT16_MAX - 1;

/// Older clients do not know PRODUCER_FENCED.
Error fenced(const Caller& caller, protocol::Version first_version_that_knows = 2) {
  return caller.version >= first_version_that_knows ? Error::producer_fenced : Error::invalid_producer_epoch;
}

/// Newer clients are told that they need only abort.
Error abortable_since(protocol::Version first_version, const Caller& caller, Error error) {
  return error == Error::invalid_txn_state && caller.version >= first_version ? Error::transaction_abortable
                                                                              : error;
}

}  // namespace

Transactions::Transactions(Brokers& brokers, Logs& logs, Groups& groups)
    : brokers_{&brokers},
      logs_{&logs},
      groups_{&groups},
      coordinator_{brokers, std::string{transaction_coordinator_key}},
      marker_delays_{Simulation::current().random("marker delays")} {}

void Transactions::move_coordinator() {
  coordinator_.update();
  for (auto& [id, transaction] : transactions_)
    transaction.alarm.ring_by(std::max(transaction.deadline, Brokers::now()));
}

Error Transactions::check_coordinator(const Caller& caller) const {
  const Error error = coordinator_.check(caller.broker);
  if (error == Error::not_coordinator && caller.client.instance() != 0)
    brokers_->obstacles().coordinator_moved(coordinator_.key());
  return error;
}

InitProducerId::Response Transactions::init_producer_id(const Caller& caller, const InitProducerId& request) {
  const ProducerId current = request.current;
  if (request.transactional_id == "" || (current.id == -1) != (current.epoch == -1))
    return {Error::invalid_request};
  if (!request.transactional_id) return {Error::none, {next_producer_id_++, 0}};
  if (request.timeout <= Duration::zero() || request.timeout > max_timeout)
    return {Error::invalid_transaction_timeout};
  if (const Error error = check_coordinator(caller); error != Error::none) return {error};

  Transaction& transaction = transactions_.try_emplace(*request.transactional_id, *this).first->second;
  ProducerId& producer = transaction.producer;
  const bool is_known = current.id >= 0 && producer.id >= 0;
  if (is_known && current.id != producer.id) return {fenced(caller, 4)};
  if (transaction.state == State::ongoing) abort_and_fence(transaction);
  if (transaction.state == State::ending) return {Error::concurrent_transactions};

  if (!is_known || current.epoch == producer.epoch) {
    transaction.last_epoch = is_known ? producer.epoch : std::int16_t{-1};
    if (producer.id < 0 || producer.epoch >= max_epoch) producer = {next_producer_id_++, -1};
    ++producer.epoch;
  } else if (current.epoch != transaction.last_epoch) {
    return {fenced(caller, 4)};
  }
  transaction.timeout = request.timeout;
  transaction.state = State::empty;
  return {Error::none, producer};
}

Transactions::Lookup Transactions::find(const Caller& caller, const std::string& transactional_id,
                                        ProducerId producer) {
  if (transactional_id.empty()) return {Error::invalid_request};
  if (const Error error = check_coordinator(caller); error != Error::none) return {error};
  const auto found = transactions_.find(transactional_id);
  if (found == transactions_.end() || found->second.producer.id != producer.id)
    return {Error::invalid_producer_id_mapping};
  if (found->second.producer.epoch != producer.epoch) return {fenced(caller)};
  return {Error::none, &found->second};
}

Transactions::Lookup Transactions::begin(const Caller& caller, const std::string& transactional_id,
                                         ProducerId producer) {
  const Lookup found = find(caller, transactional_id, producer);
  if (found.error != Error::none || found.transaction->state == State::ongoing) return found;
  Transaction& transaction = *found.transaction;
  if (transaction.state == State::ending) return {Error::concurrent_transactions};
  transaction.state = State::ongoing;
  transaction.alarm.ring_by(transaction.deadline = Brokers::now() + transaction.timeout);
  return found;
}

protocol::AddPartitionsToTxn::Response Transactions::add_partitions(
    const Caller& caller, const protocol::AddPartitionsToTxn& request) {
  const auto exists = [this](const auto& topic, std::int32_t index) {
    return logs_->find(TopicPartition{topic.name, index}) != nullptr;
  };
  const bool all_exist = std::ranges::all_of(request.topics, [&](const auto& topic) {
    return std::ranges::all_of(topic.partitions, [&](std::int32_t index) { return exists(topic, index); });
  });
  const Lookup found = all_exist ? begin(caller, request.transactional_id, request.producer)
                                 : Lookup{Error::operation_not_attempted};
  return {answer_each(request.topics, [&](const auto& topic, std::int32_t index) {
    if (found.error == Error::none && found.transaction->partitions.insert({topic.name, index}).second)
      brokers_->obstacles().transaction_has_partition(*caller.client.process, request.producer.id, topic.name,
                                                      index);
    return protocol::PartitionError{index,
                                    exists(topic, index) ? found.error : Error::unknown_topic_or_partition};
  })};
}

protocol::AddOffsetsToTxn::Response Transactions::add_offsets(const Caller& caller,
                                                              const protocol::AddOffsetsToTxn& request) {
  const Lookup found = begin(caller, request.transactional_id, request.producer);
  if (found.error == Error::none) found.transaction->groups.insert(request.group);
  return {found.error};
}

Error Transactions::verify(const std::string& transactional_id, ProducerId producer,
                           const std::function<bool(const Transaction&)>& is_included) const {
  if (coordinator_.check(coordinator_.broker()) != Error::none) return Error::coordinator_not_available;
  const auto found = transactions_.find(transactional_id);
  if (found == transactions_.end() || found->second.producer.id != producer.id)
    return Error::invalid_producer_id_mapping;
  const Transaction& transaction = found->second;
  if (transaction.producer.epoch != producer.epoch) return Error::invalid_producer_epoch;
  if (transaction.state == State::ending) return Error::coordinator_not_available;
  return is_included(transaction) ? Error::none : Error::invalid_txn_state;
}

Error Transactions::verify(const Caller& caller, const std::string& transactional_id, ProducerId producer,
                           const TopicPartition& partition) const {
  const Error error = verify(transactional_id, producer,
                             [&](const Transaction& each) { return each.partitions.contains(partition); });
  // A producer would not retry a Produce after an error about a coordinator.
  return error == Error::coordinator_not_available ? Error::not_enough_replicas
                                                   : abortable_since(11, caller, error);
}

protocol::TxnOffsetCommit::Response Transactions::commit_offsets(const Caller& caller,
                                                                 const protocol::TxnOffsetCommit& request) {
  const auto has_group = [&](const Transaction& each) { return each.groups.contains(request.group); };
  return groups_->add_to_transaction(
      caller, request,
      abortable_since(4, caller, verify(request.transactional_id, request.producer, has_group)));
}

Error Transactions::end(const Caller& caller, const protocol::EndTxn& request) {
  const auto [error, transaction] = find(caller, request.transactional_id, request.producer);
  if (error != Error::none) return error;
  if (transaction->state == State::ongoing) {
    decide(*transaction, request.commit);
    return Error::none;
  }
  if (transaction->state == State::empty || transaction->commits != request.commit)
    return Error::invalid_txn_state;
  return transaction->state == State::ending ? Error::concurrent_transactions : Error::none;
}

void Transactions::decide(Transaction& transaction, bool commit) {
  transaction.state = State::ending;
  transaction.commits = commit;
  // The markers race the producer's next request, which is a round trip away. They mostly win.
  const Duration latency = brokers_->options().latency;
  transaction.alarm.ring_by(transaction.deadline =
                                Brokers::now() + (latency / 2) + marker_delays_.up_to(2 * latency));
  if (!commit) return;
  for (const TopicPartition& place : transaction.partitions)
    logs_->on_commit_decided(place, transaction.producer.id);
  for (const std::string& group : transaction.groups)
    groups_->on_commit_decided(group, transaction.producer.id);
}

void Transactions::abort_and_fence(Transaction& transaction) {
  // Until another producer has initialised, the fenced one may still ask for the new epoch.
  transaction.last_epoch = transaction.producer.epoch++;
  decide(transaction, /*commit=*/false);
}

void Transactions::on_alarm(Transaction& transaction) {
  if (const Instant due = std::max(transaction.deadline, coordinator_.loaded_at()); due > Brokers::now()) {
    transaction.alarm.ring_by(due);
    return;
  }
  if (transaction.state == State::ongoing) {
    abort_and_fence(transaction);
    return;
  }
  const ProducerId producer = transaction.producer;
  std::erase_if(transaction.partitions, [&](const TopicPartition& place) {
    return logs_->write_marker(place, producer, transaction.commits);
  });
  std::erase_if(transaction.groups, [&](const std::string& group) {
    return groups_->write_marker(group, producer.id, transaction.commits);
  });
  if (!transaction.partitions.empty() || !transaction.groups.empty()) return;  // Until `move_coordinator`.
  transaction.state = State::ended;
  transaction.deadline = never;
  brokers_->obstacles().transaction_ended(producer.id);
}

}  // namespace tarry::sim
