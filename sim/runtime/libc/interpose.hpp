#pragma once

#include <dlfcn.h>

#include <cerrno>
#include <ctime>

#include "sim/runtime/simulation.hpp"

// The program defines the libc functions in this folder, so the dynamic linker binds every library to
// them. Each acts on the simulation when a fiber calls it, and is otherwise the real one.

/// libc's own definition of `function`. A macro, for the sake of the name and of one cache for each use.
#define TARRY_REAL(function)                                                  \
  ([] {                                                                       \
    static void* original = nullptr; /* A guarded static would take locks. */ \
    if (original == nullptr) original = dlsym(RTLD_NEXT, #function);          \
    return reinterpret_cast<decltype(&(function))>(original);                 \
  }())

namespace tarry::sim::libc {

inline bool simulated() { return FiberScheduler::running() != nullptr; }
inline FiberScheduler& scheduler() { return Simulation::current().scheduler(); }
inline Network& network() { return Simulation::current().network(); }

inline int fail_with(int error) {
  errno = error;
  return -1;
}

/// Rounds up, and gives `never` for a length that no run reaches.
Duration to_duration(const timespec& length);

/// When the running fiber's `clock` will show `time`, unless the clock is stepped meanwhile.
Instant to_instant(clockid_t clock, const timespec& time);

}  // namespace tarry::sim::libc
