#include "sim/runtime/simulation.hpp"

#include <fmt/core.h>
#include <sys/single_threaded.h>

#include <algorithm>
#include <utility>

namespace tarry::sim {

void Simulation::run(std::function<void()> main) {
  current_ = this;
  // glibc never sees a second thread start, so it would report a single-threaded process. libstdc++ would
  // then skip the wake-ups that only another thread could be waiting for.
  __libc_single_threaded = 0;
  scheduler_.run_until_finished(
      scheduler_.spawn(add_process(add_host("the simulator")), "main", std::move(main)));
}

Host& Simulation::add_host(std::string name, int instance) {
  return hosts_.emplace_back(Host{.name = std::move(name), .instance = instance});
}

Process& Simulation::add_process(Host& host) {
  const auto restarts = std::ranges::count(processes_, &host, &Process::host);
  const auto stream = [&](const char* purpose) {
    return random(fmt::format("{} {} {}", purpose, host.name, restarts));
  };
  return processes_.emplace_back(
      Process{.host = &host, .library_random = stream("library"), .link_jitter = stream("jitter")});
}

void Simulation::kill(Process& process) {
  scheduler_.kill(process);
  network_.close_all_of(process);
}

}  // namespace tarry::sim
