#pragma once

#include <gtest/gtest.h>

#include <cstdio>
#include <cstdlib>
#include <functional>
#include <string>

#include "sim/runtime/simulation.hpp"

// Lets a conformance test run against either the fake receivers or a real RabbitMQ and nginx. To use the real
// ones, start them with live/receivers.sh, and set TARRY_LIVE_RECEIVERS to that script's path.
namespace tarry::sim::receivers {

inline bool has_real_receivers() { return std::getenv("TARRY_LIVE_RECEIVERS") != nullptr; }

/// Runs the script with these arguments. Returns the number that it prints, or 0 if it prints none.
inline int run_receivers_script(const std::string& arguments) {
  // NOLINTNEXTLINE(bugprone-command-processor): the command is the test run's own.
  FILE* output = popen(("\"$TARRY_LIVE_RECEIVERS\" " + arguments).c_str(), "r");
  std::string text;
  for (int c = 0; (c = std::fgetc(output)) != EOF;) text += static_cast<char>(c);
  EXPECT_EQ(pclose(output), 0) << arguments;
  return std::stoi('0' + text);
}

inline int real_port(const std::string& name) { return run_receivers_script("port " + name); }

/// Runs the test in real time if the receivers are real, and otherwise inside a simulation.
inline void on_backend(const std::function<void()>& test) {
  has_real_receivers() ? test() : Simulation{Seed{1}}.run(test);
}

}  // namespace tarry::sim::receivers
