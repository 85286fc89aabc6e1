#pragma once

#include <functional>
#include <string>

#include "tarry/engine.hpp"

namespace tarry::sim {

using FakeHandlerCall = std::function<void(const std::string& route_name, const Message& message)>;

/// Sets what happens in the current run when a subject delivers a record to a route's handler. A subject gets
/// that handler from `handler_for` in tarry/sim.hpp, which takes no reference to the run, so the setting is
/// global. Pass an empty function when the run ends.
void set_fake_handler(FakeHandlerCall handler);

}  // namespace tarry::sim
