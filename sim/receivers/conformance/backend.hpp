#pragma once

#include <gtest/gtest.h>

#include <cstdio>
#include <cstdlib>
#include <functional>
#include <string>

#include "sim/runtime/simulation.hpp"

// TARRY_LIVE_RECEIVERS names live/receivers.sh, once that has started the real servers.
namespace tarry::sim::receivers {

inline bool has_real_peers() { return std::getenv("TARRY_LIVE_RECEIVERS") != nullptr; }

/// The first number that the script prints, if any.
inline int ask_peers(const std::string& arguments) {
  // NOLINTNEXTLINE(bugprone-command-processor): the command is the test run's own.
  FILE* output = popen(("\"$TARRY_LIVE_RECEIVERS\" " + arguments).c_str(), "r");
  std::string text;
  for (int c = 0; (c = std::fgetc(output)) != EOF;) text += static_cast<char>(c);
  EXPECT_EQ(pclose(output), 0) << arguments;
  return std::stoi('0' + text);
}

inline void command_peers(const std::string& verb) { ask_peers(verb); }
inline int real_port(const std::string& name) { return ask_peers("port " + name); }

/// In real time or in a simulation, whichever the peers are in.
inline void on_backend(const std::function<void()>& act) {
  has_real_peers() ? act() : Simulation{Seed{1}}.run(act);
}

}  // namespace tarry::sim::receivers
