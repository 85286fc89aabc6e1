#pragma once

#include "props/history/spec.hpp"

namespace tarry::props {

/// The spec for a history of the first format, which has no spec, no fingerprints and no obstacles.
///
/// It has the routes as far as the events show them, and skips every check that could reach a wrong verdict.
/// `exit` always has its facts. `loss` has them unless a fault never healed, and `duplicate` if there was no
/// fault at all.
Spec spec_for_first_format(const History& history);

}  // namespace tarry::props
