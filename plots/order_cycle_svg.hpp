#pragma once

#include <span>
#include <string>

#include "props/checks/record_history.hpp"

namespace tarry::plots {

/// An inline SVG picture of an order violation. In `chain`, each record must precede the next, but the last
/// was delivered before the first. The chain must not be empty.
std::string order_cycle_svg(std::span<const props::RecordHistory* const> chain);

}  // namespace tarry::plots
