#include "sim/run/interruption.hpp"

#include <csignal>
#include <cstdio>
#include <initializer_list>

namespace tarry::sim {
namespace {

volatile std::sig_atomic_t interrupting_signal = 0;

void note_interruption(int signal) { interrupting_signal = signal; }

/// Changes only a signal that has the handler `from`. One that the parent process ignores stays ignored.
void replace_handlers(void (*from)(int), void (*to)(int)) {
  for (const int signal : {SIGINT, SIGTERM}) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != from) continue;
    action.sa_handler = to;
    action.sa_flags = static_cast<int>(SA_RESETHAND);
    sigaction(signal, &action, nullptr);
  }
}

}  // namespace

void catch_interruptions() { replace_handlers(SIG_DFL, note_interruption); }

void stop_catching_interruptions() { replace_handlers(note_interruption, SIG_DFL); }

bool is_interrupted() { return interrupting_signal != 0; }

void exit_if_interrupted() {
  if (!is_interrupted()) return;
  std::fflush(nullptr);
  std::raise(interrupting_signal);
}

}  // namespace tarry::sim
