#pragma once

#include <string>
#include <vector>

namespace tarry::sim {

class ActiveFault;

void inject(ActiveFault& active_fault);

void inject_rebalance(ActiveFault& active_fault);
void inject_join(ActiveFault& active_fault);
void inject_leave(ActiveFault& active_fault);
void inject_crash(ActiveFault& active_fault);
void inject_freeze(ActiveFault& active_fault);
void inject_isolate(ActiveFault& active_fault);
void inject_slow_network(ActiveFault& active_fault);
void inject_clock_jump(ActiveFault& active_fault);
void inject_expand(ActiveFault& active_fault);
void inject_broker_restart(ActiveFault& active_fault);
void inject_sink_fail(ActiveFault& active_fault);

}  // namespace tarry::sim
