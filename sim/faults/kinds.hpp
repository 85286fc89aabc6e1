#pragma once

#include <string>
#include <vector>

namespace tarry::sim {

class Injection;

/// To add a kind, write its file, declare its function here, and give it a row in kinds.cpp.
struct FaultKind {
  std::string name;
  std::vector<std::string> required_keys;
  std::vector<std::string> optional_keys;
  void (*inject)(Injection&);
};

const std::vector<FaultKind>& fault_kinds();
/// The name must be that of one of them.
const FaultKind& find_fault_kind(const std::string& name);

void inject_rebalance(Injection& injection);
void inject_join(Injection& injection);
void inject_leave(Injection& injection);
void inject_crash(Injection& injection);
void inject_freeze(Injection& injection);
void inject_isolate(Injection& injection);
void inject_slow_network(Injection& injection);
void inject_clock_jump(Injection& injection);
void inject_expand(Injection& injection);
void inject_broker_restart(Injection& injection);
void inject_sink_fail(Injection& injection);

}  // namespace tarry::sim
