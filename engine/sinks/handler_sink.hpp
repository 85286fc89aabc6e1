#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "engine/sinks/outbox.hpp"
#include "engine/sinks/sink.hpp"
#include "tarry/engine.hpp"

namespace tarry::sinks {

/// Calls a function on a pool of threads. Every send starts at once, so the caller limits how many there are
/// and keeps their order. The pool grows to the most that were ever in flight.
class HandlerSink final : public Sink {
 public:
  HandlerSink(std::string topic, Handler handler, Doorbell doorbell);
  /// Waits for the calls that are running.
  ~HandlerSink() override;

  void send(core::Send send, core::SteadyTime now) override;
  std::vector<core::Result> poll(core::SteadyTime /*now*/) override { return outbox_.take(); }

 private:
  void work();
  [[nodiscard]] core::Result call(const core::Send& send) const;

  std::string topic_;
  Handler handler_;
  Outbox outbox_;
  std::vector<std::thread> workers_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<core::Send> waiting_;
  std::size_t unfinished_ = 0;
  bool closing_ = false;
};

}  // namespace tarry::sinks
