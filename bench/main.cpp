// tarry-bench measures the engine against the baselines, and measures the simulator. bench/run.sh starts it
// with a broker. The hidden subcommands `copy` and `handle` run the built-in candidates.

#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "bench/builtin_candidates.hpp"
#include "bench/report.hpp"

namespace tarry::bench {
namespace {

using Measure = void (*)(const Options&, Results&);

int run(int argc, char** argv) {
  const std::vector<std::pair<std::string, Measure>> measures{
      {"drain", measure_drain},       {"shapes", measure_shapes},       {"lateness", measure_lateness},
      {"handlers", measure_handlers}, {"memory", measure_memory},       {"routes", measure_routes},
      {"restore", measure_restore},   {"schedules", measure_schedules}, {"simulator", measure_simulator},
      {"services", measure_services}};
  Options options;
  std::vector<std::string> only;
  std::string out = "out/bench";
  std::string from;
  std::string to;
  bool acknowledged = false;
  bool json = false;
  CLI::App app{"Measures the engine beside its peers, and the simulator. `./dev bench` runs it."};
  app.add_option("--brokers", options.brokers)->required();
  app.add_flag("--quick", options.quick, "Fewer records, and no shapes, routes, schedules or services");
  app.add_flag("--alone", options.alone, "Without the peers");
  app.add_flag("--json", json, "End with one line of JSON");
  app.add_option("--only", only, "These measures alone")->check(CLI::IsMember(measures));
  app.add_option("--out", out, "Where the plots go");
  CLI::App* copy_command = app.add_subcommand("copy")->group("")->callback(
      [&] { run_copy_loop(options.brokers, from, to, acknowledged); });
  copy_command->add_flag("--acknowledged", acknowledged);
  copy_command->add_option("from", from);
  copy_command->add_option("to", to);
  app.add_subcommand("handle")
      ->group("")
      ->callback([&] { run_handler_engine(options.brokers, from); })
      ->add_option("from", from);
  CLI11_PARSE(app, argc, argv);

  Results results;
  for (const auto& [name, measure] : measures) {
    if (only.empty() ? options.quick &&
                           (name == "shapes" || name == "routes" || name == "schedules" || name == "services")
                     : std::ranges::count(only, name) == 0)
      continue;
    fmt::print(stderr, "==> Measuring {}\n", name);
    measure(options, results);
  }
  draw_plots(results, out);
  fmt::print("{}", to_text(results));
  if (json) fmt::print("{}\n", to_json(results));
  return 0;
}

}  // namespace
}  // namespace tarry::bench

int main(int argc, char** argv) {
  try {
    return tarry::bench::run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "tarry-bench: %s\n", error.what());
    return 1;
  }
}
