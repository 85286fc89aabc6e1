#include "sim/runtime/traced/thread_group.hpp"

#include <ranges>
#include <utility>

#include "sim/runtime/traced/program.hpp"

namespace tarry::sim::traced {

ThreadGroup::ThreadGroup(Program& program, ThreadGroup* parent, pid_t real_id)
    : process_group{program.next_id()},
      program_{&program},
      parent_{parent},
      id_{process_group},
      real_id_{real_id} {
  if (parent == nullptr) return;
  descriptors = parent->descriptors;
  signal_actions = parent->signal_actions;
  process_group = parent->process_group;
}

Thread& ThreadGroup::add_thread(const Tracee& tracee, int id) {
  return *live_threads_.emplace_back(&all_threads_.emplace_back(*this, tracee, id));
}

// The kernel reports the end of a process's first thread only after all the others have been reaped.
void ThreadGroup::end_thread(Thread& thread) {
  std::erase(live_threads_, &thread);
  thread.end();
  if (thread.id() != id_) {
    thread.tracee().reap();
    return;
  }
  thread.tracee().run_to_next_stop();
  thread.tracee().release();
}

void ThreadGroup::end(int status) {
  if (exit_status_) return;
  exit_status_ = status;
  kill(real_id_, SIGKILL);
  for (Thread* thread : std::exchange(live_threads_, {})) {
    if (thread->id() != id_) thread->tracee().reap();
    thread->end();
  }
  all_threads_.front().tracee().reap();
  for (Timer* timer : timers | std::views::values) timer->stop();
  std::exchange(descriptors, {}).clear();
  release_parent();
  program_->on_process_ended(*this);
}

std::shared_ptr<OpenFile> ThreadGroup::file(int descriptor) const {
  const auto found = descriptors.find(descriptor);
  return found == descriptors.end() ? nullptr : found->second;
}

void ThreadGroup::release_parent() {
  if (Thread* waiting = std::exchange(vfork_parent, nullptr)) waiting->wake();
}

}  // namespace tarry::sim::traced
