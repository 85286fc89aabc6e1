#pragma once

/// States an invariant of the engine. It is checked in every build, because an engine whose state is wrong
/// could commit past a record that it never delivered. After an abort, the next owner continues from the last
/// commit. Never assert anything that depends on outside input: bad input gets an error.
#define TARRY_ASSERT(condition) \
  ((condition) ? static_cast<void>(0) : ::tarry::fail_assertion(#condition, __FILE__, __LINE__))

namespace tarry {

/// Logs the condition and its place, calls `ProbeHooks::on_failed_assertion`, and aborts the process.
[[noreturn, gnu::cold]] void fail_assertion(const char* condition, const char* file, int line);

}  // namespace tarry
