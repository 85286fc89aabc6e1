// The fault "delay-request" holds up the next request of one kind that an instance sends, as a proxy or a
// slow network might. The connection drops at once, so the client goes on. The request still arrives, late.

#include "sim/faults/active_fault.hpp"
#include "sim/faults/simulated_testbed.hpp"

namespace tarry::sim {
namespace {

class DelayedRequest final : public FaultHook {
 public:
  DelayedRequest(ActiveFault& fault, SimulatedTestbed& testbed) : fault_{&fault}, testbed_{&testbed} {}

  void before_request(Connection& connection) override {
    const int instance = connection.caller().client.instance();
    if (fault_->took_effect || instance == 0 ||
        protocol::name_of(connection.header().key) != fault_->plan().request)
      return;
    fault_->took_effect = true;
    const Instant now = testbed_->now();
    const Instant arrives = fault_->event().until = now + fault_->plan().lasts.value_or(Duration::zero());
    connection.close();
    testbed_->add_event(props::Unreachable{now, now, instance, props::Unreachable::Cause::disconnected});
    Simulation::current().scheduler().sleep_until(arrives);
    testbed_->add_event(
        props::Unreachable{arrives, arrives, instance, props::Unreachable::Cause::late_request});
  }

 private:
  ActiveFault* fault_;
  SimulatedTestbed* testbed_;
};

}  // namespace

void inject_delay_request(ActiveFault& fault, SimulatedTestbed& testbed) {
  testbed.cluster().add_hook(std::make_unique<DelayedRequest>(fault, testbed));
}

}  // namespace tarry::sim
