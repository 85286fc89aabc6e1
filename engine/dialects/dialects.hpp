#pragma once

#include "engine/core/schedule/entry.hpp"

// The conventions by which a record's headers say when it is due.
namespace tarry::dialects {

inline constexpr std::string_view due_header = "tarry-due";
inline constexpr std::string_view delay_header = "tarry-delay";
inline constexpr std::string_view id_header = "tarry-id";
inline constexpr std::string_view cancel_header = "tarry-cancel";

/// Of a route that has a `schedule`. It may be used on several threads at once.
core::Dialect dialect_of(const Route& route);

}  // namespace tarry::dialects
