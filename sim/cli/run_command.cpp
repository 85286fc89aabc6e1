#include "sim/cli/run_command.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "plots/html.hpp"
#include "plots/plots.hpp"
#include "sim/cli/html_index.hpp"
#include "sim/cli/junit.hpp"
#include "sim/cli/progress_bar.hpp"
#include "sim/cli/result_table.hpp"
#include "sim/cli/run_plan.hpp"
#include "sim/cli/shard_flag.hpp"
#include "sim/cli/sweep_report.hpp"
#include "sim/cli/terminal.hpp"
#include "sim/run/analyze.hpp"
#include "sim/run/files.hpp"
#include "sim/run/interruption.hpp"
#include "sim/run/runner.hpp"

namespace tarry::sim {
namespace {

namespace fs = std::filesystem;

std::size_t longest_label(const std::vector<PlannedFile>& files, const std::vector<Settings>& combinations) {
  std::size_t longest = 0;
  for (const PlannedFile& file : files) {
    for (const Settings& settings : combinations)
      longest = std::max(longest, run_label(file.path.stem().string(), settings).size());
  }
  return longest;
}

class RunCommand {
 public:
  explicit RunCommand(const RunFlags& flags)
      : flags_{&flags},
        shard_{read_shard_flag(flags.shard)},
        sweep_{read_sweep(flags.set)},
        combinations_{combinations_of(sweep_)},
        files_{plan_runs(flags, combinations_)},
        all_runs_{files_.size() * combinations_.size() * flags.seeds},
        table_{longest_label(files_, combinations_)} {
    if (flags.verbose && all_runs_ > 1)
      throw ConfigError{"--verbose traces one run: name one file and one seed"};
  }

  ExitCode run() {
    if (has_good_file()) make_output_folder(flags_->out);
    make_output_folder(fs::path{flags_->junit}.parent_path());
    if (flags_->live.brokers.empty()) catch_interruptions();
    try {
      run_files();
    } catch (const Interrupted&) {
      progress_.clear();
      fmt::print(stderr, "interrupted after {} of {} runs\n", ended_, shard_.share_of(all_runs_));
      // So that the JUnit report is not taken for a complete one.
      results_.push_back(error_result({.name = "tarry-sim"}, "it was interrupted before all runs had ended"));
    }
    if (!flags_->junit.empty()) write_file(flags_->junit, to_junit(results_));
    if (!has_good_file()) return ExitCode::bad_input;
    if (!flags_->json) table_.print_totals();
    if (!flags_->out.empty()) write_summaries(flags_->out);
    return worst_;
  }

 private:
  [[nodiscard]] bool has_good_file() const {
    return std::ranges::any_of(files_, [](const PlannedFile& file) { return file.error.empty(); });
  }

  void run_files() {
    const std::function<void()> show_progress = [this] {
      const std::uint64_t runs = shard_.share_of(all_runs_);
      progress_.show(static_cast<double>(ended_) / static_cast<double>(runs),
                     fmt::format("{} of {} runs in {:.0f} s", ended_, runs, progress_.elapsed().count()));
    };
    Runner runner{flags_->jobs, is_terminal(STDERR_FILENO) && !flags_->verbose ? show_progress : nullptr};
    // A bad file keeps its place in the numbering, so that each other run stays in its shard.
    const std::uint64_t runs_in_file = combinations_.size() * flags_->seeds;
    for (std::uint64_t first = 0; const PlannedFile& file : files_) {
      if (!file.error.empty() && (shard_.has_run(first) || !has_good_file())) {
        runner.finish();
        report_bad_file(file);
      }
      for (std::uint64_t n = 0; file.error.empty() && n < runs_in_file; ++n) {
        if (shard_.has_run(first + n)) submit(runner, file, n / flags_->seeds, n % flags_->seeds);
      }
      first += runs_in_file;
    }
    runner.finish();
  }

  void report_bad_file(const PlannedFile& file) {
    Result result = error_result({.name = file.path.stem().string()}, file.error);
    result.bad_input = true;
    receive(result);
  }

  void submit(Runner& runner, const PlannedFile& file, std::size_t combination, std::uint64_t seed_offset) {
    const Scenario& scenario = file.scenarios[combination];
    const std::uint64_t seed = static_cast<std::uint64_t>(scenario.seed) + seed_offset;
    RunRequest request{.scenario = &scenario,
                       .name = file.path.stem().string(),
                       .settings = combinations_[combination],
                       .seed = Seed{seed},
                       .plots = !flags_->no_plots,
                       .out_only_if_failed = flags_->keep == "failed",
                       .verbose = flags_->verbose};
    if (!flags_->out.empty()) {
      request.out = fs::path{flags_->out} /
                    fmt::format("{}{}-{}", request.name,
                                sweep_.empty() ? "" : fmt::format("-set{}", combination + 1), seed);
    }
    const auto on_result = [this, &file](Result result) {
      if (result.bad_input) result.error = fmt::format("{}:1: {}", file.path.string(), result.error);
      receive(result);
    };
    if (!flags_->live.brokers.empty()) {
      on_result(run_live(request, flags_->live));
    } else if (flags_->twice) {
      runner.run_twice(request, request.out.empty() ? "" : request.out / "run", on_result);
    } else {
      runner.run_once(request, on_result);
    }
  }

  void receive(const Result& result) {
    worst_ = std::max(worst_, result.exit_code());
    ++ended_;
    if (!flags_->out.empty() || !flags_->junit.empty()) results_.push_back(result);
    progress_.clear();
    if (result.bad_input) fmt::print(stderr, "{}\n", printable(result.error, "\n"));
    if (!has_good_file()) return;
    if (flags_->json) {
      fmt::print("{}\n", to_json(result));
    } else {
      table_.print(result);
    }
    std::fflush(stdout);
  }

  void write_summaries(const fs::path& folder) const {
    if (!sweep_.empty()) write_file(folder / "sweep.csv", sweep_csv(sweep_, results_));
    if (flags_->no_plots) return;
    std::string picture;
    try {
      if (!sweep_.empty()) {
        draw_sweep(sweep_, results_, folder / "sweep.png");
        picture = plots::embedded_picture(folder / "sweep.svg", "Lateness over the sweep");
        if (!flags_->json) fmt::print("the sweep is drawn in {}\n", (folder / "sweep.png").string());
      }
    } catch (const plots::PlotError& error) {
      fmt::print(stderr, "no sweep.png: {}\n", error.what());
    }
    if (all_runs_ == 1) return;
    write_file(folder / "index.html", to_html_index(results_, picture));
    if (!flags_->json) fmt::print("every run is listed in {}\n", (folder / "index.html").string());
  }

  const RunFlags* flags_;
  Shard shard_;
  Sweep sweep_;
  std::vector<Settings> combinations_;
  std::vector<PlannedFile> files_;
  std::uint64_t all_runs_;  ///< In all shards together.
  ResultTable table_;
  ProgressBar progress_;
  std::vector<Result> results_;
  std::uint64_t ended_ = 0;
  ExitCode worst_ = ExitCode::passed;
};

}  // namespace

ExitCode run_command(const RunFlags& flags) { return RunCommand{flags}.run(); }

}  // namespace tarry::sim
