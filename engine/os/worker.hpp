#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "engine/os/wake_event.hpp"

namespace tarry::os {

/// What a Worker's job sees of it.
template <typename Request, typename Answer>
class WorkerQueues {
 public:
  explicit WorkerQueues(WakeFn wake) : wake_{std::move(wake)} {}

  std::vector<Request> take_requests() {
    const std::lock_guard lock{mutex_};
    return std::exchange(requests_, {});
  }
  void answer(Answer answer) {
    const std::lock_guard lock{mutex_};
    answers_.push_back(std::move(answer));
    if (!has_news_.exchange(true)) wake_();
  }
  /// Whether its last answer has yet to be collected.
  [[nodiscard]] bool has_news() const { return has_news_; }
  /// Ends the job's sleep. It lasts as long as the job.
  WakeFn& bell() { return bell_; }

 private:
  template <typename Job>
  friend class Worker;

  WakeFn wake_;
  WakeEvent wake_event_;
  WakeFn bell_ = [this] { wake_event_.signal(); };
  std::mutex mutex_;
  std::vector<Request> requests_;
  std::vector<Answer> answers_;
  std::exception_ptr failure_;
  std::atomic<bool> has_news_ = false;
};

/// Runs a job on a thread of its own, from the first request on, for a thread that must never block.
///
/// A Job has the types Request and Answer, and `Duration step(Desk<Request, Answer>&)`, which does what there
/// is to do and returns how long it may then sleep.
template <typename Job>
class Worker {
 public:
  using Request = typename Job::Request;
  using Answer = typename Job::Answer;

  Worker(Job job, WakeFn wake) : queues_{std::move(wake)}, job_{std::move(job)} {}
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  /// Waits for the step that is under way.
  ~Worker() {
    close();
    if (thread_.joinable()) thread_.join();
  }

  void ask(Request request) {
    if (!thread_.joinable()) thread_ = std::thread{&Worker::work, this};
    const std::lock_guard lock{queues_.mutex_};
    queues_.requests_.push_back(std::move(request));
    queues_.wake_event_.signal();
  }

  /// Throws what ended the job.
  std::vector<Answer> collect() {
    if (!queues_.has_news_) return {};
    const std::lock_guard lock{queues_.mutex_};
    if (queues_.failure_) std::rethrow_exception(queues_.failure_);
    queues_.has_news_ = false;
    queues_.wake_event_.signal();
    return std::exchange(queues_.answers_, {});
  }

  /// Takes no further step.
  void close() {
    closing_ = true;
    queues_.wake_event_.signal();
  }

 private:
  void work() {
    try {
      while (!closing_) queues_.wake_event_.sleep(job_.step(queues_));
    } catch (...) {
      const std::lock_guard lock{queues_.mutex_};
      queues_.failure_ = std::current_exception();
      queues_.has_news_ = true;
      queues_.wake_();
    }
  }

  WorkerQueues<Request, Answer> queues_;
  Job job_;
  std::atomic<bool> closing_ = false;
  std::thread thread_;
};

}  // namespace tarry::os
