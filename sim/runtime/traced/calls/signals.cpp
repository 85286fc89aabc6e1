// Signals. They are real, and the kernel delivers each when its thread next runs. The simulator chooses that
// thread, and ends the wait that it is in.

#include <unistd.h>

#include <bit>

#include "sim/runtime/traced/calls/calls.hpp"

namespace tarry::sim::traced {
namespace {

constexpr Address default_handler = 0;
constexpr Address ignoring_handler = 1;

constexpr std::uint64_t bit_of(int signal) { return std::uint64_t{1} << static_cast<unsigned>(signal - 1); }

ThreadGroup::SignalAction& action_for(ThreadGroup& process, int signal) {
  return process.signal_actions.at(static_cast<std::size_t>(signal));
}

bool ignores(ThreadGroup& process, int signal) {
  const Address handler = action_for(process, signal).handler;
  const bool is_harmless = signal == SIGCHLD || signal == SIGURG || signal == SIGWINCH || signal == SIGCONT;
  return handler == ignoring_handler || (handler == default_handler && is_harmless);
}

bool accepts(Thread& thread, int signal) {
  if ((thread.awaited_signals & bit_of(signal)) != 0) return true;
  return (thread.mask_while_waiting.value_or(thread.tracee().blocked_signals()) & bit_of(signal)) == 0;
}

/// Null if every thread blocks the signal.
Thread* choose_thread(const ThreadGroup& process, int signal) {
  const auto found =
      std::ranges::find_if(process.threads(), [&](Thread* each) { return accepts(*each, signal); });
  return found == process.threads().end() ? nullptr : *found;
}

void interrupt(Thread& thread, int signal) {
  const bool is_awaited = (thread.awaited_signals & bit_of(signal)) != 0;
  if (!is_awaited && (ignores(thread.process(), signal) || !accepts(thread, signal))) return;
  thread.interrupted_by = signal;
  thread.wake();
}

Reply set_action(Thread& thread) {
  const Tracee& call = thread.tracee();
  if (const int signal = call.int_argument(0); call.argument(1) != 0 && 0 < signal && signal < NSIG)
    action_for(thread.process(), signal) = call.get<ThreadGroup::SignalAction>(call.argument(1));
  return {};
}

long send_from(Thread& sender, ThreadGroup& process, int signal, Thread* thread) {
  if (signal < 0 || signal >= NSIG) return -EINVAL;
  if (signal == SIGSTOP || signal == SIGTSTP) sender.refuse("suspends a process");
  if (signal != 0) send_signal(process, signal, thread);
  return 0;
}

Reply signal_processes(Thread& thread) {
  const int target = thread.tracee().int_argument(0);
  const int signal = thread.tracee().int_argument(1);
  const int group = target == 0 ? thread.process().process_group : -target;
  long result = -ESRCH;
  for (ThreadGroup& process : program_of(thread).processes()) {
    if (!process.was_waited_for && (process.id() == target || process.process_group == group))
      result = send_from(thread, process, signal, nullptr);
  }
  return result;
}

Reply signal_thread(Thread& thread) {
  const Tracee& call = thread.tracee();
  const std::size_t first = call.call_number() == SYS_tgkill ? 1 : 0;
  Thread* target = program_of(thread).find_thread(call.int_argument(first));
  return target == nullptr ? -ESRCH
                           : send_from(thread, target->process(), call.int_argument(first + 1), target);
}

Reply wait_for_handler(Thread& thread) {
  const Tracee& call = thread.tracee();
  return with_signal_mask(thread, call.call_number() == SYS_pause ? 0 : call.argument(0), [&] {
    thread.wait([] { return false; });
    return -EINTR;
  });
}

Reply wait_for_signal(Thread& thread) {
  Tracee& call = thread.tracee();
  const auto wanted = call.get<std::uint64_t>(call.argument(0));
  if ((call.pending_signals() & wanted) == 0) {
    thread.awaited_signals = wanted;
    const Thread::WaitEnd end = thread.wait([] { return false; }, deadline_from(thread, 2));
    thread.awaited_signals = 0;
    if (end == Thread::WaitEnd::timed_out) return -EAGAIN;
    if ((call.pending_signals() & wanted) == 0) return -EINTR;
  }
  return call.execute();
}

}  // namespace

void send_signal(ThreadGroup& process, int signal, Thread* thread, std::optional<sigval> timer) {
  if (process.exit_status()) return;
  if (signal == SIGKILL) {
    process.end(SIGKILL);
    return;
  }
  if (thread == nullptr) thread = choose_thread(process, signal);
  siginfo_t info{};
  info.si_signo = signal;
  info.si_code = SI_TIMER;
  info.si_value = timer.value_or(sigval{});
  if (thread == nullptr) {
    timer ? syscall(SYS_rt_sigqueueinfo, process.real_id(), signal, &info) : kill(process.real_id(), signal);
    return;
  }
  syscall(timer ? SYS_rt_tgsigqueueinfo : SYS_tgkill, process.real_id(), thread->tracee().id(), signal,
          &info);
  interrupt(*thread, signal);
}

void notify_of_child(ThreadGroup& parent) {
  if (Thread* thread = choose_thread(parent, SIGCHLD)) interrupt(*thread, SIGCHLD);
  for (Thread* thread : parent.threads()) thread->wake();
}

Reply restart_or_interrupt(Thread& thread) {
  if ((action_for(thread.process(), thread.interrupted_by).flags & SA_RESTART) == 0) return -EINTR;
  thread.tracee().repeat_call();
  return {};
}

Reply with_signal_mask(Thread& thread, Address mask, const std::function<long()>& wait) {
  if (mask == 0) return wait();
  Tracee& call = thread.tracee();
  const auto blocked = call.get<std::uint64_t>(mask);
  const auto first_deliverable = [&] {
    const std::uint64_t pending = call.pending_signals() & ~blocked;
    return pending == 0 ? 0 : std::countr_zero(pending) + 1;
  };
  thread.mask_while_waiting = blocked;
  thread.interrupted_by = first_deliverable();
  const long result = wait();
  thread.mask_while_waiting.reset();
  if (result != -EINTR || first_deliverable() == 0) return result;
  // Only the kernel can run the handler with one mask, and then put back the other.
  return call.execute(SYS_rt_sigsuspend, {mask, sizeof blocked});
}

void add_signal_calls(CallTable& table) {
  table.handle({SYS_rt_sigaction}, set_action);
  table.handle({SYS_kill}, signal_processes);
  table.handle({SYS_tkill, SYS_tgkill}, signal_thread);
  table.handle({SYS_pause, SYS_rt_sigsuspend}, wait_for_handler);
  table.handle({SYS_rt_sigtimedwait}, wait_for_signal);
  table.leave_untraced({SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_rt_sigpending, SYS_sigaltstack});
}

}  // namespace tarry::sim::traced
