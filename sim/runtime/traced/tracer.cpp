#include "sim/runtime/traced/tracer.hpp"

#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <utility>

namespace tarry::sim::traced {

Tracer::Tracer(std::set<Port> ports) : open_ports{std::move(ports)} {
  syscall(SYS_clock_gettime, CLOCK_REALTIME_COARSE, &real_start);
  // A process whose parent was killed first would otherwise stay a zombie until `init` collects it.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
}

Tracer::~Tracer() {
  for (Program& program : programs_) program.kill();
  while (waitpid(-1, nullptr, WNOHANG | __WALL) > 0) {
  }
}

Program& Tracer::start(Process& process, ProgramOptions options) {
  Program& program = programs_.emplace_back(*this, process, std::move(options));
  program.start();
  return program;
}

}  // namespace tarry::sim::traced
