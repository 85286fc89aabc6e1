#pragma once

#include "sim/faults/simulated_testbed.hpp"

namespace tarry::sim {

/// Decides when a simulated run is over, and sleeps the calling fiber until then. Call it after the last
/// fault.
///
/// A run is over when `wait_after_faults` has passed, every record is finished and committed, and no instance
/// is still shutting down. It is also over when nothing has happened for so long that the unfinished records
/// must be lost. In that case the instances that are stuck in their shutdown are recorded as failed, and an
/// unfinished workload is thrown as HarnessError.
void await_end_of_run(SimulatedTestbed& testbed);

}  // namespace tarry::sim
