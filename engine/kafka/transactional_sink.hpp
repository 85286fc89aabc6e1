#pragma once

#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>

#include "engine/kafka/transactor.hpp"
#include "engine/sinks/sink.hpp"

namespace tarry::kafka {

/// Writes a route's records and dead letters exactly once. It holds the sends until the commit that counts
/// them as finished, and makes one transaction of both, on a thread of its own.
///
/// An at-least-once route with a store has one too, for its commits alone.
class TransactionalSink final : public sinks::Sink {
 public:
  /// Throws ConfigError.
  TransactionalSink(Route route, Destination destination, Properties properties, Doorbell doorbell);
  ~TransactionalSink() override;

  void send(core::Send send, core::SteadyTime /*now*/) override { gathered_.push_back(std::move(send)); }
  /// One at a time. Without a membership, it fails.
  void commit(core::Commit commit, std::optional<Membership> membership);
  /// Throws what made its thread give up.
  std::vector<core::Result> poll(core::SteadyTime now) override;
  /// Of the commit whose results the last `poll` gave.
  std::optional<core::CommitOutcome> take_outcome() { return std::exchange(outcome_, std::nullopt); }
  /// Of that commit's writes.
  [[nodiscard]] std::span<const core::Offset> places() const { return places_; }
  void recall() override { transactor_.recall(); }
  [[nodiscard]] std::int32_t partitions() const override { return transactor_.partitions(); }

 private:
  void work();

  Doorbell doorbell_;
  Transactor transactor_;
  std::vector<core::Send> gathered_;
  std::optional<core::CommitOutcome> outcome_;
  std::vector<core::Offset> places_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<Transaction> request_;
  std::optional<Transactor::Verdict> verdict_;
  std::exception_ptr failure_;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace tarry::kafka
