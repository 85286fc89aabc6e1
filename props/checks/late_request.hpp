#pragma once

#include <algorithm>

#include "props/checks/events_by_type.hpp"

namespace tarry::props {

/// Whether a request whose connection had already closed reached a broker from this instance at that time.
inline bool has_late_request(const EventsByType& events, int instance, Instant time) {
  return std::ranges::any_of(events.between<Unreachable>(time, time), [&](const Unreachable* event) {
    return event->cause == Unreachable::Cause::late_request && event->instance == instance;
  });
}

}  // namespace tarry::props
