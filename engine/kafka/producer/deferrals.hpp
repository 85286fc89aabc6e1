#pragma once

#include <algorithm>

#include "engine/base/types.hpp"

namespace tarry::kafka {

/// When the brokers last told a sink's producers "not now". The sends that then go unanswered are not to
/// blame. It outlasts each producer, because a quota applies to all of a client's connections.
class Deferrals {
 public:
  /// A request may have waited for `request_timeout` when it fails.
  explicit Deferrals(Duration request_timeout) : request_timeout_{request_timeout} {}

  void on_throttle(SteadyTime until) { throttled_until_ = std::max(throttled_until_, until); }
  void on_login_refused(SteadyTime now) { login_refused_at_ = now; }

  [[nodiscard]] SteadyTime throttled_until() const { return throttled_until_; }
  /// Whether one of the two explains a send that is found unanswered at this time.
  [[nodiscard]] bool explain_silence_at(SteadyTime now) const {
    const SteadyTime last = std::max(throttled_until_, login_refused_at_);
    return last != SteadyTime{} && now <= last + request_timeout_;
  }

 private:
  Duration request_timeout_;
  SteadyTime throttled_until_{};
  SteadyTime login_refused_at_{};
};

}  // namespace tarry::kafka
