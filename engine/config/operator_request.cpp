#include "engine/config/operator_request.hpp"

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "engine/base/text.hpp"
#include "engine/base/units.hpp"
#include "engine/config/validate.hpp"
#include "engine/formats/rfc3339.hpp"

namespace tarry::config {
namespace {

using Verb = OperatorRequest::Verb;

/// A delivery id is accepted too, since logs of the target show those.
SourceName parse_source_name(const std::string& text) {
  const std::vector<std::string> parts = absl::StrSplit(text.substr(0, text.find('@')), '/');
  if (parts.size() == 3) {
    const std::int32_t partition = parse_number<std::int32_t>(parts[1]).value_or(-1);
    const std::int64_t offset = parse_number<std::int64_t>(parts[2]).value_or(-1);
    if (partition >= 0 && offset >= 0) return {parts[0], PartitionId{partition}, {offset}};
  }
  throw ConfigError{fmt::format("{} is not TOPIC/PARTITION/OFFSET, such as orders/3/17", quote(text))};
}

Timestamp parse_time(const std::string& text) {
  if (const auto time = formats::parse_rfc3339(text)) return *time;
  throw ConfigError{fmt::format("{} is not a time such as 2031-03-01T14:30:00Z", quote(text))};
}

Duration parse_length(const std::string& text) {
  const Duration length = parse_duration(text);
  if (length < Duration::zero()) throw ConfigError{fmt::format("{} is negative", quote(text))};
  return length;
}

/// Adds an option whose text `parse` converts. A ConfigError from it names the option.
CLI::Option* add_parsed(CLI::App& command, const std::string& name, auto& field, auto parse,
                        const char* help) {
  const auto store = [&field, parse, name](const std::string& text) {
    try {
      field = parse(text);
    } catch (const ConfigError& error) {
      throw CLI::ValidationError{name, error.what()};
    }
  };
  return command.add_option_function<std::string>(name, store, help);
}

class Subcommands {
 public:
  Subcommands(OperatorRequest& request, std::function<void(CLI::App&)> add_shared)
      : request_{&request}, add_shared_{std::move(add_shared)} {}

  void add_to(CLI::App& app) const {
    add_json(add(app, Verb::status, "status", "Show each partition's owner, lag and stuck records"));
    add_wait(add(app, Verb::pause, "pause", "Make a route send nothing until it is resumed"));
    add_wait(add(app, Verb::resume, "resume", "Let a paused route send again"));
    CLI::App& skip = add_wait(add(app, Verb::skip, "skip", "Give up on a record, and dead-letter it"));
    add_parsed(skip, "RECORD", request_->source, parse_source_name, "TOPIC/PARTITION/OFFSET")->required();
    skip.add_flag("--drop", request_->drop, "Drop it instead");
    add_redrive(add(app, Verb::redrive, "redrive", "Send a route's dead letters through it again"));

    CLI::App& schedules = *app.add_subcommand("schedules", "List, add, cancel or fire schedules");
    schedules.require_subcommand(1);
    CLI::App& list = add_json(add(schedules, Verb::list, "list", "Show the pending schedules"));
    add_key(list, "Only those with this key");
    add_parsed(list, "--due-within", request_->due_within, parse_length,
               "Only those due this soon, such as 1h");
    add_new_schedule(add_wait(add(schedules, Verb::add, "add", "Write a schedule to the route's source")));
    add_schedule_name(
        add_wait(add(schedules, Verb::cancel, "cancel", "End a pending schedule without sending it")));
    add_schedule_name(add_wait(add(schedules, Verb::fire, "fire", "Send a pending schedule now")));
  }

 private:
  CLI::App& add(CLI::App& parent, Verb verb, const char* name, const char* help) const {
    CLI::App& command = *parent.add_subcommand(name, help);
    command.callback([request = request_, verb] { request->verb = verb; });
    add_shared_(command);
    command.add_option("--route", request_->route, "The route's name, if there are several");
    return command;
  }

  CLI::App& add_json(CLI::App& command) const {
    command.add_flag("--json", request_->json, "Print one JSON object a line");
    return command;
  }

  CLI::App& add_wait(CLI::App& command) const {
    add_parsed(command, "--wait", request_->wait, parse_length,
               "How long to wait for the effect (default: 10s)");
    return command;
  }

  // CLI11 would turn an empty text into an empty optional, but a key may be empty.
  CLI::Option* add_key(CLI::App& command, const char* help) const {
    return add_parsed(command, "--key", request_->key, std::identity{}, help);
  }

