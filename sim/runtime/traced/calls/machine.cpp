// What a program can learn about its machine. Each has one processor, 4 GiB, and random numbers from the
// seed.

#include <sys/sysinfo.h>
#include <sys/utsname.h>

#include <cstring>

#include "sim/runtime/traced/calls/calls.hpp"

namespace tarry::sim::traced {
namespace {

Reply get_random(Thread& thread) {
  constexpr std::size_t most = 1 << 20;
  const std::string bytes = random_bytes(program_of(thread), std::min(thread.tracee().argument(1), most));
  thread.tracee().write(thread.tracee().argument(0), bytes);
  return std::ssize(bytes);
}

Reply get_name(Thread& thread) {
  utsname name{};
  uname(&name);
  std::ranges::fill(name.nodename, '\0');
  program_of(thread).files().host_name().copy(name.nodename, sizeof name.nodename - 1);
  thread.tracee().put(thread.tracee().argument(0), name);
  return 0;
}

Reply get_system_info(Thread& thread) {
  struct sysinfo info{};
  info.uptime = read_clock(thread, CLOCK_MONOTONIC) / std::chrono::seconds{1};
  info.totalram = 4096;
  info.freeram = 3072;
  info.mem_unit = 1 << 20;
  thread.tracee().put(thread.tracee().argument(0), info);
  return 0;
}

// Runtimes that see one processor start fewer threads, and do not spin while they wait for each other.
Reply get_affinity(Thread& thread) {
  constexpr std::uint64_t first_processor = 1;
  thread.tracee().put(thread.tracee().argument(2), first_processor);
  return sizeof first_processor;
}

Reply get_processor(Thread& thread) {
  thread.tracee().put(thread.tracee().argument(0), 0);
  thread.tracee().put(thread.tracee().argument(1), 0);
  return 0;
}

Reply get_scheduling_priority(Thread& thread) {
  thread.tracee().put(thread.tracee().argument(1), 0);
  return 0;
}

}  // namespace

std::string random_bytes(const Program& program, std::size_t size) {
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(program.process().library_random.next());
  return bytes;
}

void add_machine_calls(CallTable& table) {
  constexpr long normal_priority = 20;
  table.handle({SYS_getrandom}, get_random);
  table.handle({SYS_uname}, get_name);
  table.handle({SYS_sysinfo}, get_system_info);
  table.handle({SYS_sched_getaffinity}, get_affinity);
  table.handle({SYS_getcpu}, get_processor);
  table.handle({SYS_sched_getparam}, get_scheduling_priority);
  table.answer<normal_priority>({SYS_getpriority});
  table.answer<0>({SYS_sched_setaffinity, SYS_sched_setparam, SYS_sched_setscheduler, SYS_sched_getscheduler,
                   SYS_setpriority, SYS_ioprio_set, SYS_ioprio_get});
  // Programs do without these on an older kernel, or in a container.
  table.answer<-ENOSYS>({SYS_rseq, SYS_io_uring_setup, SYS_io_setup, SYS_get_mempolicy, SYS_set_mempolicy,
                         SYS_mbind, SYS_perf_event_open, SYS_bpf, SYS_userfaultfd, SYS_pkey_alloc, SYS_keyctl,
                         SYS_sched_getattr, SYS_sched_setattr});
  table.leave_untraced({SYS_brk, SYS_mmap, SYS_munmap, SYS_mprotect, SYS_mremap, SYS_madvise, SYS_mincore,
                        SYS_msync, SYS_mlock, SYS_mlock2, SYS_munlock, SYS_mlockall, SYS_munlockall,
                        SYS_membarrier, SYS_shmget, SYS_shmat, SYS_shmdt, SYS_shmctl});
  table.leave_untraced({SYS_getuid,
                        SYS_geteuid,
                        SYS_getresuid,
                        SYS_getgid,
                        SYS_getegid,
                        SYS_getresgid,
                        SYS_getgroups,
                        SYS_setuid,
                        SYS_setreuid,
                        SYS_setresuid,
                        SYS_setgid,
                        SYS_setregid,
                        SYS_setresgid,
                        SYS_setgroups,
                        SYS_capget,
                        SYS_getrlimit,
                        SYS_setrlimit,
                        SYS_prlimit64,
                        SYS_prctl,
                        SYS_arch_prctl,
                        SYS_sched_get_priority_max,
                        SYS_sched_get_priority_min});
}

}  // namespace tarry::sim::traced
