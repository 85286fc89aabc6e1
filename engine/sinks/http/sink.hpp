#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "engine/sinks/http/transfer.hpp"
#include "engine/sinks/result_queue.hpp"
#include "engine/sinks/sink.hpp"

namespace tarry::sinks::http {

/// The sink for an HTTP target. It sends each record as the body of a POST request.
///
/// One background thread runs all the requests, over connections that stay open. Every send starts at once,
/// so the caller must limit the sends in flight and keep records in order. Every send has its result within
/// the route's `timeout`.
class Sink final : public sinks::Sink {
 public:
  /// The route must have passed `check_target`. Throws std::runtime_error if libcurl cannot be initialised.
  Sink(Route route, WakeFn wake);
  /// Aborts the requests in flight.
  ~Sink() override;

  void send(core::Send&& send, SteadyTime now) override;
  std::vector<core::SendResult> poll(SteadyTime /*now*/) override { return result_queue_.take(); }

 private:
  void run();
  void start(core::Send send);
  void report_finished();

  Route route_;
  UrlBuilder urls_{route_};
  ResultQueue result_queue_;
  Handle<CURLM, curl_multi_cleanup> multi_;
  // Only the background thread uses these two.
  ConnectionPool connections_ = make_connection_pool();
  std::list<Transfer> transfers_;  ///< Oldest first, which is also the order in which they tend to finish.

  std::mutex mutex_;  ///< Guards `queued_` and `closing_`.
  std::vector<core::Send> queued_;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace tarry::sinks::http
