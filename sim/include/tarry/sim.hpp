#pragma once

#include <filesystem>
#include <functional>
#include <stop_token>
#include <string>

#include "tarry/detail/google_test.hpp"
#include "tarry/engine.hpp"

// The simulator's public API. With it you build your own `tarry-sim`, which tests your consumer under the
// same faults and checks as Tarry's engine.
namespace tarry::sim {

/// The code under test, as the `main` function of one instance. The function makes its own librdkafka clients
/// from `config.kafka`, which points at the simulated cluster. It forwards each of `config.routes`, in the
/// consumer group that the route's `group` names.
///
/// The function may start threads, sleep and read clocks as usual, because all of these are simulated. It
/// should return soon after `stop` is requested. A crash ends the function without running any destructor.
/// The instances of a run share one address space, so a subject must not keep its state in globals.
///
/// A GoogleTest assertion that fails inside the function ends the run, and fails the check `assertion`. For
/// that, some source file of the program must include both this header and GoogleTest's, in either order.
using Subject = std::function<void(const Config& config, const std::stop_token& stop)>;

/// Adds a subject, which a scenario's `subject` or the flag `--subject` can then name. The subject "tarry"
/// always exists. Throws ConfigError if the name is taken or is not in lower case.
void add_subject(const std::string& name, Subject subject);

/// The fake handler that a subject should call for a route whose `to` is "handler:NAME". A call takes as long
/// as the scenario says, and throws if a `sink-fail` fault affects it. The record counts as delivered when
/// the call returns.
Handler handler_for(const Route& route);

/// The calling instance's own folder. It outlives a crash, and is kept in the run's folder as `data/N`. Call
/// this only from a subject.
std::filesystem::path data_folder();

/// Runs the `tarry-sim` command line with the subjects added so far, and returns its exit code. Call it from
/// `main`, before the program has started any thread.
int command_line(int argc, char** argv);

}  // namespace tarry::sim
