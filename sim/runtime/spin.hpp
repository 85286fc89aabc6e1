#pragma once

#include "sim/runtime/fiber_scheduler.hpp"

// Time only moves while every fiber is blocked, so a loop that waits for it without blocking would wait
// for ever. Such a fiber is made to sleep a little: to it, that is time spent on the CPU.
namespace tarry::sim {

/// Call on every clock read. Ends the run, naming the fiber, if it has done nothing else for a minute.
void charge_for_clock_read(FiberScheduler& scheduler);

/// Call when a poll with no timeout found nothing. Returns how long it should wait all the same.
Duration charge_for_fruitless_poll(SpinCounters& spin_counters, int descriptor);

}  // namespace tarry::sim
