#include "sim/scenario/parse_subject.hpp"

#include "sim/scenario/parse_values.hpp"

namespace tarry::sim {
namespace {

using config::Reader;
namespace fs = std::filesystem;

const std::string& read_text_for_program(const Reader& value) {
  if (value.text().find('\0') != std::string::npos) value.fail("a program cannot be given a zero byte");
  return value.text();
}

Properties read_environment(const Reader& table) {
  Properties variables;
  for (const Reader& entry : table.entries()) {
    if (entry.key().empty() || entry.key().find_first_of(std::string_view{"=\0", 2}) != std::string::npos)
      entry.fail(fmt::format("{} cannot be the name of an environment variable", quote(entry.key())));
    variables[entry.key()] = read_text_for_program(entry);
  }
  return variables;
}

}  // namespace

std::optional<Command> read_command(const Reader& table, const fs::path& scenario_file) {
  const std::optional<Reader> value = table.find("command");
  const std::optional<Reader> folder = table.find("folder");
  if (!value) {
    if (folder) folder->fail("`folder` says where a `command` runs, and there is none");
    return std::nullopt;
  }
  Command command;
  for (const Reader& argument : table.list("command"))
    command.arguments.push_back(read_text_for_program(argument));
  if (command.arguments.empty() || command.arguments.front().empty())
    value->fail(R"(command is a program and its arguments, such as ["java", "-jar", "app.jar"])");
  const fs::path path = scenario_file.parent_path() / (folder ? folder->text() : ".");
  if (!fs::is_directory(path))
    folder.value_or(*value).fail(fmt::format("there is no folder {}", quote(path.string())));
  command.folder = fs::canonical(path);
  return command;
}

void read_subject(const Reader& root, const fs::path& scenario_file, const KnownNames& known,
                  const ParseOptions& options, Scenario& scenario) {
  scenario.command = read_command(root, scenario_file);
  if (const auto value = root.find("subject")) {
    if (scenario.command) value->fail("a scenario has either a `subject` or a `command`");
    scenario.subject = known.subjects[value->choice(known.subjects)];
  }
  if (const auto table = root.find("env")) scenario.env = read_environment(*table);
  if (!options.subject.empty() || options.command) {
    scenario.subject = options.subject;
    scenario.command = options.command;
  }
  if (scenario.command) scenario.subject = program_subject;
}

}  // namespace tarry::sim
