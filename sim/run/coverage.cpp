#include "sim/run/coverage.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "props/history/fields.hpp"
#include "sim/scenario/route_targets.hpp"

namespace tarry::sim {
namespace {

/// For how long after an event the subject is taken to be reacting to it.
constexpr Duration reaction_time = std::chrono::seconds{1};

std::string_view name_of_value(auto value) {
  return props::names_of(value).at(static_cast<std::size_t>(value));
}

/// The event's type, and the fields that tell its variants apart.
template <typename Event>
std::string kind_of_event(const Event& event, std::string_view type) {
  if constexpr (std::same_as<Event, props::Delivered>) {
    return std::string{event.dead_letter ? props::dead_letter_type : type};
  } else if constexpr (std::same_as<Event, props::AttemptFailed>) {
    return fmt::format("{} attempt {}{}", name_of_value(event.destination), name_of_value(event.outcome),
                       event.says_not_now ? " for now" : "");
  } else if constexpr (std::same_as<Event, props::InstanceChanged>) {
    return fmt::format("instance {}", name_of_value(event.state));
  } else if constexpr (std::same_as<Event, props::CommandRecorded>) {
    return std::string{name_of_value(event.kind)};
  } else if constexpr (requires { event.cause; }) {
    return fmt::format("{} ({})", type, name_of_value(event.cause));
  } else {
    return std::string{type};
  }
}

/// A `Fault` is only a plan, and the others come with every record or once in every run.
template <typename Event>
constexpr bool is_routine = std::same_as<Event, props::Fault> || std::same_as<Event, props::Produced> ||
                            std::same_as<Event, props::Fetched> || std::same_as<Event, props::Released> ||
                            std::same_as<Event, props::BufferPeak> || std::same_as<Event, props::RunEnded>;

/// Follows the events that concern one route, in order of time.
class RouteCoverage {
 public:
  explicit RouteCoverage(const Route& route) : route_{&route} {}

  template <typename Event>
  void add(const Event& event, std::string_view type) {
    if constexpr (!is_routine<Event>) {
      if constexpr (requires { event.route; }) {
        if (!event.route.empty() && event.route != route_->name) return;
      }
      Instant until = event.t;
      if constexpr (requires { event.until; }) until = event.until;
      add(kind_of_event(event, type), event.t, until);
    }
  }

  void report(std::set<std::string>& situations, std::set<Instant>& event_times) const {
    for (const auto& [name, kind] : kinds_) {
      for (const std::string& earlier : kind.came_after)
        situations.insert(fmt::format("{}: {} after {}", kind_of_route(*route_), name, earlier));
      event_times.insert({kind.times.front(), kind.times[kind.times.size() / 2], kind.times.back()});
    }
  }

 private:
  struct Kind {
    std::vector<Instant> times;
    Instant until{};
    std::set<std::string> came_after;
  };

  void add(const std::string& name, Instant time, Instant until) {
    Kind& own = kinds_[name];
    for (const auto& [other_name, other] : kinds_) {
      if (&other != &own && time - reaction_time <= other.until) own.came_after.insert(other_name);
    }
    own.times.push_back(time);
    own.until = name == "pause" ? never : std::max(own.until, until);
    if (name == "resume" && kinds_.contains("pause")) kinds_["pause"].until = time;
  }

  const Route* route_;
  std::map<std::string, Kind> kinds_;
};

}  // namespace

Coverage coverage_of(const Scenario& scenario, const props::HistoryIndex& index,
                     const std::map<std::string, std::uint64_t>& probes) {
  std::set<std::string> situations;
  std::set<Instant> event_times;
  for (const Route& route : scenario.config.routes) {
    RouteCoverage coverage{route};
    for (const props::Event& event : *index.history)
      std::visit([&](const auto& typed) { coverage.add(typed, props::event_types.at(event.index())); },
                 event);
    coverage.report(situations, event_times);
  }
  for (const auto& [probe, count] : probes) {
    if (count > 0) situations.insert(fmt::format("probe: {}", probe));
    if (count >= 8) situations.insert(fmt::format("probe, often: {}", probe));
  }
  return {{situations.begin(), situations.end()}, {event_times.begin(), event_times.end()}};
}

std::string kind_of_route(const Route& route) {
  constexpr std::array targets{"topic", "handler", "RabbitMQ", "HTTP"};  // In the order of TargetKind.
  return fmt::format("{}{} route",
                     route.guarantee == Guarantee::exactly_once
                         ? "exactly-once"
                         : targets.at(static_cast<std::size_t>(target_kind(route))),
                     route.schedule == Schedule::none ? "" : " schedule");
}

}  // namespace tarry::sim
