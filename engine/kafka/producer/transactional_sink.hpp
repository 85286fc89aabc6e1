#pragma once

#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>

#include "engine/kafka/producer/transaction_runner.hpp"
#include "engine/sinks/sink.hpp"

namespace tarry::kafka {

/// The sink that writes a route's records and dead letters to Kafka exactly once. It holds the sends until
/// the commit that marks them as finished, and then writes both in one transaction. A TransactionRunner does
/// that on the sink's own thread.
///
/// An at-least-once schedule route also has one, which gets no sends. It makes each commit atomic with that
/// commit's writes to the store.
class TransactionalSink final : public sinks::Sink {
 public:
  /// Throws ConfigError.
  TransactionalSink(Route route, Destination destination, Properties properties, WakeFn wake);
  ~TransactionalSink() override;

  void send(core::Send&& send, SteadyTime /*now*/) override { held_sends_.push_back(std::move(send)); }
  /// Starts a transaction with the held sends. Do not call it again until `take_outcome` has returned the
  /// outcome. Without a membership, the commit fails and the sends are requeued.
  void commit(core::Commit commit, std::optional<GroupMembership> membership);
  /// The results of a transaction's sends, once it has ended. If the sink's thread has failed, this throws
  /// its exception.
  std::vector<core::SendResult> poll(SteadyTime now) override;
  /// The commit's outcome. It is returned once, after `poll` has found the transaction ended, and is valid
  /// until the next `poll`.
  std::optional<core::CommitFinished> take_outcome() { return std::exchange(outcome_, std::nullopt); }
  void cancel_sends() override { transaction_runner_.cancel_sends(); }
  void replace_producers() override { transaction_runner_.replace_producer(); }
  [[nodiscard]] std::int32_t partitions() const override { return transaction_runner_.partitions(); }

 private:
  void work();

  WakeFn wake_;
  TransactionRunner transaction_runner_;
  std::vector<core::Send> held_sends_;
  std::optional<core::CommitFinished> outcome_;
  std::vector<Offset> store_offsets_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<Transaction> request_;
  std::optional<TransactionResult> result_;
  std::exception_ptr failure_;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace tarry::kafka
