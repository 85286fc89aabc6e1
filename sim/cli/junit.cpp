#include "sim/cli/junit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/locale/utf.hpp>
#include <pugixml.hpp>
#include <sstream>
#include <string_view>

namespace tarry::sim {
namespace {

/// Replaces the characters that XML 1.0 does not allow. pugixml escapes markup, but does not validate text.
std::string valid_xml_text(std::string_view text) {
  namespace utf = boost::locale::utf;
  constexpr std::string_view replacement_character = "\xEF\xBF\xBD";
  std::string valid;
  while (!text.empty()) {
    const auto* next = text.begin();
    const utf::code_point character = utf::utf_traits<char>::decode(next, text.end());
    const bool is_utf8 = character != utf::illegal && character != utf::incomplete;
    const std::size_t length = is_utf8 ? static_cast<std::size_t>(next - text.begin()) : 1;
    if (!is_utf8 || character == 0xFFFE || character == 0xFFFF) {
      valid += replacement_character;
    } else if (character < ' ' && character != '\n') {
      valid += '?';
    } else {
      valid += text.substr(0, length);
    }
    text.remove_prefix(length);
  }
  return valid;
}

void set_attribute(pugi::xml_node element, const char* name, std::string_view value) {
  element.append_attribute(name).set_value(valid_xml_text(value).c_str());
}

void set_time(pugi::xml_node element, double seconds) {
  set_attribute(element, "time", fmt::format("{:.3f}", seconds));
}

/// One line for each reason why the run failed.
std::string failure_text(const Result& result) {
  std::string text;
  for (const props::Violation& violation : result.violations) {
    text += fmt::format("{} x{}: {}\n", violation.check, violation.count, violation.example);
  }
  for (const std::string& check : result.missing_violations) {
    text += check + " was expected to fail, and held\n";
  }
  return text;
}

void append_test_case(pugi::xml_node suite, const TestCase& test) {
  pugi::xml_node element = suite.append_child("testcase");
  set_attribute(element, "classname", test.group);
  set_attribute(element, "name", test.name);
  set_time(element, test.seconds);
  if (test.verdict == Verdict::error) {
    set_attribute(element.append_child("error"), "message", test.problems);
  } else if (test.verdict == Verdict::fail) {
    const pugi::xml_node failure = element.append_child("failure");
    set_attribute(failure, "message", test.problems.substr(0, test.problems.find('\n')));
    failure.text().set(valid_xml_text(test.problems).c_str());
  }
}

}  // namespace

std::string to_junit(std::span<const Result> results) {
  std::vector<TestCase> cases;
  for (const Result& result : results) {
    cases.push_back({result.scenario,
                     fmt::format("{} seed {}", run_label(result.scenario, result.settings),
                                 static_cast<std::uint64_t>(result.seed)),
                     result.wall_s, result.verdict,
                     result.verdict == Verdict::error ? result.error : failure_text(result)});
  }
  return to_junit(cases);
}

std::string to_junit(std::span<const TestCase> cases) {
  pugi::xml_document document;
  const pugi::xml_node declaration = document.append_child(pugi::node_declaration);
  set_attribute(declaration, "version", "1.0");
  set_attribute(declaration, "encoding", "UTF-8");

  pugi::xml_node suite = document.append_child("testsuites").append_child("testsuite");
  set_attribute(suite, "name", "tarry-sim");
  suite.append_attribute("tests") = cases.size();
  suite.append_attribute("failures") = std::ranges::count(cases, Verdict::fail, &TestCase::verdict);
  suite.append_attribute("errors") = std::ranges::count(cases, Verdict::error, &TestCase::verdict);
  double seconds = 0;
  for (const TestCase& test : cases) {
    append_test_case(suite, test);
    seconds += test.seconds;
  }
  set_time(suite, seconds);

  std::ostringstream xml;
  document.save(xml, "  ");
  return xml.str();
}

}  // namespace tarry::sim
