#pragma once

#include <list>
#include <set>

#include "sim/runtime/traced/private_files.hpp"
#include "sim/runtime/traced/program_options.hpp"
#include "sim/runtime/traced/thread_group.hpp"

namespace tarry::sim::traced {

class Tracer;

/// One start of a command, with all the processes that it makes. It is like a container: its processes see
/// only each other, and they all end when the first one does. To the simulation they are one Process.
class Program {
 public:
  Program(Tracer& tracer, Process& process, ProgramOptions options);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program() = default;

  /// Throws as `launch` does.
  void start();
  /// Sends the signal to the first process.
  void signal(int signal);
  /// Ends every process at once. `on_exit` is not called.
  void kill();

  [[nodiscard]] Tracer& tracer() const { return *tracer_; }
  [[nodiscard]] Process& process() const { return *process_; }
  [[nodiscard]] const PrivateFiles& files() const { return files_; }
  [[nodiscard]] const ProgramOptions& options() const { return options_; }

  /// The ids that the program sees for its processes and threads. They are above any real one, so an id that
  /// reaches the kernel by mistake names nothing.
  int next_id() { return next_id_++; }
  ThreadGroup& add_process(ThreadGroup* parent, pid_t real_id);
  /// All that were ever started.
  std::list<ThreadGroup>& processes() { return processes_; }
  /// Null if no thread that is alive has the id.
  Thread* find_thread(int id);
  void on_process_ended(const ThreadGroup& ended);

  std::multiset<Port> listening_ports;

 private:
  Tracer* tracer_;
  Process* process_;
  ProgramOptions options_;
  PrivateFiles files_;
  std::list<ThreadGroup> processes_;
  int next_id_ = 5'000'000;
  bool is_killed_ = false;
};

}  // namespace tarry::sim::traced
