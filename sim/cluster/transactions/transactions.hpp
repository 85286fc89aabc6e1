#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "sim/cluster/groups/groups.hpp"
#include "sim/protocol/messages/transactions.hpp"

namespace tarry::sim {

/// The transaction coordinator. There is one for all transactional ids.
///
/// EndTxn is answered once the outcome is decided. The markers follow a moment later, and each waits for its
/// partition to have a leader. Until all are written, the producer cannot begin its next transaction.
class Transactions {
 public:
  Transactions(Brokers& brokers, Logs& logs, Groups& groups);

  [[nodiscard]] const Coordinator& coordinator() const { return coordinator_; }
  /// Call this after a broker has stopped or started, and after the other owners have been told.
  void move_coordinator();

  protocol::InitProducerId::Response init_producer_id(const Caller& caller,
                                                      const protocol::InitProducerId& request);
  protocol::AddPartitionsToTxn::Response add_partitions(const Caller& caller,
                                                        const protocol::AddPartitionsToTxn& request);
  protocol::AddOffsetsToTxn::Response add_offsets(const Caller& caller,
                                                  const protocol::AddOffsetsToTxn& request);
  protocol::TxnOffsetCommit::Response commit_offsets(const Caller& caller,
                                                     const protocol::TxnOffsetCommit& request);
  Error end(const Caller& caller, const protocol::EndTxn& request);
  /// What a leader asks before it appends a transaction's first batch. The result is for the Produce.
  [[nodiscard]] Error verify(const Caller& caller, const std::string& transactional_id,
                             protocol::ProducerId producer, const TopicPartition& partition) const;

 private:
  enum class State : std::uint8_t { empty, ongoing, ending, ended };

  /// What the coordinator knows about one transactional id.
  struct Transaction {
    explicit Transaction(Transactions& owner) : alarm{[this, &owner] { owner.on_alarm(*this); }} {}

    protocol::ProducerId producer{};
    std::int16_t last_epoch = -1;  ///< To recognise a repeated request for the next epoch.
    Duration timeout{};
    State state = State::empty;
    bool commits = false;  ///< The outcome, when the transaction is ending or has ended.
    /// While it is ongoing, when it times out. While it is ending, when its markers are due.
    Instant deadline = never;
    std::set<TopicPartition> partitions{};  ///< Those that have no marker yet, and likewise the groups.
    std::set<std::string> groups{};
    Alarm alarm;
  };

  struct Lookup {
    Error error = Error::none;
    Transaction* transaction = nullptr;
  };

  [[nodiscard]] Error check_coordinator(const Caller& caller) const;
  /// The producer's transaction, for a request to the coordinator.
  Lookup find(const Caller& caller, const std::string& transactional_id, protocol::ProducerId producer);
  /// The same, for a request that adds to the transaction, and so may begin it.
  Lookup begin(const Caller& caller, const std::string& transactional_id, protocol::ProducerId producer);
  /// For the owner of a partition or a group, which sees only whether it is in the transaction.
  [[nodiscard]] Error verify(const std::string& transactional_id, protocol::ProducerId producer,
                             const std::function<bool(const Transaction&)>& is_included) const;
  void decide(Transaction& transaction, bool commit);
  void abort_and_fence(Transaction& transaction);
  void on_alarm(Transaction& transaction);

  Brokers* brokers_;
  Logs* logs_;
  Groups* groups_;
  Coordinator coordinator_;
  std::map<std::string, Transaction> transactions_;
  Random marker_delays_;
  std::int64_t next_producer_id_ = 0;
};

}  // namespace tarry::sim
