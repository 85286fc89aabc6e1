#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "engine/os/alarm.hpp"

namespace tarry::os {

/// What a Worker's job sees of it.
template <typename Request, typename Answer>
class Desk {
 public:
  explicit Desk(Doorbell doorbell) : doorbell_{std::move(doorbell)} {}

  std::vector<Request> take_requests() {
    const std::lock_guard lock{mutex_};
    return std::exchange(requests_, {});
  }
  void answer(Answer answer) {
    const std::lock_guard lock{mutex_};
    answers_.push_back(std::move(answer));
    if (!has_news_.exchange(true)) doorbell_();
  }
  /// Whether its last answer has yet to be collected.
  [[nodiscard]] bool has_news() const { return has_news_; }
  /// Ends the job's sleep. It lasts as long as the job.
  Doorbell& bell() { return bell_; }

 private:
  template <typename Job>
  friend class Worker;

  Doorbell doorbell_;
  Alarm alarm_;
  Doorbell bell_ = [this] { alarm_.ring(); };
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

  Worker(Job job, Doorbell doorbell) : desk_{std::move(doorbell)}, job_{std::move(job)} {}
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  /// Waits for the step that is under way.
  ~Worker() {
    close();
    if (thread_.joinable()) thread_.join();
  }

  void ask(Request request) {
    if (!thread_.joinable()) thread_ = std::thread{&Worker::work, this};
    const std::lock_guard lock{desk_.mutex_};
    desk_.requests_.push_back(std::move(request));
    desk_.alarm_.ring();
  }

  /// Throws what ended the job.
  std::vector<Answer> collect() {
    if (!desk_.has_news_) return {};
    const std::lock_guard lock{desk_.mutex_};
    if (desk_.failure_) std::rethrow_exception(desk_.failure_);
    desk_.has_news_ = false;
    desk_.alarm_.ring();
    return std::exchange(desk_.answers_, {});
  }

  /// Takes no further step.
  void close() {
    closing_ = true;
    desk_.alarm_.ring();
  }

 private:
  void work() {
    try {
      while (!closing_) desk_.alarm_.sleep(job_.step(desk_));
    } catch (...) {
      const std::lock_guard lock{desk_.mutex_};
      desk_.failure_ = std::current_exception();
      desk_.has_news_ = true;
      desk_.doorbell_();
    }
  }

  Desk<Request, Answer> desk_;
  Job job_;
  std::atomic<bool> closing_ = false;
  std::thread thread_;
};

}  // namespace tarry::os
