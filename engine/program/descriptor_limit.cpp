#include "engine/program/descriptor_limit.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

namespace tarry::program {

void raise_descriptor_limit(const Config& config) {
  // What a route needs with one broker. It needs more for each further broker.
  constexpr rlim_t for_delay_route = 21;
  constexpr rlim_t for_schedule_route = 29;
  rlim_t needed = 32;
  for (const Route& route : config.routes)
    needed += route.schedule == Schedule::none ? for_delay_route : for_schedule_route;

  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  if (limit.rlim_max < needed) {
    throw ConfigError{
        fmt::format("these routes need at least {} open files, and the hard limit is {}; raise it with "
                    "`ulimit -n`, or with LimitNOFILE in the systemd unit",
                    needed, limit.rlim_max)};
  }
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace tarry::program
