#include "sim/subjects/operator_command.hpp"

#include "engine/commands/commands.hpp"
#include "engine/os/log.hpp"

namespace tarry::sim {

bool run_operator_command(const std::string& line, const Config& config, const std::string& value_prefix) {
  config::OperatorRequest request = config::parse_operator_request(line);
  request.value.insert(0, value_prefix);
  try {
    commands::run(request, config, {[](const std::string& output) { log::info("{}", output); }});
    return true;
  } catch (const std::runtime_error& error) {
    log::error("{}: {}", line, error.what());
    return false;
  }
}

}  // namespace tarry::sim
