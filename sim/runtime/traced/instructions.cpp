#include "sim/runtime/traced/instructions.hpp"

#include <asm/prctl.h>
#include <cpuid.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <csignal>

namespace tarry::sim::traced {
namespace {

struct sigaction previous_handler;

void allow_cpuid(bool allowed) { syscall(SYS_arch_prctl, ARCH_SET_CPUID, allowed ? 1 : 0); }

std::array<unsigned, 4> cpuid(unsigned leaf, unsigned subleaf) {
  std::array<unsigned, 4> result{};
  auto& [a, b, c, d] = result;
  allow_cpuid(true);
  __get_cpuid_count(leaf, subleaf, &a, &b, &c, &d);
  allow_cpuid(false);
  // Hide the core's id, and the instructions whose results vary and that cannot be made to fault.
  if (leaf == 1) {
    b &= 0x00FF'FFFFU;
    c &= ~unsigned{bit_RDRND};
  } else if (leaf == 7 && subleaf == 0) {
    b &= ~unsigned{bit_RDSEED | bit_RTM | bit_HLE};
    c &= ~unsigned{bit_RDPID};
  } else if (leaf == 0xB || leaf == 0x1F || leaf == 0x8000'0026) {
    d = 0;
  } else if (leaf == 0x8000'001E) {
    a = 0;
    b &= ~0xFFU;
  }
  return result;
}

template <typename Register>
bool emulate(std::string_view code, std::uint64_t ticks, Register& ip, const std::array<Register*, 4>& abcd) {
  const auto [a, b, c, d] = abcd;
  if (code.starts_with("\x0F\xA2")) {
    const auto result = cpuid(static_cast<unsigned>(*a), static_cast<unsigned>(*c));
    for (std::size_t i = 0; i < result.size(); ++i) *abcd.at(i) = result.at(i);
    ip += 2;
    return true;
  }
  const bool names_core = code == "\x0F\x01\xF9";  // rdtscp
  if (!names_core && !code.starts_with("\x0F\x31")) return false;
  *a = static_cast<std::uint32_t>(ticks);
  *d = static_cast<std::uint32_t>(ticks >> 32U);
  if (names_core) *c = 0;
  ip += names_core ? 3 : 2;
  return true;
}

void on_own_fault(int signal, siginfo_t* info, void* context) {
  greg_t* registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  greg_t& ip = registers[REG_RIP];
  const auto* code = reinterpret_cast<const char*>(ip);  // NOLINT(performance-no-int-to-ptr)
  if (info->si_code == SI_KERNEL &&
      emulate<greg_t>({code, 3}, 0, ip,
                      {&registers[REG_RAX], &registers[REG_RBX], &registers[REG_RCX], &registers[REG_RDX]}))
    return;
  // A real crash happens again on return, and is then reported as usual.
  sigaction(signal, &previous_handler, nullptr);
}

}  // namespace

void make_cpuid_fault(Tracee& tracee) { tracee.inject(SYS_arch_prctl, {ARCH_SET_CPUID, 0}); }

bool emulate_instruction(Tracee& tracee, Duration steady_clock) {
  const auto ticks = static_cast<std::uint64_t>(std::chrono::nanoseconds{steady_clock}.count());
  try {
    const std::string code = tracee.read(tracee.registers().rip, 3);
    user_regs_struct& r = tracee.change_registers();
    return emulate(code, ticks, r.rip, {&r.rax, &r.rbx, &r.rcx, &r.rdx});
  } catch (const BadAddress&) {
    return false;
  }
}

ProcessorSetup::ProcessorSetup() {
  sched_getaffinity(0, sizeof allowed_cores_, &allowed_cores_);
  cpu_set_t this_core{};
  CPU_SET(static_cast<std::size_t>(sched_getcpu()), &this_core);
  sched_setaffinity(0, sizeof this_core, &this_core);

  struct sigaction action{};
  action.sa_sigaction = on_own_fault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(SIGSEGV, &action, &previous_handler);
  prctl(PR_SET_TSC, PR_TSC_SIGSEGV);
  allow_cpuid(false);
}

ProcessorSetup::~ProcessorSetup() {
  allow_cpuid(true);
  prctl(PR_SET_TSC, PR_TSC_ENABLE);
  sigaction(SIGSEGV, &previous_handler, nullptr);
  sched_setaffinity(0, sizeof allowed_cores_, &allowed_cores_);
}

}  // namespace tarry::sim::traced
