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

/// The request and reply queues between a Worker's owner and its job. The public methods are for the job.
template <typename Request, typename Reply>
class WorkerQueues {
 public:
  explicit WorkerQueues(WakeFn wake_owner) : wake_owner_{std::move(wake_owner)} {}

  std::vector<Request> take_requests() {
    const std::lock_guard lock{mutex_};
    return std::exchange(requests_, {});
  }
  void add_reply(Reply reply) {
    const std::lock_guard lock{mutex_};
    replies_.push_back(std::move(reply));
    if (!has_replies_.exchange(true)) wake_owner_();
  }
  /// Whether there are replies that the owner has not yet taken. Taking them wakes the job.
  [[nodiscard]] bool has_replies() const { return has_replies_; }
  /// A callback that ends the job's sleep. The reference is valid for as long as the job exists.
  WakeFn& wake_job() { return wake_job_; }

 private:
  template <typename Job>
  friend class Worker;

  WakeFn wake_owner_;
  WakeEvent wake_event_;
  WakeFn wake_job_ = [this] { wake_event_.signal(); };
  std::mutex mutex_;
  std::vector<Request> requests_;
  std::vector<Reply> replies_;
  std::exception_ptr failure_;
  std::atomic<bool> has_replies_ = false;
};

/// Runs a job on its own thread, so that the owner's thread never blocks. The owner submits requests, and
/// takes the replies later. The thread starts with the first request. Only one thread may use a Worker.
///
/// A Job defines the types `Request` and `Reply`, and `Duration step(WorkerQueues<Request, Reply>&)`. The
/// Worker calls `step` in a loop. Each call does the work that is ready, and returns the longest time that
/// the thread may then sleep. An exception from `step` ends the thread.
template <typename Job>
class Worker {
 public:
  using Request = typename Job::Request;
  using Reply = typename Job::Reply;

  /// `wake_owner` is called, from the job's thread, when a reply is ready or the job has failed.
  Worker(Job job, WakeFn wake_owner) : queues_{std::move(wake_owner)}, job_{std::move(job)} {}
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  /// Waits for the current step to end.
  ~Worker() {
    close();
    if (thread_.joinable()) thread_.join();
  }

  void submit(Request request) {
    if (!thread_.joinable()) thread_ = std::thread{&Worker::work, this};
    const std::lock_guard lock{queues_.mutex_};
    queues_.requests_.push_back(std::move(request));
    queues_.wake_event_.signal();
  }

  /// Returns the replies that are ready, without waiting. If the job has failed, this throws its exception.
  std::vector<Reply> take_replies() {
    if (!queues_.has_replies_) return {};
    const std::lock_guard lock{queues_.mutex_};
    if (queues_.failure_) std::rethrow_exception(queues_.failure_);
    queues_.has_replies_ = false;
    queues_.wake_event_.signal();
    return std::exchange(queues_.replies_, {});
  }

  /// Tells the thread to exit after its current step. It does not wait.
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
      queues_.has_replies_ = true;
      queues_.wake_owner_();
    }
  }

  WorkerQueues<Request, Reply> queues_;
  Job job_;
  std::atomic<bool> closing_ = false;
  std::thread thread_;
};

}  // namespace tarry::os
