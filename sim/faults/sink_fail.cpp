#include <fmt/core.h>

#include "sim/faults/injection.hpp"

namespace tarry::sim {
namespace {

class FailingSink final : public Layer {
 public:
  explicit FailingSink(Injection& injection)
      : injection_{&injection},
        random_{Simulation::current().random(fmt::format("sink-fail {}", injection.fault.at.count()))} {}

  wire::Reply handle(Connection& connection, const wire::Request& request) override {
    if (!strikes(connection, request)) return pass(connection, request);
    injection_->took_effect = true;
    if (injection_->fault.mode == SinkFailure::timeout) connection.hang();
    if (injection_->fault.mode == SinkFailure::ack_lost) {
      pass(connection, request);
      throw HangUp{};
    }
    return wire::ProduceReply{wire::Error::not_enough_replicas}.encode(wire::Produce::decode(request));
  }

 private:
  bool strikes(const Connection& connection, const wire::Request& request) {
    const Fault& fault = injection_->fault;
    if (request.api != wire::Api::produce || connection.client().host->instance == 0) return false;
    if (Simulation::current().now() >= fault.end()) return false;
    const Route* route = injection_->world.ledger.route_of({connection.client(), request.client_id},
                                                           wire::Produce::decode(request));
    return route != nullptr && (fault.route.empty() || fault.route == route->name) &&
           (fault.topic.empty() || fault.topic == route->to) && random_.chance(fault.probability);
  }

  Injection* injection_;
  Random random_;
};

}  // namespace

void inject_sink_fail(Injection& injection) {
  injection.line.until = injection.fault.end();
  injection.line.effects.leaves_unanswered = injection.fault.mode != SinkFailure::error;
  injection.world.cluster.intercept(std::make_unique<FailingSink>(injection));
}

}  // namespace tarry::sim
