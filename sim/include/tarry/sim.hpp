#pragma once

#include <functional>
#include <stop_token>
#include <string>

#include "tarry/engine.hpp"

namespace tarry::sim {

/// The `main` of one instance of the code under test. It makes its own librdkafka clients from
/// `config.kafka`, which points at the simulated cluster, and forwards `config.routes`, each in its `group`.
///
/// It may start threads, sleep and read clocks as usual: all are simulated. It should return soon after
/// `stop` is requested. A crash just ends it, with no destructor run. The instances of a run share one
/// address space, so it must keep its state out of globals.
using Subject = std::function<void(const Config& config, const std::stop_token& stop)>;

/// Makes `name`, in lower case, a value for `subject` and `--subject`. "tarry" is always one.
/// Throws ConfigError if the name is taken.
void add_subject(const std::string& name, Subject subject);

/// For a subject: the target of a route whose `to` is "handler:NAME". It takes the scenario's time, and
/// throws under a `sink-fail`. A record is delivered when it returns.
Handler handler_for(const Route& route);

/// The whole of `tarry-sim`, with the subjects added so far. Returns the exit code. Call it from `main`,
/// before the program has started any thread.
int command_line(int argc, char** argv);

}  // namespace tarry::sim
