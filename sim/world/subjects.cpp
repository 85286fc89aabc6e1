#include "sim/world/subjects.hpp"

#include <map>

#include "engine/config/text.hpp"
#include "tarry/engine.hpp"

namespace tarry::sim {
namespace {

void run_engine(const Config& config, const std::stop_token& stop) {
  Engine engine{config};
  const std::stop_callback on_stop{stop, [&] { engine.stop(); }};
  engine.run();
}

std::map<std::string, Subject>& subjects() {
  static std::map<std::string, Subject> all{{"tarry", run_engine}};
  return all;
}

}  // namespace

void add_subject(const std::string& name, Subject subject) {
  if (name.empty() || name != config::lower_case(config::trim(name)) ||
      !subjects().emplace(name, std::move(subject)).second) {
    throw ConfigError{"a subject needs a name of its own, in lower case, and " + config::quote(name) +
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
