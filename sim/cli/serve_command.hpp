#pragma once

#include <cstdint>
#include <string>

namespace tarry::sim {

struct ServeFlags {
  std::string file;
  std::uint16_t port = 0;
};

/// `tarry-sim serve`. It ends the process with exit code 0 on SIGINT or SIGTERM, and returns only by
/// throwing.
void serve_command(const ServeFlags& flags);

}  // namespace tarry::sim
