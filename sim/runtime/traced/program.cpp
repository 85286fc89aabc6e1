#include "sim/runtime/traced/program.hpp"

#include <unistd.h>

#include <csignal>
#include <utility>

#include "sim/runtime/traced/calls/calls.hpp"
#include "sim/runtime/traced/launch.hpp"

namespace tarry::sim::traced {
namespace {

/// Standard output or standard error. It passes on whole lines.
class Output final : public OpenFile {
 public:
  explicit Output(std::function<void(std::string_view)> on_line) : on_line_{std::move(on_line)} {}
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output() override {
    if (!line_.empty()) on_line_(line_);
  }

  int readiness() override { return POLLOUT; }
  long read(std::string& /*bytes*/, std::size_t /*most*/, bool /*peek*/) override { return -EBADF; }
  long write(std::string_view bytes) override {
    constexpr std::size_t longest_line = 16'384;
    for (const char byte : bytes) {
      if (byte != '\n') line_ += byte;
      if (byte == '\n' || line_.size() == longest_line) on_line_(std::exchange(line_, {}));
    }
    return std::ssize(bytes);
  }

 private:
  std::function<void(std::string_view)> on_line_;
  std::string line_;
};

}  // namespace

Program::Program(Tracer& tracer, Process& process, ProgramOptions options)
    : tracer_{&tracer},
      process_{&process},
      options_{std::move(options)},
      files_{options_, "instance-" + std::to_string(process.host->instance)} {}

void Program::start() {
  const Tracee tracee = launch(options_, call_table().untraced());
  ThreadGroup& first = add_process(nullptr, tracee.id());
  for (const int descriptor : {STDOUT_FILENO, STDERR_FILENO})
    first.descriptors[descriptor] = std::make_shared<Output>(options_.on_output);
  set_up_new_image(first.add_thread(tracee, first.id()));
}

void Program::signal(int signal) { send_signal(processes_.front(), signal); }

void Program::kill() {
  is_killed_ = true;
  for (ThreadGroup& each : processes_) each.end(SIGKILL);
}

ThreadGroup& Program::add_process(ThreadGroup* parent, pid_t real_id) {
  return processes_.emplace_back(*this, parent, real_id);
}

Thread* Program::find_thread(int id) {
  for (ThreadGroup& each : processes_) {
    const auto found = std::ranges::find(each.threads(), id, &Thread::id);
    if (found != each.threads().end()) return *found;
  }
  return nullptr;
}

void Program::on_process_ended(const ThreadGroup& ended) {
  if (is_killed_) return;
  if (ended.parent() != nullptr) {
    notify_of_child(*ended.parent());
    return;
  }
  kill();
  options_.on_exit(ended.exit_status().value_or(0));
}

}  // namespace tarry::sim::traced
