#include "sim/run/runner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "sim/base/memory_file.hpp"
#include "sim/run/analyze.hpp"
#include "sim/run/files.hpp"
#include "sim/run/heap.hpp"
#include "sim/run/simulated_run.hpp"

namespace tarry::sim {
namespace {

/// A trace can have hundreds of megabytes. In the parent's heap it would make every later fork slower, so the
/// parent reads it only if it must.
struct TracedRun {
  Result result;
  MemoryFile trace;
};

std::string run_traced(const RunRequest& request, const MemoryFile& file) {
  std::string trace;
  const Result result = run_simulated(request, &trace);
  file.append(trace);
  return to_json(result);
}

/// The parent owns the folder, so that it goes even if the run crashes. The engine has no files.
std::shared_ptr<const ScratchFolder> add_scratch_folder(RunRequest& request) {
  if (request.scenario->subject == engine_subject && !request.scenario->expect.command) return nullptr;
  auto folder = std::make_shared<const ScratchFolder>();
  request.scratch = folder->path();
  return folder;
}

Result decode(const RunRequest& request, ForkPool::Outcome outcome) {
  if (!outcome.finished) return error_result(request, std::move(outcome.text));
  Result result = result_from_json(outcome.text);
  result.settings = request.settings;
  return result;
}

std::string first_difference(std::string_view first, std::string_view second) {
  const auto same = static_cast<std::size_t>(std::ranges::mismatch(first, second).in1 - first.begin());
  const std::size_t start = first.substr(0, same).rfind('\n') + 1;
  const auto line = [&](std::string_view trace) {
    trace.remove_prefix(start);
    return trace.empty() ? "nothing more" : trace.substr(0, trace.find('\n'));
  };
  return fmt::format("two runs of one seed differ. The first has: {}. The second has: {}", line(first),
                     line(second));
}

Result compare(const TracedRun& first, const TracedRun& second, const std::filesystem::path& trace_prefix) {
  Result result = first.result;
  const bool second_broke = second.result.verdict == Verdict::error;
  if (result.verdict == Verdict::error || (!second_broke && result.digest == second.result.digest))
    return result;
  const std::string first_trace = first.trace.text();
  const std::string second_trace = second.trace.text();
  result.verdict = Verdict::error;
  result.error = second_broke ? "on the second run, " + second.result.error
                              : first_difference(first_trace, second_trace);
  result.differs = true;
  if (!trace_prefix.empty()) {
    make_output_folder(trace_prefix.parent_path());
    write_file(trace_prefix.string() + ".first.trace", first_trace);
    write_file(trace_prefix.string() + ".second.trace", second_trace);
  }
  return result;
}

}  // namespace

void Runner::run_once(RunRequest request, ResultCallback on_result) {
  const auto scratch = add_scratch_folder(request);
  pool_.submit([&] { return to_json(run_simulated(request)); },
               [request, scratch, notify = std::move(on_result)](ForkPool::Outcome outcome) {
                 notify(decode(request, std::move(outcome)));
               });
}

void Runner::run_twice(RunRequest request, const std::filesystem::path& trace_prefix,
                       ResultCallback on_result) {
  const auto first = std::make_shared<TracedRun>();
  const auto second = std::make_shared<TracedRun>();
  auto scratch = add_scratch_folder(request);
  pool_.submit([&] { return run_traced(request, first->trace); },
               [request, scratch, first](ForkPool::Outcome outcome) {
                 first->result = decode(request, std::move(outcome));
               });
  request.out.clear();
  scratch = add_scratch_folder(request);
  pool_.submit(
      [&] {
        scramble_heap();
        return run_traced(request, second->trace);
      },
      [request, scratch, first, second, trace_prefix,
       notify = std::move(on_result)](ForkPool::Outcome outcome) {
        second->result = decode(request, std::move(outcome));
        notify(compare(*first, *second, trace_prefix));
      });
}

}  // namespace tarry::sim
