#include "sim/base/fake_handler.hpp"

#include <utility>

#include "tarry/sim.hpp"

namespace tarry::sim {
namespace {

FakeHandlerCall fake_handler;

}  // namespace

void set_fake_handler(FakeHandlerCall handler) { fake_handler = std::move(handler); }

Handler handler_for(const Route& route) {
  return [name = route.name](const Message& message) { fake_handler(name, message); };
}

}  // namespace tarry::sim
