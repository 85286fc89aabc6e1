#include "sim/faults/registry.hpp"

#include <map>
#include <type_traits>

#include "sim/faults/simulated_testbed.hpp"

// One line for each kind of fault: its name in scenario files, its function in kinds/, and the type of
// testbed that the function takes. Live runs refuse the kinds that need a SimulatedTestbed. The keys of each
// kind are listed in sim/scenario/fault_kinds.cpp.
#define TARRY_FOR_EACH_FAULT(FAULT)                              \
  FAULT("broker-restart", inject_broker_restart, Testbed)        \
  FAULT("clock-jump", inject_clock_jump, SimulatedTestbed)       \
  FAULT("command", inject_command, SimulatedTestbed)             \
  FAULT("crash", inject_crash, Testbed)                          \
  FAULT("delay-request", inject_delay_request, SimulatedTestbed) \
  FAULT("expand", inject_expand, Testbed)                        \
  FAULT("freeze", inject_freeze, Testbed)                        \
  FAULT("isolate", inject_isolate, SimulatedTestbed)             \
  FAULT("join", inject_join, Testbed)                            \
  FAULT("leave", inject_leave, Testbed)                          \
  FAULT("quota", inject_quota, SimulatedTestbed)                 \
  FAULT("rebalance", inject_rebalance, Testbed)                  \
  FAULT("recreate", inject_recreate, SimulatedTestbed)           \
  FAULT("rolling-restart", inject_rolling_restart, Testbed)      \
  FAULT("sink-fail", inject_sink_fail, SimulatedTestbed)         \
  FAULT("slow-network", inject_slow_network, SimulatedTestbed)

namespace tarry::sim {

// NOLINTNEXTLINE(bugprone-macro-parentheses): a type cannot be put in parentheses.
#define TARRY_DECLARE_FAULT(kind, function, TestbedType) void function(ActiveFault&, TestbedType&);
TARRY_FOR_EACH_FAULT(TARRY_DECLARE_FAULT)

namespace {

struct Injector {
  std::function<void(ActiveFault&, Testbed&)> inject;
  bool works_live;
};

template <typename TestbedType>
Injector make_injector(void (*function)(ActiveFault&, TestbedType&)) {
  return {.inject = [function](ActiveFault& fault,
                               Testbed& testbed) { function(fault, dynamic_cast<TestbedType&>(testbed)); },
          .works_live = std::is_same_v<TestbedType, Testbed>};
}

const Injector& injector_for(const std::string& kind) {
#define TARRY_LIST_FAULT(kind, function, TestbedType) {kind, make_injector(function)},
  static const std::map<std::string, Injector> injectors{TARRY_FOR_EACH_FAULT(TARRY_LIST_FAULT)};
  return injectors.at(kind);
}

}  // namespace

void inject(ActiveFault& fault, Testbed& testbed) { injector_for(fault.plan().kind).inject(fault, testbed); }

bool can_inject_live(const std::string& kind) { return injector_for(kind).works_live; }

}  // namespace tarry::sim
