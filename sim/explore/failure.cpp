#include "sim/explore/failure.hpp"

#include <fmt/core.h>
#include <librdkafka/rdkafka.h>

#include <algorithm>
#include <cerrno>
#include <sstream>

#include "sim/explore/root_cause.hpp"
#include "sim/run/files.hpp"
#include "sim/scenario/print.hpp"

namespace tarry::sim {
namespace {

constexpr std::size_t comment_width = 110;

std::string shell_quoted(const std::string& text) {
  if (text.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-/") ==
      std::string::npos)
    return text;
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? std::string{R"('\'')"} : std::string{c};
  return quoted + '\'';
}

/// Formats text as TOML comment lines. Control characters are replaced, because a line break would end the
/// comment. With `wrap`, long text is broken at spaces.
std::string toml_comment(std::string text, bool wrap) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == 0x7F; }, '?');
  std::string lines;
  for (std::size_t cut = 0;
       wrap && text.size() > comment_width && (cut = text.rfind(' ', comment_width)) != std::string::npos;) {
    lines += fmt::format("# {}\n", text.substr(0, cut));
    text.erase(0, cut + 1);
  }
  return lines + fmt::format("# {}\n", text);
}

}  // namespace

std::vector<Failure> failures_of(const Scenario& scenario, const Result& result) {
  if (result.verdict == Verdict::error) {
    return {{scenario, std::string{result.differs ? determinism_check : harness_check}, result.error}};
  }
  std::vector<Failure> failures;
  failures.reserve(result.violations.size());
  for (const props::Violation& violation : result.violations) {
    failures.push_back({scenario, violation.check, violation.example, {}, result.notes()});
  }
  return failures;
}

bool fails_same_check(const Result& result, const Failure& failure) {
  return !result.bad_input && std::ranges::count(failures_of({}, result), failure.check, &Failure::check) > 0;
}

void save_failure(const Failure& failure) {
  std::string header;
  std::istringstream example{
      fmt::format("{}: {}", failure.check, failure.example)};  // It may have a backtrace.
  for (std::string line; std::getline(example, line);) header += toml_comment(line, /*wrap=*/true);
  for (const std::string& paragraph : explain_root_cause(failure))
    header += toml_comment(paragraph, /*wrap=*/true);
  header += toml_comment(fmt::format("Found with Tarry {} and librdkafka {}. To replay:", TARRY_VERSION,
                                     rd_kafka_version_str()),
                         /*wrap=*/true) +
            toml_comment(fmt::format("  {} run {}{}", shell_quoted(program_invocation_short_name),
                                     shell_quoted(failure.file.string()),
                                     failure.check == determinism_check ? " --twice" : ""),
                         /*wrap=*/false);
  write_file(
      failure.file,
      header + '\n' + to_toml(failure.scenario, std::filesystem::absolute(failure.file).parent_path()));
}

}  // namespace tarry::sim
