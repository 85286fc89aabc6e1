#pragma once

#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "engine/sinks/http/transfer.hpp"
#include "engine/sinks/result_queue.hpp"
#include "engine/sinks/sink.hpp"

namespace tarry::sinks::http {

/// POSTs each record, on a thread of its own, over connections that it keeps open. Every send starts at once
/// and ends within the route's `timeout`, so the caller limits how many there are and keeps their order.
class Sink final : public sinks::Sink {
 public:
  /// Throws ConfigError.
  Sink(Route route, WakeFn wake);
  /// Breaks off the requests that are under way.
  ~Sink() override;

  void send(core::Send send, SteadyTime now) override;
  std::vector<core::SendResult> poll(SteadyTime /*now*/) override { return result_queue_.take(); }

 private:
  void work();
  void start(core::Send send);
  void collect();

  Route route_;
  ResultQueue result_queue_;
  Handle<CURLM, curl_multi_cleanup> multi_;
  std::map<CURL*, std::unique_ptr<Transfer>> transfers_;

  std::mutex mutex_;
  std::vector<core::Send> waiting_;
  bool closing_ = false;
  std::thread worker_;
};

}  // namespace tarry::sinks::http
