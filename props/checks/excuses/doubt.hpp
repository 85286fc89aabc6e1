#pragma once

#include <cstdint>
#include <string>

#include "props/history/time.hpp"

namespace tarry::props {

/// An observed event that left an instance's deliveries in doubt. Only a doubt explains a repeat.
struct Doubt {
  enum class Cause : std::uint8_t {
    answer_lost,
    connection_broke,
    late_request,
    answer_too_slow,
    killed,
    expelled,
    commit_refused,
    commit_undone,   ///< An older commit arrived late, and set the offset back.
    commit_blocked,  ///< The instance gave up or lost its partition while its commits could not get through.
  };

  Cause cause;
  Instant t;
  int instance;  ///< Zero for any instance.
  /// The deliveries that it applies to lie between these times.
  Instant deliveries_from;
  Instant deliveries_until;

  [[nodiscard]] bool is_lost_answer() const { return cause <= Cause::answer_too_slow; }
};

/// For example "instance 1 was killed, at 70.000000 s".
std::string describe(const Doubt& doubt);

}  // namespace tarry::props
