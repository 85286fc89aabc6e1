// Reads one JSON object a line, and prints each field that any of them has, sorted, as "late_ms.p50 number".
// An event of a history has its type in front, as in "delivered.route string".

#include <cstdlib>
#include <iostream>
#include <nlohmann/json.hpp>
#include <set>
#include <string>

namespace {

void collect_fields(const std::string& path, const nlohmann::json& value, std::set<std::string>& fields) {
  if (!path.empty()) fields.insert(path + ' ' + value.type_name());
  if (path == "probes") return;  // Its keys name situations inside the engine, which may change.
  if (value.is_array()) {
    for (const nlohmann::json& element : value) collect_fields(path + "[]", element, fields);
  } else if (value.is_object()) {
    const std::string prefix = path.empty() ? "" : path + '.';
    for (const auto& [name, member] : value.items()) collect_fields(prefix + name, member, fields);
  }
}

}  // namespace

int main() {
  try {
    std::set<std::string> fields;
    for (std::string line; std::getline(std::cin, line);) {
      const auto object = nlohmann::json::parse(line);
      collect_fields(object.value("type", ""), object, fields);
    }
    for (const std::string& field : fields) std::cout << field << '\n';
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
