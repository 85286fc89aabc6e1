#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

// The simulator's only view inside the engine: its probe counts and its assertions. Both belong to the whole
// real process, so they describe one run only because each run has a process of its own.
namespace tarry::sim {

/// How often the engine has reached each probe, by the probe's name.
std::map<std::string, std::uint64_t> read_probe_counts();

/// Call this before a simulated run. It makes the engine check its invariants after every event.
///
/// From then on, an assertion that fails on a fiber does not abort the process. It ends the run at once:
/// `Simulation::run` throws HarnessError, and `failed_assertion` returns the message.
void watch_assertions();

/// If the program has GoogleTest, its failed assertions end the run in the same way. Call this only in a
/// process that was forked for a run, because GoogleTest prints nothing afterwards.
void watch_google_test();

/// The message of the assertion that has failed since `watch_assertions`, if one has.
std::optional<std::string> failed_assertion();

}  // namespace tarry::sim
