#include "engine/kafka/transactional_sink.hpp"

#include <utility>

namespace tarry::kafka {

TransactionalSink::TransactionalSink(Route route, Destination destination, Properties properties,
                                     Doorbell doorbell)
    : doorbell_{std::move(doorbell)},
      transactor_{std::move(route), std::move(destination), std::move(properties)},
      thread_{&TransactionalSink::work, this} {}

TransactionalSink::~TransactionalSink() {
  {
    const std::lock_guard lock{mutex_};
    closing_ = true;
  }
  transactor_.close();
  changed_.notify_one();
  thread_.join();
}

void TransactionalSink::commit(core::Commit commit, std::optional<Membership> membership) {
  const std::lock_guard lock{mutex_};
  if (membership) {
    transactor_.resume();
    request_ = {std::exchange(gathered_, {}), std::move(commit), std::move(*membership)};
    changed_.notify_one();
    return;
  }
  verdict_ = {{}, core::CommitOutcome::failed};
  for (const core::Send& send : std::exchange(gathered_, {})) {
    verdict_->results.push_back({send.ticket, core::Outcome::returned});
  }
  doorbell_();
}

std::vector<core::Result> TransactionalSink::poll(core::SteadyTime /*now*/) {
  const std::lock_guard lock{mutex_};
  if (failure_) std::rethrow_exception(failure_);
  std::optional<Transactor::Verdict> verdict = std::exchange(verdict_, std::nullopt);
  if (!verdict) return {};
  outcome_ = verdict->outcome;
  places_ = std::move(verdict->places);
  return std::move(verdict->results);
}

void TransactionalSink::work() {
  try {
    for (;; transactor_.prepare()) {
      std::unique_lock lock{mutex_};
      changed_.wait(lock, [this] { return closing_ || request_; });
      if (closing_ || !request_) return;
      const Transaction transaction = std::move(*request_);
      request_.reset();
      lock.unlock();
      Transactor::Verdict verdict = transactor_.run(transaction);
      lock.lock();
      verdict_ = std::move(verdict);
      doorbell_();
    }
  } catch (...) {
    const std::lock_guard lock{mutex_};
    failure_ = std::current_exception();
    doorbell_();
  }
}

}  // namespace tarry::kafka
