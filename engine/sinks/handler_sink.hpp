#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "engine/sinks/result_queue.hpp"
#include "engine/sinks/sink.hpp"
#include "tarry/engine.hpp"

namespace tarry::sinks {

/// Calls a function on a pool of threads. Every send starts at once, so the caller limits how many there are
/// and keeps their order. The pool grows to the most that were ever in flight.
class HandlerSink final : public Sink {
 public:
  HandlerSink(std::string topic, Handler handler, WakeFn wake);
  /// Waits for the calls that are running.
  ~HandlerSink() override;

  void send(core::Send send, SteadyTime now) override;
  std::vector<core::SendResult> poll(SteadyTime /*now*/) override { return result_queue_.take(); }

 private:
  void work();
  [[nodiscard]] core::SendResult call(const core::Send& send) const;

  std::string topic_;
  Handler handler_;
  ResultQueue result_queue_;
  std::vector<std::thread> workers_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<core::Send> waiting_;
  std::size_t unfinished_ = 0;
  bool closing_ = false;
};

}  // namespace tarry::sinks
