#include "engine/kafka/producer/transactional_sink.hpp"

#include <utility>

namespace tarry::kafka {

TransactionalSink::TransactionalSink(Route route, Destination destination, Properties properties, WakeFn wake)
    : wake_{std::move(wake)},
      transaction_runner_{std::move(route), std::move(destination), std::move(properties)},
      thread_{&TransactionalSink::work, this} {}

TransactionalSink::~TransactionalSink() {
  {
    const std::lock_guard lock{mutex_};
    closing_ = true;
  }
  transaction_runner_.close();
  changed_.notify_one();
  thread_.join();
}

void TransactionalSink::commit(core::Commit commit, std::optional<GroupMembership> membership) {
  const std::lock_guard lock{mutex_};
  if (membership) {
    transaction_runner_.resume();
    request_ = {std::exchange(held_sends_, {}), std::move(commit), std::move(*membership)};
    changed_.notify_one();
    return;
  }
  result_ = {{}, core::CommitOutcome::failed};
  for (const core::Send& send : std::exchange(held_sends_, {})) {
    result_->results.push_back({send.id, core::SendOutcome::requeued});
  }
  wake_();
}

std::vector<core::SendResult> TransactionalSink::poll(SteadyTime /*now*/) {
  const std::lock_guard lock{mutex_};
  if (failure_) std::rethrow_exception(failure_);
  std::optional<TransactionResult> result = std::exchange(result_, std::nullopt);
  if (!result) return {};
  store_offsets_ = std::move(result->store_offsets);
  outcome_ = {result->outcome, store_offsets_, result->headroom};
  return std::move(result->results);
}

void TransactionalSink::work() {
  try {
    for (;; transaction_runner_.prepare()) {
      std::unique_lock lock{mutex_};
      changed_.wait(lock, [this] { return closing_ || request_; });
      if (closing_ || !request_) return;
      const Transaction transaction = std::move(*request_);
      request_.reset();
      lock.unlock();
      TransactionResult result = transaction_runner_.run(transaction);
      lock.lock();
      result_ = std::move(result);
      wake_();
    }
  } catch (...) {
    const std::lock_guard lock{mutex_};
    failure_ = std::current_exception();
    wake_();
  }
}

}  // namespace tarry::kafka
