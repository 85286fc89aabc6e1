#pragma once

#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>

#include "engine/kafka/producer/transaction_runner.hpp"
#include "engine/sinks/sink.hpp"

namespace tarry::kafka {

/// Writes a route's records and dead letters exactly once. It holds the sends until the commit that counts
/// them as finished, and makes one transaction of both, on a thread of its own.
///
/// An at-least-once route with a store has one too, for its commits alone.
class TransactionalSink final : public sinks::Sink {
 public:
  /// Throws ConfigError.
  TransactionalSink(Route route, Destination destination, Properties properties, WakeFn wake);
  ~TransactionalSink() override;

  void send(core::Send send, SteadyTime /*now*/) override { gathered_.push_back(std::move(send)); }
  /// One at a time. Without a membership, it fails.
  void commit(core::Commit commit, std::optional<Membership> membership);
  /// Throws what made its thread give up.
  std::vector<core::SendResult> poll(SteadyTime now) override;
  /// Of the commit whose results the last `poll` gave.
  std::optional<core::CommitOutcome> take_outcome() { return std::exchange(outcome_, std::nullopt); }
  /// Of that commit's writes.
  [[nodiscard]] std::span<const Offset> store_offsets() const { return store_offsets_; }
  void cancel_sends() override { transaction_runner_.cancel_sends(); }
  [[nodiscard]] std::int32_t partitions() const override { return transaction_runner_.partitions(); }

 private:
  void work();

  WakeFn wake_;
  TransactionRunner transaction_runner_;
  std::vector<core::Send> gathered_;
  std::optional<core::CommitOutcome> outcome_;
  std::vector<Offset> store_offsets_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<Transaction> request_;
  std::optional<TransactionRunner::TransactionResult> verdict_;
  std::exception_ptr failure_;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace tarry::kafka
