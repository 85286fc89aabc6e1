#pragma once

#include <cstdint>
#include <string>

#include "props/history/small_set.hpp"
#include "props/history/time.hpp"

namespace tarry::props {

/// What one fault can cause even in a correct subject, and so what the checks excuse because of that fault.
///
/// The code that injects a fault fills this in. The checks read only these fields and never the fault's kind,
/// so a new kind of fault needs no change to a check. Most fields say what the fault *could* do, whether or
/// not it did. `affects_all_keys` and the `stalls_` fields are set only once the fault has had that effect.
struct FaultEffects {
  /// Records may be late during the fault's window. See FaultWindows.
  bool opens_window = true;
  /// The fault is an expansion. Under key order it opens a second window, one route delay after the first.
  bool moves_keys = false;

  /// Records that the fault's instance delivered may stay uncommitted, so the next owner may repeat them.
  bool may_lose_commits = false;
  /// The target may accept a record while the acknowledgement is lost, so the sender may repeat the record.
  bool may_lose_acks = false;
  /// Any instance may be expelled from its group. Repeats are explained only for an instance that really was.
  bool may_expel = false;
  /// The fault lasts at least a session. An instance that is asked to stop during the fault may therefore
  /// exit without its last commit. Only read together with `may_expel`.
  bool outlasts_session = false;
  /// A record that is sent in the fault's last moment may take this long to reach the target.
  Duration max_transit_time{};

  /// The wall clock of the fault's instance is ahead by this much during the fault. Negative means behind.
  Duration clock_step{};

  /// Sends to the route's target fail, whatever kind of target that is.
  bool fails_sends = false;
  /// The failures are permanent refusals, so a route may give up on a record without retrying.
  bool refuses_permanently = false;
  /// Kafka may be unreachable. Sends to any topic may fail, and a route may be unable to read its source.
  bool cuts_off_kafka = false;
  /// RabbitMQ and HTTP targets may be unreachable, so sends to them may fail.
  bool cuts_off_receivers = false;

  /// The fault names one key, but a request or a connection that other keys share has failed.
  bool affects_all_keys = false;
  /// The fault names one key, but all records for these partitions of the target were made to wait.
  SmallSet<std::int32_t> stalls_partitions{};
  /// The fault kept a transaction open, and these routes were made to wait for that transaction. The fault
  /// may name a different route.
  SmallSet<std::string> stalls_routes{};
  /// The same as `may_lose_acks`, but only for these routes.
  SmallSet<std::string> routes_with_lost_acks{};
  /// These schedule routes cannot write to their stores. So they cannot commit, and may repeat records.
  SmallSet<std::string> routes_without_store{};
};

}  // namespace tarry::props