  void add_new_schedule(CLI::App& command) const {
    add_key(command, "The record's key")->required();
    command.add_option("--id", request_->id,
                       "Its schedule id, which replaces a pending schedule of that key and id");
    command.add_option("--value", request_->value, "The record's value");
    CLI::App& when = *command.add_option_group("When it is due")->require_option(1);
    add_parsed(when, "--delay", request_->delay, parse_length, "After this long, such as 15m");
    add_parsed(when, "--due", request_->due, parse_time, "At this time, such as 2031-03-01T14:30:00Z");
  }

  void add_schedule_name(CLI::App& command) const {
    CLI::App& which = *command.add_option_group("Which schedule")->require_option(1, 2);
    CLI::Option* key = add_key(which, "Its key");
    CLI::Option* id = which.add_option("--id", request_->id, "Its schedule id")->needs(key);
    key->needs(id);
    add_parsed(which, "--source", request_->source, parse_source_name, "Instead, its TOPIC/PARTITION/OFFSET")
        ->excludes(key, id);
  }

  void add_redrive(CLI::App& command) const {
    const auto parse_since = [request = request_](const std::string& text) -> std::optional<Timestamp> {
      if (text.find('-') != std::string::npos) return parse_time(text);
      request->since_ago = parse_length(text);
      return std::nullopt;
    };
    add_parsed(command, "--since", request_->since, parse_since,
               "Only those dead-lettered since this time, or in the last 2h, say");
    add_key(command, "Only those with this key");
    const auto parse_rate = [](const std::string& text) {
      const double rate = parse_number<double>(text).value_or(0);
      if (rate >= min_rate && rate <= max_rate) return rate;
      throw ConfigError{fmt::format("{} is not a number from {} to {}", quote(text), min_rate, max_rate)};
    };
    add_parsed(command, "--rate", request_->rate, parse_rate, "The most to send in a second");
    command.add_flag("--dry-run", request_->dry_run, "Only show what would be sent");
  }

  OperatorRequest* request_;
  std::function<void(CLI::App&)> add_shared_;
};

void check_route_can_do(const OperatorRequest& request, const Route& route) {
  const auto refuse = [&](std::string_view cause) {
    throw ConfigError{fmt::format("the route {} {}", quote(route.name), cause)};
  };
  const Verb verb = request.verb;
  if (route.schedule == Schedule::none && verb >= Verb::list && verb <= Verb::fire)
    refuse("has no `schedule`");
  if (request.source && request.source->topic != route.from)
    refuse(fmt::format("reads {}, and not {}", quote(route.from), quote(request.source->topic)));
  if (!route.dead_letter.empty()) return;
  if (verb == Verb::skip && !request.drop)
    refuse("has no `dead_letter` topic. Give it one, or lose the record with --drop");
  if (verb == Verb::redrive) refuse("has no `dead_letter` topic");
}

}  // namespace

void add_operator_commands(CLI::App& app, OperatorRequest& request,
                           const std::function<void(CLI::App&)>& add_shared) {
  Subcommands{request, add_shared}.add_to(app);
}

OperatorRequest parse_operator_request(const std::string& text) {
  CLI::App app;
  app.require_subcommand(1)->set_help_flag();
  OperatorRequest request;
  add_operator_commands(app, request, [](CLI::App&) {});
  try {
    app.parse(text);
  } catch (const CLI::ParseError& error) {
    if (!app.get_subcommands().empty()) throw ConfigError{error.what()};
    throw ConfigError{
        fmt::format("{} does not begin with status, pause, resume, skip, redrive or schedules", quote(text))};
  }
  return request;
}

std::vector<const Route*> routes_for(const OperatorRequest& request, const Config& config) {
  std::vector<std::string> names;
  std::vector<const Route*> routes;
  for (const Route& route : config.routes) {
    names.push_back(route.name);
    if (request.route.value_or(route.name) == route.name) routes.push_back(&route);
  }
  if (routes.empty()) {
    const std::string name = request.route.value_or("");
    throw ConfigError{fmt::format("there is no route {}{}", quote(name), suggestion_or_list(name, names))};
  }
  if (request.verb == Verb::status) return routes;
  if (routes.size() > 1)
    throw ConfigError{fmt::format("say which route with --route: {}", fmt::join(names, ", "))};
  check_route_can_do(request, *routes.front());
  return routes;
}

}  // namespace tarry::config
