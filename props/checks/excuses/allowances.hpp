#pragma once

#include "props/history/spec.hpp"

namespace tarry::props {

/// An upper bound on the memory that a buffered record takes beside its own bytes.
inline constexpr std::size_t record_overhead = 700;

/// How long a route may take to recover once an obstacle has ended. Each kind of obstacle gets one of these.
/// docs/checks.md lists them, so change both together.
struct Allowances {
  Allowances(const Route& route, const Timing& timing)
      : reconnect{timing.reconnect_backoff + std::chrono::seconds{1} + (20 * timing.round_trip)},
        // librdkafka's jitter adds up to a fifth.
        retry{route.max_backoff + (route.max_backoff / 5) + reconnect},
        start_producer{8 * timing.round_trip},
        refetch{reconnect + std::chrono::seconds{2}},
        takeover{std::chrono::seconds{5} + (40 * timing.round_trip)},
        rebalance_round{timing.session + timing.heartbeat + takeover + (2 * route.longest_call)},
        refill{std::chrono::seconds{1} + (20 * timing.round_trip) + route.time_per_record},
        heed{takeover + refill + (2 * route.longest_call)} {}

  Duration reconnect;       ///< To find a broker, connect to it and set up a producer.
  Duration retry;           ///< One backoff, and then a reconnect.
  Duration start_producer;  ///< To set up a producer while the brokers are healthy.
  /// To fetch from a new leader. librdkafka may need a second look at the metadata, a second later. Its check
  /// of the leader epoch, and then its fetch, each wait behind a long poll.
  Duration refetch;
  Duration takeover;  ///< To read a new partition's offset, and begin to fetch.
  /// For a group to take the next step: to notice a dead member, or to form a generation.
  Duration rebalance_round;
  /// To notice that the wall clock was set right. A step of the clock wakes no sleeping thread.
  Duration clock_step = std::chrono::seconds{1};
  Duration refill;  ///< To commit, or to fetch the next records of a backlog.
  Duration heed;    ///< To find a new command topic, read a command, and end the attempts that are under way.
};

}  // namespace tarry::props
