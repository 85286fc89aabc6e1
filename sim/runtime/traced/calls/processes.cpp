// Starting, ending and waiting for threads and processes. A program sees only the ids that Program gives out.

#include <elf.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <filesystem>

#include "sim/runtime/traced/calls/calls.hpp"

namespace tarry::sim::traced {
namespace {

using Kind = Tracee::Stop::Kind;

Reply start_thread(Thread& thread) {
  Tracee& call = thread.tracee();
  std::uint64_t flags = call.call_number() == SYS_vfork ? CLONE_VFORK : 0;
  if (call.call_number() == SYS_clone) flags = call.argument(0);
  const auto has = [flags](std::uint64_t flag) { return (flags & flag) != 0; };
  if (has(CLONE_UNTRACED) || has(CLONE_PARENT) || has(CLONE_THREAD) != has(CLONE_FILES))
    thread.refuse("calls `clone` with unusual flags");
  const Tracee::Stop stop = call.continue_call();
  if (stop.kind != Kind::new_thread) return call.result();

  Program& program = program_of(thread);
  const Tracee tracee{stop.value};
  ThreadGroup& process =
      has(CLONE_THREAD) ? thread.process() : program.add_process(&thread.process(), stop.value);
  Thread& child = process.add_thread(tracee, has(CLONE_THREAD) ? program.next_id() : process.id());
  if (has(CLONE_CHILD_CLEARTID)) child.clear_on_exit = call.argument(3);
  if (has(CLONE_CHILD_SETTID)) tracee.put(call.argument(3), child.id());
  if (has(CLONE_PARENT_SETTID)) call.put(call.argument(2), child.id());
  if (has(CLONE_VFORK)) {
    process.vfork_parent = &thread;
    thread.wait_uninterruptibly([&] { return process.vfork_parent == nullptr; });
  }
  call.continue_call();
  return child.id();
}

Reply load_program(Thread& thread) {
  Tracee& call = thread.tracee();
  if (thread.process().threads().size() > 1 || thread.id() != thread.process().id())
    thread.refuse("calls `exec` in a process with several threads");
  Tracee::Arguments arguments = call.arguments();
  if (!translate_path(thread, arguments, call.call_number() == SYS_execveat ? 1 : 0)) return -ENOENT;
  call.replace_call(call.call_number(), arguments);
  if (call.continue_call().kind != Kind::new_image) return call.result();
  set_up_new_image(thread);
  return {};
}

/// The auxiliary vector follows the arguments and the environment on a new program's stack.
void edit_auxiliary_vector(Thread& thread) {
  const Tracee& tracee = thread.tracee();
  constexpr Address word = sizeof(Address);
  Address entry = tracee.registers().rsp + (word * (tracee.get<Address>(tracee.registers().rsp) + 2));
  while (tracee.get<Address>(entry) != 0) entry += word;
  for (entry += word; tracee.get<Address>(entry) != AT_NULL; entry += 2 * word) {
    const auto type = tracee.get<Address>(entry);
    if (type == AT_SYSINFO_EHDR) tracee.put(entry + word, SharedMemory::vdso_address());
    if (type == AT_RANDOM)
      tracee.write(tracee.get<Address>(entry + word), random_bytes(program_of(thread), 16));
  }
}

Reply exit_thread(Thread& thread) {
  ThreadGroup& process = thread.process();
  if (process.threads().size() == 1) return {};
  thread.tracee().put(thread.clear_on_exit, 0);
  wake_futex(thread, thread.clear_on_exit, 1, /*is_private=*/true);
  process.end_thread(thread);
  return {};
}

struct ChildSearch {
  bool has_children = false;
  ThreadGroup* ended = nullptr;
};

/// `target` is as for `waitpid`.
ChildSearch find_child(const Thread& thread, int target) {
  const int group = target == 0 ? thread.process().process_group : -target;
  ChildSearch search;
  for (ThreadGroup& child : program_of(thread).processes()) {
    if (child.parent() != &thread.process() || child.was_waited_for ||
        (target != -1 && child.id() != target && child.process_group != group))
      continue;
    search.has_children = true;
    if (child.exit_status() && search.ended == nullptr) search.ended = &child;
  }
  return search;
}

/// `report` writes what the call returns about the child, which is null if none has ended.
Reply wait_for_child(Thread& thread, int target, int options,
                     const std::function<long(ThreadGroup*)>& report) {
  ChildSearch search;
  const auto is_over = [&] {
    search = find_child(thread, target);
    return search.ended != nullptr || !search.has_children;
  };
  if (thread.wait(is_over, (options & WNOHANG) != 0 ? now() : never) == Thread::WaitEnd::interrupted &&
      (options & WNOHANG) == 0)
    return restart_or_interrupt(thread);
  if (!search.has_children) return -ECHILD;
  if (search.ended != nullptr && (options & WNOWAIT) == 0) {
    search.ended->was_waited_for = true;
    thread.tracee().execute(SYS_wait4,
                            {static_cast<std::uint64_t>(search.ended->real_id()), 0, WNOHANG | __WALL});
  }
  return report(search.ended);
}

Reply wait_with_status(Thread& thread) {
  const Tracee& call = thread.tracee();
  return wait_for_child(thread, call.int_argument(0), call.int_argument(2), [&](const ThreadGroup* child) {
    if (child == nullptr) return 0;
    call.put(call.argument(1), child->exit_status().value_or(0));
    call.put(call.argument(3), rusage{});
    return child->id();
  });
}

Reply wait_with_info(Thread& thread) {
  const Tracee& call = thread.tracee();
  const int kind = call.int_argument(0);
  if (kind > P_PGID) return -EINVAL;
  const int target = kind == P_ALL ? -1 : call.int_argument(1) * (kind == P_PID ? 1 : -1);
  return wait_for_child(thread, target, call.int_argument(3), [&](const ThreadGroup* child) {
    siginfo_t info{};
    if (child != nullptr) {
      const int status = child->exit_status().value_or(0);
      info.si_signo = SIGCHLD;
      info.si_code = WIFEXITED(status) ? int{CLD_EXITED} : int{CLD_KILLED};
      info.si_pid = child->id();
      info.si_status = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
    }
    call.put(call.argument(2), info);
    return 0;
  });
}

Reply set_exit_address(Thread& thread) {
  thread.clear_on_exit = thread.tracee().argument(0);
  thread.tracee().execute();
  return thread.id();
}

Reply get_parent(Thread& thread) {
  const ThreadGroup* parent = thread.process().parent();
  return parent != nullptr && !parent->exit_status() ? parent->id() : 1;
}

Reply use_process_group(Thread& thread) {
  const Tracee& call = thread.tracee();
  const long number = call.call_number();
  const int id = number == SYS_setsid || number == SYS_getpgrp ? 0 : call.int_argument(0);
  const Thread* target = id == 0 ? &thread : program_of(thread).find_thread(id);
  if (target == nullptr) return -ESRCH;
  ThreadGroup& process = target->process();
  if (number == SYS_setsid) process.process_group = process.id();
  if (number != SYS_setpgid) return process.process_group;
  process.process_group = call.int_argument(1) != 0 ? call.int_argument(1) : process.id();
  return 0;
}

}  // namespace

void set_up_new_image(Thread& thread) {
  Tracee& tracee = thread.tracee();
  ThreadGroup& process = thread.process();
  tracee.continue_call();
  tracee.reload_registers();
  edit_auxiliary_vector(thread);
  tracer_of(thread).memory.map_into(tracee);
  make_cpuid_fault(tracee);
  std::erase_if(process.descriptors, [&](const auto& entry) {
    return !std::filesystem::is_symlink(tracee.proc_path("fd/" + std::to_string(entry.first)));
  });
  for (ThreadGroup::SignalAction& action : process.signal_actions) {
    if (action.handler != reinterpret_cast<Address>(SIG_IGN)) action = {};
  }
  process.release_parent();
}

void add_process_calls(CallTable& table) {
  table.handle({SYS_clone, SYS_fork, SYS_vfork}, start_thread);
  table.handle({SYS_execve, SYS_execveat}, load_program);
  table.handle({SYS_exit}, exit_thread);
  table.leave_untraced({SYS_exit_group});
  table.handle({SYS_wait4}, wait_with_status);
  table.handle({SYS_waitid}, wait_with_info);
  table.handle({SYS_set_tid_address}, set_exit_address);
  table.handle({SYS_getpid}, [](Thread& thread) -> Reply { return thread.process().id(); });
  table.handle({SYS_gettid}, [](Thread& thread) -> Reply { return thread.id(); });
  table.handle({SYS_getppid}, get_parent);
  table.handle({SYS_setpgid, SYS_getpgid, SYS_getpgrp, SYS_setsid, SYS_getsid}, use_process_group);
  // Programs then use the older calls.
  table.answer<-ENOSYS>({SYS_clone3, SYS_pidfd_open, SYS_pidfd_send_signal});
}

}  // namespace tarry::sim::traced
