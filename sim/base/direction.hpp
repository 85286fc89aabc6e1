#pragma once

#include <cstdint>

namespace tarry::sim {

/// Which way traffic goes on a connection, as the client sees it.
enum class Direction : std::uint8_t { in, out };

}  // namespace tarry::sim
