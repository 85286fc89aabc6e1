// A pause stands in front of all of a route's records. Any command takes a while to reach the instances.

#include <utility>

#include "props/checks/excuses/find_obstacles.hpp"
#include "props/checks/excuses/windows.hpp"

namespace tarry::props {
namespace {

/// The periods in which an instance may be unable to read a command, or to call an attempt back.
Windows periods_out_of_reach(const ObstacleSearch& search, Duration max_gap) {
  std::vector<Window> windows;
  for (const Obstacle& obstacle : search.found) {
    if (obstacle.fails_sends || obstacle.blocks_commits ||
        obstacle.kind == Obstacle::Kind::broken_connection ||
        obstacle.kind == Obstacle::Kind::open_transaction)
      windows.push_back({obstacle.begin, obstacle.allowance_end()});
  }
  for (const LeaderAway* leader : search.events.all<LeaderAway>())
    windows.push_back({leader->t, saturating_add(leader->until, search.allowances.retry)});
  return {std::move(windows), max_gap};
}

/// An instance that is given partitions sends nothing until it has read the commands that their last owner
/// knew.
void add_catching_up(ObstacleSearch& search, const Obstacle& command, const Windows& out_of_reach) {
  for (const Assigned* assigned :
       search.events.between<Assigned>(command.begin - search.allowances.takeover, command.allowance_end())) {
    if (assigned->route != search.route.name) continue;
    const Instant begin = std::max(assigned->t, command.begin);
    search.found.push_back({Obstacle::Kind::command, begin,
                            out_of_reach.excuse_at(begin, begin + command.allowance).until,
                            search.allowances.takeover, Obstacle::Scope::all, 0, assigned->instance});
  }
}

/// The route may have been paused, so an instance that cannot read the command topic cannot take over.
void add_for_unreadable_commands(ObstacleSearch& search) {
  for (const LeaderAway* leader : search.events.all<LeaderAway>()) {
    if (leader->topic != search.route.command_topic) continue;
    for (const Assigned* assigned :
         search.events.between<Assigned>(leader->t - search.allowances.takeover, leader->until)) {
      if (assigned->route != search.route.name) continue;
      search.found.push_back({Obstacle::Kind::leader_away, std::max(assigned->t, leader->t), leader->until,
                              search.allowances.takeover, Obstacle::Scope::all, 0, assigned->instance});
    }
  }
}

}  // namespace

void find_command_obstacles(ObstacleSearch& search) {
  using enum CommandRecorded::Kind;
  add_for_unreadable_commands(search);
  if (search.events.all<CommandRecorded>().empty()) return;
  const Duration time_to_heed = search.allowances.heed;
  const Windows out_of_reach = periods_out_of_reach(search, time_to_heed);
  Obstacle* open_pause = nullptr;
  for (const CommandRecorded* command : search.events.all<CommandRecorded>()) {
    if (command->route != search.route.name) continue;
    const Instant in_reach = out_of_reach.excuse_at(command->t, command->t + time_to_heed).until;
    const Obstacle& on_its_way = search.found.emplace_back(
        Obstacle{Obstacle::Kind::command, command->t, in_reach, time_to_heed, Obstacle::Scope::named});
    search.commands[command] = &on_its_way;
    add_catching_up(search, on_its_way, out_of_reach);
    if (command->kind == pause && open_pause == nullptr)
      open_pause = &search.found.emplace_back(
          Obstacle{Obstacle::Kind::paused, command->t, never, search.allowances.takeover});
    if (command->kind == resume && open_pause != nullptr) std::exchange(open_pause, nullptr)->end = in_reach;
  }
}

}  // namespace tarry::props
