#include "sim/subjects/subjects.hpp"

#include <algorithm>
#include <map>

#include "sim/scenario/route_targets.hpp"
#include "sim/scenario/text.hpp"
#include "tarry/engine.hpp"

namespace tarry::sim {
namespace {

void run_engine(Config config, const std::stop_token& stop) {
  // Routes may share a handler. Each gets its own here, so that the recorder knows which route is calling.
  for (Route& route : config.routes) {
    if (target_handler(route)) route.to = "handler:" + route.name;
  }
  Engine engine{config};
  for (const Route& route : config.routes) {
    if (target_handler(route)) engine.handler(route.name, handler_for(route));
  }
  const std::stop_callback on_stop{stop, [&] { engine.stop(); }};
  engine.run();
}

std::map<std::string, Subject>& subjects() {
  static std::map<std::string, Subject> all{{"tarry", run_engine}};
  return all;
}

/// A name must not be empty, have a capital letter, or begin or end with a blank.
bool is_valid_name(const std::string& name) {
  constexpr std::string_view blanks = " \t\n";
  return name.find_first_not_of(blanks) == 0 && name.find_last_not_of(blanks) == name.size() - 1 &&
         std::ranges::none_of(name, [](char c) { return c >= 'A' && c <= 'Z'; });
}

}  // namespace

void add_subject(const std::string& name, Subject subject) {
  if (!is_valid_name(name) || !subjects().emplace(name, std::move(subject)).second) {
    throw ConfigError{"a subject needs a name of its own, in lower case, and " + quoted_for_message(name) +
                      " is not one"};
  }
}

std::vector<std::string> subject_names() {
  std::vector<std::string> names;
  for (const auto& [name, subject] : subjects()) names.push_back(name);
  return names;
}

const Subject& find_subject(const std::string& name) { return subjects().at(name); }

}  // namespace tarry::sim
