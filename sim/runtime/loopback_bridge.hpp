#pragma once

#include <poll.h>

#include <chrono>
#include <list>
#include <string>
#include <vector>

#include "sim/runtime/simulation.hpp"

namespace tarry::sim {

/// Lets real programs connect to simulated servers. It listens on real loopback ports, and passes each
/// connection on to the same port of the simulated network. It also holds the simulation to real time, which
/// a run that uses it therefore cannot be repeated in.
///
/// Construct it outside the simulation. It must outlive `Simulation::run`.
class LoopbackBridge final : Pacer {
 public:
  /// Listens on `count` ports from `first` on or, if that is 0, on any free ones. Throws std::system_error.
  LoopbackBridge(Port first, int count);
  LoopbackBridge(const LoopbackBridge&) = delete;
  LoopbackBridge& operator=(const LoopbackBridge&) = delete;
  ~LoopbackBridge();

  [[nodiscard]] const std::vector<Port>& ports() const { return ports_; }
  /// From now on the simulation runs in real time, and the connections appear to come from `clients`.
  void attach(Simulation& simulation, Process& clients);

 private:
  struct Link {
    int descriptor;
    Socket* socket;
  };

  Instant wait_until(Instant deadline) override;
  void exchange() override;
  void listen_at(Port port);
  /// Moves what bytes it can in both directions. Returns false once either side has closed.
  bool relay(const Link& link);

  std::vector<int> listeners_;
  std::vector<Port> ports_;
  std::list<Link> links_;
  std::vector<char> buffer_ = std::vector<char>(std::size_t{1} << 18U);
  Simulation* simulation_ = nullptr;
  Process* clients_ = nullptr;
  std::chrono::steady_clock::time_point start_;
};

}  // namespace tarry::sim
