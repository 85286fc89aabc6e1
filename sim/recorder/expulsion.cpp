#include "sim/recorder/expulsion.hpp"

namespace tarry::sim {

bool is_left_expelled(std::span<const props::Event> events, int instance) {
  bool is_expelled = false;
  for (const props::Event& event : events) {
    if (const auto* change = std::get_if<props::InstanceChanged>(&event);
        change != nullptr && change->instance == instance)
      is_expelled = change->state == props::InstanceChanged::State::expelled;
    if (const auto* assigned = std::get_if<props::Assigned>(&event);
        assigned != nullptr && assigned->instance == instance)
      is_expelled = false;
  }
  return is_expelled;
}

}  // namespace tarry::sim
