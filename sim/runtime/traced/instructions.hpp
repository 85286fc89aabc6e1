#pragma once

#include <sched.h>

#include "sim/base/time.hpp"
#include "sim/runtime/traced/tracee.hpp"

// Two instructions would tell a program about the real machine: `rdtsc` reads a clock, and `cpuid` names the
// core and offers a random generator. The kernel can make both fault, and the simulator then emulates them.
namespace tarry::sim::traced {

/// For a process that has just loaded a program. Not every processor can do this.
void make_cpuid_fault(Tracee& tracee);

/// If the thread's SIGSEGV comes from one of the two instructions, carries it out and returns true.
bool emulate_instruction(Tracee& tracee, Duration steady_clock);

/// While this exists, switches between the simulator and the threads that it traces are cheap. Processes that
/// it starts meanwhile share its core, and their `rdtsc` faults.
///
/// Both instructions then fault in the simulator too. Otherwise each switch would rewrite two of the
/// processor's control registers, which in a virtual machine costs more than all the rest of a stop.
class ProcessorSetup {
 public:
  ProcessorSetup();
  ProcessorSetup(const ProcessorSetup&) = delete;
  ProcessorSetup& operator=(const ProcessorSetup&) = delete;
  ~ProcessorSetup();

 private:
  cpu_set_t allowed_cores_{};
};

}  // namespace tarry::sim::traced
