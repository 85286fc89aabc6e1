#include "sim/run/output_folder.hpp"

#include <fmt/core.h>

#include <fstream>

#include "plots/report.hpp"
#include "props/checks/checks.hpp"
#include "props/history/history_file.hpp"
#include "sim/run/files.hpp"
#include "sim/scenario/text.hpp"

namespace tarry::sim {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view lateness_heading = "id,ready_us,late_us";
constexpr std::string_view lost_heading = "id,ready_us";

std::string history_lines(const props::HistoryIndex& index, const Result& result) {
  std::string text;
  props::append_line(text, props::HistoryHeader{result.scenario, static_cast<std::uint64_t>(result.seed),
                                                result.live, result.librdkafka, result.digest, *index.spec});
  for (const props::Event& event : *index.history) props::append_line(text, event);
  return text;
}

std::string lateness_csv(const props::HistoryIndex& index) {
  std::string text = fmt::format("{}\n", lateness_heading);
  index.for_each_record([&](const props::RecordHistory& record) {
    if (!record.delivered()) return;
    fmt::format_to(std::back_inserter(text), "{},{},{}\n", static_cast<std::uint64_t>(record.produced->id),
                   record.ready.count(), props::lateness(record).count());
  });
  return text;
}

std::string lost_csv(const props::HistoryIndex& index) {
  std::string text = fmt::format("{}\n", lost_heading);
  index.for_each_record([&](const props::RecordHistory& record) {
    if (props::is_lost(record))
      text += fmt::format("{},{}\n", static_cast<std::uint64_t>(record.produced->id), record.ready.count());
  });
  return text;
}

plots::ReportSummary summary_of(const Result& result, const Scenario& scenario,
                                const props::HistoryIndex& index) {
  const props::Spec& spec = *index.spec;
  const props::RunStats& stats = result.stats;
  return {
      .title = fmt::format("{}, seed {} ({})", run_label(result.scenario, result.settings),
                           static_cast<std::uint64_t>(result.seed), result.live ? "live" : "simulated"),
      .description = scenario.description,
      .passed = result.verdict == Verdict::pass,
      .violations = result.violations,
      .expected_violations = scenario.expect.violations,
      .has_invariant = scenario.expect.command.has_value(),
      .facts =
          {
              {"Records", fmt::format("{} produced, {} delivered, {} lost, {} repeats, {} dead-lettered, {} "
                                      "dropped, {} cancelled, {} held",
                                      stats.produced, stats.delivered,
                                      props::ready_times_of_lost(index).size(), stats.duplicates,
                                      stats.dead_lettered, stats.dropped, stats.cancelled, stats.held)},
              {"Lateness",
               fmt::format("median {}, p99 {}, at most {}; {} excused by an obstacle; {:.0f}% had no excuse",
                           props::format_milliseconds(stats.late_p50),
                           props::format_milliseconds(stats.late_p99),
                           props::format_milliseconds(stats.late_max), stats.excused, 100 * stats.checked)},
              {"Bounds", fmt::format("late {}{}{}, commit lag {}", duration_to_text(spec.late),
                                     spec.late_max ? " and at most " + duration_to_text(*spec.late_max) : "",
                                     spec.recovery ? ", recovery " + duration_to_text(*spec.recovery) : "",
                                     duration_to_text(spec.commit_lag))},
              {"Run",
               fmt::format("{:.1f} s of the subject {}; Tarry {}, librdkafka {}, digest {}", result.virtual_s,
                           scenario.command ? scenario.command->arguments.front() : scenario.subject,
                           TARRY_VERSION, result.librdkafka, result.digest)},
          },
      .brokers = result.live ? 0 : scenario.brokers};
}

}  // namespace

void write_output_folder(const RunRequest& request, const std::string& log, const props::HistoryIndex& index,
                         Result& result) {
  const fs::path& folder = request.out;
  fs::create_directories(folder);
  plots::remove_pictures(folder);
  fs::remove(folder / "report.html");
  write_file(folder / "history.jsonl", history_lines(index, result));
  write_file(folder / "run.log", log);
  write_file(folder / "lateness.csv", lateness_csv(index));
  write_file(folder / "lost.csv", lost_csv(index));
  result.out = folder.string();
  if (!request.plots || !result.error.empty()) return;

  plots::ReportSummary summary = summary_of(result, *request.scenario, index);
  summary.root_cause = request.root_cause;
  summary.notes = result.notes();
  for (const std::string& fault : result.ineffective_faults)
    summary.notes.push_back("the " + fault + " never took effect");
  try {
    plots::draw_all(index, summary.title, folder);
  } catch (const plots::PlotError& error) {
    summary.notes.push_back(result.warning = fmt::format("no plots: {}", error.what()));
  }
  write_file(folder / "report.html", plots::report_html(summary, index, folder));
}

plots::Scatter read_lateness(const fs::path& folder) {
  const fs::path file = folder / "lateness.csv";
  std::ifstream in{file};
  std::string heading;
  if (!(in >> heading) || heading != lateness_heading)
    throw ConfigError{
        fmt::format("{}: this is not the folder of one run, as `run --out` makes it", folder.string())};
  plots::Scatter scatter;
  for (char comma = 0; !(in >> std::ws).eof();) {
    std::int64_t id = 0;
    std::int64_t ready = 0;
    std::int64_t late = 0;
    if (!(in >> id >> comma >> ready >> comma >> late))
      throw ConfigError{
          fmt::format("{}:{}: this is not three whole numbers", file.string(), scatter.records.size() + 2)};
    scatter.records.emplace_back(ready, late);
  }
  // A run of the first release has no such file.
  std::ifstream lost{folder / "lost.csv"};
  lost >> heading;
  char comma = 0;
  for (std::int64_t id = 0, ready = 0; lost >> id >> comma >> ready;) scatter.lost.emplace_back(ready);
  return scatter;
}

}  // namespace tarry::sim
