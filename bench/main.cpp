#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "bench/report.hpp"
#include "bench/subjects.hpp"

namespace tarry::bench {
namespace {

using Measure = void (*)(const Options&, Figures&);

int run(int argc, char** argv) {
  const std::vector<std::pair<std::string, Measure>> measures{
      {"drain", measure_drain},   {"lateness", measure_lateness},   {"handlers", measure_handlers},
      {"memory", measure_memory}, {"schedules", measure_schedules}, {"simulator", measure_simulator}};
  Options options;
  std::vector<std::string> only;
  std::string out = "out/bench";
  std::string from;
  std::string to;
  bool json = false;
  CLI::App app{"Measures the engine beside its peers, and the simulator. `./dev bench` runs it."};
  app.add_option("--brokers", options.brokers)->required();
  app.add_flag("--quick", options.quick, "Fewer records, and no schedules");
  app.add_flag("--alone", options.alone, "Without the peers");
  app.add_flag("--json", json, "End with one line of JSON");
  app.add_option("--only", only, "These measures alone")->check(CLI::IsMember(measures));
  app.add_option("--out", out, "Where the plots go");
  CLI::App* copier =
      app.add_subcommand("copy")->group("")->callback([&] { copy(options.brokers, from, to); });
  copier->add_option("from", from);
  copier->add_option("to", to);
  app.add_subcommand("handle")
      ->group("")
      ->callback([&] { handle(options.brokers, from); })
      ->add_option("from", from);
  CLI11_PARSE(app, argc, argv);

  Figures figures;
  for (const auto& [name, measure] : measures) {
    if (only.empty() ? options.quick && name == "schedules" : std::ranges::count(only, name) == 0) continue;
    fmt::print(stderr, "==> Measuring {}\n", name);
    measure(options, figures);
  }
  draw(figures, out);
  fmt::print("{}", to_text(figures));
  if (json) fmt::print("{}\n", to_json(figures));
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
