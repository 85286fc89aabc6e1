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

/// The sink for a handler target. It calls the user's function with each record, on a pool of threads.
///
/// Every send starts at once, so the caller must limit the sends in flight and keep records in order. The
/// pool grows to the largest number of sends that were ever in flight. If the handler returns, the record is
/// delivered. If it throws Reject, that is a permanent refusal. Any other exception is a failure to retry.
class HandlerSink final : public Sink {
 public:
  /// `topic` is the route's source, which the handler sees as `Message::topic`.
  HandlerSink(std::string topic, Handler handler, WakeFn wake);
  /// Waits for the handler calls that are running. Calls that have not begun are never made.
  ~HandlerSink() override;

  void send(core::Send&& send, SteadyTime now) override;
  std::vector<core::SendResult> poll(SteadyTime /*now*/) override { return result_queue_.take(); }

 private:
  void run_worker();
  [[nodiscard]] core::SendResult call_handler(const core::Send& send) const;

  std::string topic_;
  Handler handler_;
  ResultQueue result_queue_;
  std::vector<std::thread> workers_;

  std::mutex mutex_;  ///< Guards the members below.
  std::condition_variable changed_;
  std::deque<core::Send> queued_;
  std::size_t in_flight_ = 0;
  bool closing_ = false;
};

}  // namespace tarry::sinks
