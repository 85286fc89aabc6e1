#pragma once

#include <functional>
#include <string>

#include "tarry/engine.hpp"

namespace tarry::sim {

using FakeHandlerCall = std::function<void(const std::string& route_name, const Message& message)>;

/// Sets the function that stands behind the public `handler_for` in the current run. A subject calls
/// `handler_for` without any handle on its run, so this is global. Pass an empty function when the run ends.
void set_fake_handler(FakeHandlerCall handler);

}  // namespace tarry::sim
