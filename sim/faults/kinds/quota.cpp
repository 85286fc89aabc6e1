// The fault "quota" limits the bytes that each instance may produce to each broker in a second.
//
// Like Kafka, a broker accepts the batch that goes over the quota. It then names a delay in its response, and
// reads no further request from that connection until the delay is over.

#include <map>
#include <set>

#include "sim/faults/active_fault.hpp"
#include "sim/faults/simulated_testbed.hpp"

namespace tarry::sim {
namespace {

/// Kafka averages a client's rate over this long. So a client that was idle may send that much at once.
constexpr std::chrono::seconds quota_window{10};

class Quota final : public FaultHook {
 public:
  Quota(ActiveFault& fault, SimulatedTestbed& testbed) : fault_{&fault}, testbed_{&testbed} {}

  Error before_append(Connection& connection, const ProducedBatch& batch) override {
    const Instant now = testbed_->now();
    const int instance = connection.caller().client.instance();
    // The client has given up on this request while the throttle held it.
    if (connection.is_closed_by_client() && throttle_ends_.contains({instance, now}))
      testbed_->add_event(props::Unreachable{now, now, instance, props::Unreachable::Cause::late_request});
    if (instance == 0 || now >= fault_->planned_end()) return Error::none;
    const std::chrono::duration<double> cost{static_cast<double>(batch.bytes) /
                                             static_cast<double>(fault_->plan().rate)};
    Instant& within_quota_at = within_quota_at_[{instance, connection.caller().broker}];
    within_quota_at = std::max(within_quota_at, now - quota_window) + std::chrono::ceil<Duration>(cost);
    if (within_quota_at <= now) return Error::none;

    const Instant until = std::min(within_quota_at, fault_->planned_end());
    connection.throttle(until - now);
    fault_->took_effect = true;
    throttle_ends_.emplace(instance, until);
    testbed_->add_event(props::Unreachable{now, until, instance, props::Unreachable::Cause::throttled});
    return Error::none;
  }

 private:
  ActiveFault* fault_;
  SimulatedTestbed* testbed_;
  std::map<std::pair<int, BrokerId>, Instant> within_quota_at_;  ///< By instance and broker.
  std::set<std::pair<int, Instant>> throttle_ends_;              ///< Each with its instance.
};

}  // namespace

void inject_quota(ActiveFault& fault, SimulatedTestbed& testbed) {
  testbed.cluster().add_hook(std::make_unique<Quota>(fault, testbed));
}

}  // namespace tarry::sim
