#include "engine/config/properties_file.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <regex>
#include <sstream>

#include "engine/base/text.hpp"
#include "engine/config/text_file.hpp"
#include "engine/config/validate.hpp"
#include "engine/kafka/property_rules.hpp"

namespace tarry::config {
namespace {

/// The standard library's regular expressions recurse for each character.
constexpr std::size_t max_login_bytes = 4096;

/// Java's security settings that need no counterpart. Any other that librdkafka lacks cannot work.
constexpr std::array<std::string_view, 5> harmless_security_keys{"ssl.enabled.protocols", "ssl.keystore.type",
                                                                 "ssl.protocol", "ssl.truststore.password",
                                                                 "ssl.truststore.type"};

/// The value of an option in a JAAS entry, such as `username="a"`.
std::string login_option(const std::string& entry, const std::string& name) {
  std::smatch match;
  const std::regex option{R"(\s)" + name + R"re(\s*=\s*(?:"((?:\\.|[^"\\])*)"|'([^']*)'|([^\s;]+)))re"};
  if (!std::regex_search(entry, match, option)) throw ConfigError{"sasl.jaas.config has no " + name};
  return absl::StrReplaceAll(match.str(1), {{R"(\\)", R"(\)"}, {R"(\")", R"(")"}}) + match.str(2) +
         match.str(3);
}

void add_login(PropertiesFile& file, const std::string& entry) {
  const std::string module = entry.substr(0, entry.find_first_of(" \t"));
  if (entry.size() > max_login_bytes ||
      (!module.ends_with(".PlainLoginModule") && !module.ends_with(".ScramLoginModule")))
    throw ConfigError{
        "only a PLAIN or SCRAM login of up to 4 KiB can be taken from sasl.jaas.config; use librdkafka's "
        "sasl.* properties"};
  // A Java properties file doubles each backslash, on top of JAAS's own escapes.
  const std::string unescaped =
      absl::StrReplaceAll(entry, {{R"(\\)", R"(\)"}, {R"(\=)", "="}, {R"(\:)", ":"}});
  file.properties.emplace_back("sasl.username", login_option(unescaped, "username"));
  file.properties.emplace_back("sasl.password", login_option(unescaped, "password"));
}

void add_truststore(PropertiesFile& file, const std::string& path) {
  if (!path.ends_with(".pem") && !path.ends_with(".crt")) {
    throw ConfigError{
        "librdkafka cannot read a Java truststore. Export its certificates with `keytool -list -rfc`, "
        "and name that file in ssl.ca.location"};
  }
  file.properties.emplace_back("ssl.ca.location", path);
}

bool does_not_apply(const std::string& name, const std::string& value) {
  if (kafka::is_property(name)) return kafka::is_set_by_tarry(name) || value.starts_with("org.apache.kafka.");
  if (name.starts_with("ssl.") || name.starts_with("sasl."))
    return std::ranges::count(harmless_security_keys, name) > 0;
  return !closest_name(name, kafka::property_names());
}

void add_line(PropertiesFile& file, std::string_view line) {
  auto [name, value] = split_assignment(line);
  if (name == "sasl.jaas.config") return add_login(file, value);
  if (name == "ssl.truststore.location") return add_truststore(file, value);
  if (name == "ssl.keystore.location" && value.ends_with(".jks"))
    throw ConfigError{
        "librdkafka cannot read a JKS keystore. Convert it with `keytool -importkeystore -deststoretype "
        "PKCS12`"};
  if (name == "ssl.endpoint.identification.algorithm" && value.empty()) value = "none";
  if (does_not_apply(name, value)) return file.ignored.push_back(name);
  check_property(name, value);
  file.properties.emplace_back(name, value);
}

}  // namespace

PropertiesFile read_properties_file(const std::string& file) {
  PropertiesFile result;
  std::vector<std::string> problems;
  std::istringstream lines{read_text(file)};
  int next_number = 1;
  for (std::string text; std::getline(lines, text);) {
    const int number = next_number++;
    std::string line{trim(text)};
    if (line.empty() || line.starts_with('#') || line.starts_with('!')) continue;
    // Only a login goes on in the next line, because any other value may end in a backslash.
    for (; line.starts_with("sasl.jaas.config") && line.ends_with('\\') && std::getline(lines, text);
         ++next_number)
      line.replace(line.size() - 1, 1, trim(text));
    try {
      add_line(result, line);
    } catch (const ConfigError& error) {
      problems.push_back(fmt::format("{}:{}: {}", file, number, error.what()));
    }
  }
  if (!problems.empty()) throw ConfigError{fmt::to_string(fmt::join(problems, "\n"))};
  return result;
}

}  // namespace tarry::config
