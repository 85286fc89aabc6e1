#pragma once

#include <chrono>
#include <cstddef>

#include "tarry/config.hpp"

// What the four background jobs of a schedule route share: Restorer, Loader, EndOffsetFetcher and
// CancelScanner. Each job runs in an os::Worker.
namespace tarry::kafka {

/// What each job needs in order to create its Kafka client.
struct WorkerSettings {
  Route route;
  Properties properties;
  std::size_t prefetch_bytes;
  std::size_t routes;  ///< How many the process has.
};

/// The sleep of a job that has nothing to do until a request or a Kafka event wakes it.
inline constexpr Duration until_woken = std::chrono::hours{24};
/// A job ends its step after this many polls, so that it notices new requests and a call to `close`.
inline constexpr int max_polls_per_step = 4096;

}  // namespace tarry::kafka
