#include "sim/world/subjects.hpp"

#include <map>

#include "tarry/engine.hpp"

namespace tarry::sim {
namespace {

void run_engine(const Config& config, const std::stop_token& stop) {
  Engine engine{config};
  const std::stop_callback on_stop{stop, [&] { engine.stop(); }};
  engine.run();
}

const std::map<std::string, Subject>& subjects() {
  static const std::map<std::string, Subject> all{{"tarry", run_engine}};
  return all;
}

}  // namespace

std::vector<std::string> subject_names() {
  std::vector<std::string> names;
  for (const auto& [name, subject] : subjects()) names.push_back(name);
  return names;
}

const Subject& find_subject(const std::string& name) { return subjects().at(name); }

}  // namespace tarry::sim
