#pragma once

#include <sys/types.h>

#include <ctime>
#include <deque>
#include <list>
#include <map>
#include <set>
#include <string>

#include "sim/runtime/process.hpp"
#include "sim/runtime/socket.hpp"
#include "sim/runtime/traced/instructions.hpp"
#include "sim/runtime/traced/program.hpp"
#include "sim/runtime/traced/shared_memory.hpp"
#include "sim/runtime/traced/timer.hpp"

namespace tarry::sim::traced {

/// What programs tried on the network.
struct NetworkAttempts {
  std::set<std::string> refused_addresses;  ///< As "host:port", or the path of a Unix socket.
  std::set<Port> connected_ports;
  bool began_tls = false;
};

/// Runs unmodified x86-64 Linux programs inside the current Simulation. Start here to understand this folder.
///
/// A program is a tree of real processes under ptrace. Each of their threads has a fiber, and runs only while
/// that fiber does. So the seed orders them along with all other fibers, and a freeze or a kill of the
/// simulated process applies to them.
///
/// A seccomp filter stops each system call that could block, or could show something that varies. The fiber
/// then carries the call out on the simulation's clock and network, and blocks where the thread would. The
/// folder calls/ has one file for each family of calls. Files are real.
///
/// Construct it on a fiber. Its destructor kills whatever still runs.
class Tracer {
 public:
  /// Programs can connect to the `open_ports` and to their own, on loopback. Any other address is refused.
  explicit Tracer(std::set<Port> open_ports);
  Tracer(const Tracer&) = delete;
  Tracer& operator=(const Tracer&) = delete;
  ~Tracer();

  /// Starts a program as the simulated `process`. Throws as `launch` does.
  Program& start(Process& process, ProgramOptions options);

  // The rest is what all the programs of a run share.

  SharedMemory memory;
  std::set<Port> open_ports;
  NetworkAttempts attempts;
  std::vector<std::string> host_names;  ///< Those that were looked up. See name_server.hpp.
  /// A file's real time from this one on is replaced by a virtual time. Older files are the run's input.
  timespec real_start{};
  std::map<std::pair<dev_t, ino_t>, Duration> modification_times;
  std::deque<Timer> timers;

 private:
  ProcessorSetup processor_;
  std::list<Program> programs_;
};

}  // namespace tarry::sim::traced
