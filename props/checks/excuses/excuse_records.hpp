#pragma once

#include <span>

#include "props/checks/excuses/route_obstacles.hpp"

namespace tarry::props {

/// Sets the `excuse` of each of one route's records. Their ready times and their doubts must be known.
///
/// A record is excused by the obstacles that stood in front of it. It is also excused while it waits for
/// records that were held up: those that filled its partition's buffer, those that must precede it, and those
/// that piled up. It then names their obstacle.
void excuse_records(std::span<RecordHistory> records, const RouteObstacles& obstacles, const Spec& spec);

}  // namespace tarry::props
