#pragma once

#include <cstddef>

// Both are for a forked child, before its run.
namespace tarry::sim {

/// Changes the addresses that malloc gives, their order, and what is in fresh and in freed memory.
void scramble_heap();

/// Puts a large run's heap on huge pages, which saves it a third of its time.
void prepare_heap(std::size_t records);

}  // namespace tarry::sim
