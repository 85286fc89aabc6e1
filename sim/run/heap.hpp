#pragma once

#include <cstddef>

// Changes how malloc behaves for the rest of the process. Call these in a forked child, before its run.
namespace tarry::sim {

/// Changes the addresses that malloc returns, their order, and the contents of fresh and freed memory. If
/// that changes a run's digest, the run depends on addresses or on uninitialized memory.
void scramble_heap();

/// Puts glibc's heap on huge pages if the run has many records. That saves a large run a third of its time.
void prepare_heap(std::size_t records);

}  // namespace tarry::sim
