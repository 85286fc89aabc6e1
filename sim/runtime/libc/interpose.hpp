#pragma once

#include <dlfcn.h>

#include <cerrno>
#include <ctime>

#include "sim/runtime/simulation.hpp"

// How unmodified libraries come to run on the simulation.
//
// The files in this folder define functions with the names of libc's own, such as `clock_gettime`,
// `pthread_create` and `poll`. The dynamic linker looks for a symbol in the program before it looks in any
// library. So librdkafka, libcurl, libstdc++ and the engine all call these definitions. This is known as
// interposition.
//
// Each definition acts on the simulation if a fiber calls it or, for a function that takes a descriptor, if
// the descriptor is simulated. Otherwise it calls libc's definition, so the rest of the program works as
// usual.
//
// Only the functions that the libraries need are replaced, and only as fully as they need. A function that is
// missing here would reach the real machine and make runs unrepeatable, so imports_test.sh checks the
// libraries' imports against this folder.

/// A pointer to libc's own definition of `function`. This is a macro because it needs the function's name as
/// a string, and a cached pointer for each use. The cache is filled by hand, because the guard of a
/// dynamically initialised static could call the very lock functions that are being replaced.
#define TARRY_REAL(function)                                         \
  ([] {                                                              \
    static void* original = nullptr;                                 \
    if (original == nullptr) original = dlsym(RTLD_NEXT, #function); \
    return reinterpret_cast<decltype(&(function))>(original);        \
  }())

namespace tarry::sim::libc {

/// Whether the caller is simulated code.
inline bool on_fiber() { return FiberScheduler::running() != nullptr; }
inline FiberScheduler& scheduler() { return Simulation::current().scheduler(); }
inline Network& network() { return Simulation::current().network(); }

/// Fails as a libc call does: sets `errno` and returns -1.
inline int fail_with(int error) {
  errno = error;
  return -1;
}

/// Rounds up to whole microseconds. Returns `never` for a length that no run could reach.
Duration to_duration(const timespec& length);

/// The virtual time at which the running fiber's `clock` will show `time`, unless that clock jumps before
/// then.
Instant to_instant(clockid_t clock, const timespec& time);

}  // namespace tarry::sim::libc
