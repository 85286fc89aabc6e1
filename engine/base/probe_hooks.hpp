#pragma once

#include <string_view>

namespace tarry {

/// How a test harness watches the engine from inside its own process. The hooks only observe: no decision of
/// the engine depends on them. Set them before any engine starts.
struct ProbeHooks {
  /// Makes each route verify its whole state after every event, which costs too much for production.
  bool check_invariants = false;
  /// Called with the text that is logged for a failed assertion. The process aborts if the call returns.
  void (*on_failed_assertion)(std::string_view message) = nullptr;
};

inline ProbeHooks probe_hooks;

}  // namespace tarry
