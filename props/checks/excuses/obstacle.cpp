#include "props/checks/excuses/obstacle.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "props/checks/record_history.hpp"

namespace tarry::props {
namespace {

/// In the order of Obstacle::Kind. {0} is the partition, and {1} the instance.
constexpr auto descriptions = std::to_array<std::string_view>({
    "partition {0} had no owner",
    "partition {0} was being taken over",
    "instance {1} was in a rebalance",
    "instance {1} was changing its assignment",
    "instance {1} was frozen",
    "instance {1} was cut off",
    "instance {1} was throttled",
    "the network was slow",
    "a partition's leader was away",
    "a coordinator was away",
    "a topic had been deleted",
    "instance {1} had lost its session",
    "an attempt with the record failed",
    "a destination failed every attempt",
    "instance {1} was retrying a batch",
    "a connection of instance {1} hung or broke",
    "a transaction of instance {1} failed",
    "instance {1} was waiting for an attempt, before it replaced its consumer",
    "failing attempts took up the concurrency of instance {1}",
    "instance {1} was probing a failing target",
    "a transaction was left open",
    "a topic had grown",
    "the route was paused",
    "an operator's command was on its way",
    "instance {1} was keeping to the route's rate",
    "the clock of instance {1} was behind",
    "its key was sent outside any batch, because a record of it had been given up",
});
static_assert(descriptions.size() == static_cast<std::size_t>(Obstacle::Kind::isolated_send) + 1);

}  // namespace

bool is_refusal(const Obstacle& obstacle) {
  using enum Obstacle::Kind;
  constexpr std::array refusals{failed_attempt, failing_destination, retried_batch, occupied_slots, probing};
  return std::ranges::count(refusals, obstacle.kind) > 0;
}

std::string describe(const Obstacle& obstacle) {
  const std::string what = fmt::format(fmt::runtime(descriptions.at(static_cast<std::size_t>(obstacle.kind))),
                                       obstacle.partition, obstacle.instance);
  if (obstacle.end == obstacle.begin) return fmt::format("{}, at {}", what, format_instant(obstacle.begin));
  return fmt::format("{}, from {} to {}", what, format_instant(obstacle.begin),
                     obstacle.end == never ? "the end" : format_instant(obstacle.end));
}

}  // namespace tarry::props
