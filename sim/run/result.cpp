#include "sim/run/result.hpp"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

namespace tarry::sim {

NLOHMANN_JSON_SERIALIZE_ENUM(Verdict,
                             {{Verdict::error, "error"}, {Verdict::pass, "pass"}, {Verdict::fail, "fail"}})

namespace {

using Json = nlohmann::ordered_json;

double in_milliseconds(Duration length) { return static_cast<double>(length.count()) / 1000; }
Duration from_milliseconds(const Json& value) { return Duration{std::llround(value.get<double>() * 1000)}; }

}  // namespace

ExitCode Result::exit_code() const {
  if (verdict == Verdict::error) return bad_input ? ExitCode::bad_input : ExitCode::harness_error;
  return verdict == Verdict::pass ? ExitCode::passed : ExitCode::failed;
}

std::vector<std::string> Result::notes() const {
  std::vector<std::string> sentences = hints;
  if (!refused_addresses.empty()) {
    sentences.insert(sentences.begin(), fmt::format("the program tried {}, which the simulation refused",
                                                    fmt::join(refused_addresses, ", ")));
  }
  return sentences;
}

std::string to_json(const Result& result) {
  const props::RunStats& stats = result.stats;
  Json json;
  json["scenario"] = result.scenario;
  for (const auto& [path, value] : result.settings) json["set"][path] = value;
  json["seed"] = result.seed;
  json["verdict"] = result.verdict;
  json["digest"] = result.digest;
  json["librdkafka"] = result.librdkafka;
  json["virtual_s"] = result.virtual_s;
  json["wall_s"] = result.wall_s;
  json["recovery_s"] = result.recovery_s;
  json["routed"] = stats.routed;
  json["produced"] = stats.produced;
  json["delivered"] = stats.delivered;
  json["duplicates"] = stats.duplicates;
  json["dead_lettered"] = stats.dead_lettered;
  json["dropped"] = stats.dropped;
  json["cancelled"] = stats.cancelled;
  json["held"] = stats.held;
  json["excused"] = stats.excused;
  json["checked"] = stats.checked;
  json["excused_s"] = std::chrono::duration<double>{stats.excused_time}.count();
  json["late_ms"]["p50"] = in_milliseconds(stats.late_p50);
  json["late_ms"]["p99"] = in_milliseconds(stats.late_p99);
  json["late_ms"]["max"] = in_milliseconds(stats.late_max);
  json["violations"] = Json::array();
  for (const auto& [check, count, example, records] : result.violations) {
    json["violations"].push_back({{"check", check}, {"count", count}, {"example", example}});
  }
  if (!result.expected_violations.empty()) json["expected_violations"] = result.expected_violations;
  if (!result.missing_violations.empty()) json["missing_violations"] = result.missing_violations;
  if (!result.skipped_checks.empty()) json["skipped_checks"] = result.skipped_checks;
  if (!result.ineffective_faults.empty()) json["ineffective_faults"] = result.ineffective_faults;
  if (!result.unsupported_requests.empty()) json["unsupported_requests"] = result.unsupported_requests;
  if (!result.refused_addresses.empty()) json["refused_addresses"] = result.refused_addresses;
  if (!result.hints.empty()) json["hints"] = result.hints;
  if (!result.error.empty()) json["error"] = result.error;
  if (result.live) json["live"] = true;
  if (result.bad_input) json["bad_input"] = true;
  if (!result.probes.empty()) json["probes"] = result.probes;
  if (!result.warning.empty()) json["warning"] = result.warning;
  for (const std::string& situation : result.coverage.situations) json["situations"].push_back(situation);
  for (const Instant time : result.coverage.event_times) json["event_times"].push_back(time.count());
  json["out"] = result.out.empty() ? Json{} : Json(result.out);
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Result result_from_json(std::string_view line) {
  using Names = std::vector<std::string>;
  const Json json = Json::parse(line);
  Result result{
      .scenario = json["scenario"],
      .seed = json["seed"],
      .verdict = json["verdict"],
      .digest = json["digest"],
      .librdkafka = json["librdkafka"],
      .virtual_s = json["virtual_s"],
      .wall_s = json["wall_s"],
      .recovery_s = json["recovery_s"],
      .stats = {.produced = json["produced"],
                .routed = json["routed"],
                .delivered = json["delivered"],
                .duplicates = json["duplicates"],
                .dead_lettered = json["dead_lettered"],
                .dropped = json["dropped"],
                .cancelled = json["cancelled"],
                .held = json["held"],
                .excused = json["excused"],
                .checked = json["checked"],
                .excused_time = Duration{std::llround(json["excused_s"].get<double>() * 1e6)},
                .late_p50 = from_milliseconds(json["late_ms"]["p50"]),
                .late_p99 = from_milliseconds(json["late_ms"]["p99"]),
                .late_max = from_milliseconds(json["late_ms"]["max"])},
      .expected_violations = json.value("expected_violations", Names{}),
      .missing_violations = json.value("missing_violations", Names{}),
      .skipped_checks = json.value("skipped_checks", Names{}),
      .ineffective_faults = json.value("ineffective_faults", Names{}),
      .unsupported_requests = json.value("unsupported_requests", Names{}),
      .refused_addresses = json.value("refused_addresses", Names{}),
      .hints = json.value("hints", Names{}),
      .error = json.value("error", ""),
      .bad_input = json.value("bad_input", false),
      .probes = json.value("probes", std::map<std::string, std::uint64_t>{}),
      .warning = json.value("warning", ""),
      .out = json["out"].is_null() ? "" : json["out"],
      .coverage = {.situations = json.value("situations", Names{})},
  };
  for (const Json& time : json.value("event_times", Json::array()))
    result.coverage.event_times.emplace_back(time.get<Duration::rep>());
  for (const Json& violation : json["violations"]) {
    result.violations.push_back({violation["check"], violation["count"], violation["example"]});
  }
  return result;
}

}  // namespace tarry::sim
