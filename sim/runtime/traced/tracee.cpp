#include "sim/runtime/traced/tracee.hpp"

#include <fmt/core.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include <climits>
#include <csignal>
#include <fstream>
#include <sstream>
#include <tuple>
#include <utility>

#include "sim/base/harness_error.hpp"

namespace tarry::sim::traced {
namespace {

using Kind = Tracee::Stop::Kind;

constexpr std::uint64_t no_call = UINT64_MAX;
constexpr int syscall_instruction_bytes = 2;

void set_arguments(user_regs_struct& registers, const Tracee::Arguments& arguments) {
  std::tie(registers.rdi, registers.rsi, registers.rdx, registers.r10, registers.r8, registers.r9) =
      std::tuple_cat(arguments);
}

iovec remote(Address address, std::size_t size) {
  return {reinterpret_cast<void*>(address), size};  // NOLINT(performance-no-int-to-ptr): another process's.
}

}  // namespace

Tracee::Tracee(pid_t id) : id_{id} { waitpid(id_, nullptr, __WALL); }

Tracee::Stop Tracee::run_to_next_stop() {
  const Stop stop = run(PTRACE_CONT);
  call_has_begun_ = false;
  if (stop.kind != Kind::exit) reload_registers();
  return stop;
}

Tracee::Stop Tracee::continue_call() {
  call_has_begun_ = true;
  return run(PTRACE_SYSCALL);
}

Tracee::Stop Tracee::run(int request) {
  if (std::exchange(registers_changed_, false)) ptrace(PTRACE_SETREGS, id_, 0, &registers_);
  ptrace(static_cast<__ptrace_request>(request), id_, 0, long{std::exchange(signal_, 0)});
  return await_stop();
}

Tracee::Stop Tracee::await_stop() {
  int status = 0;
  if (waitpid(id_, &status, __WALL) < 0) throw HarnessError{"a thread of the program has vanished"};
  if (!WIFSTOPPED(status)) return {Kind::exit, status};
  const int event = status >> 16;
  if (event == PTRACE_EVENT_SECCOMP) return {Kind::call};
  if (event == PTRACE_EVENT_EXEC) return {Kind::new_image};
  if (event == 0)
    return {WSTOPSIG(status) == (SIGTRAP | 0x80) ? Kind::call_returns : Kind::signal, WSTOPSIG(status)};
  unsigned long message = 0;
  ptrace(PTRACE_GETEVENTMSG, id_, 0, &message);
  return {event == PTRACE_EVENT_EXIT ? Kind::exit : Kind::new_thread, static_cast<int>(message)};
}

Tracee::Arguments Tracee::arguments() const {
  return {registers_.rdi, registers_.rsi, registers_.rdx, registers_.r10, registers_.r8, registers_.r9};
}

void Tracee::replace_call(long number, const Arguments& arguments) {
  if (number == call_number() && arguments == this->arguments()) return;
  user_regs_struct changed = registers_;
  changed.orig_rax = static_cast<std::uint64_t>(number);
  set_arguments(changed, arguments);
  ptrace(PTRACE_SETREGS, id_, 0, &changed);
}

long Tracee::execute(long number, const Arguments& arguments) {
  replace_call(number, arguments);
  if (continue_call().kind != Kind::call_returns)
    throw HarnessError{"the program was killed from outside the simulation"};
  return result();
}

long Tracee::result() const { return ptrace(PTRACE_PEEKUSER, id_, offsetof(user_regs_struct, rax), 0); }

void Tracee::answer(long result) {
  change_registers().rax = static_cast<std::uint64_t>(result);
  if (!call_has_begun_) registers_.orig_rax = no_call;
}

void Tracee::repeat_call() {
  change_registers().rax = std::exchange(registers_.orig_rax, no_call);
  registers_.rip -= syscall_instruction_bytes;
}

long Tracee::inject(long number, const Arguments& arguments) {
  constexpr long syscall_and_breakpoint = 0xCC050F;
  const long code = ptrace(PTRACE_PEEKTEXT, id_, registers_.rip, 0);
  ptrace(PTRACE_POKETEXT, id_, registers_.rip, syscall_and_breakpoint);
  user_regs_struct call = registers_;
  call.rax = static_cast<std::uint64_t>(number);
  set_arguments(call, arguments);
  ptrace(PTRACE_SETREGS, id_, 0, &call);
  registers_changed_ = false;

  int held_signal = std::exchange(signal_, 0);
  for (Stop stop{}; stop.kind != Kind::signal || stop.value != SIGTRAP; stop = run(PTRACE_CONT)) {
    if (stop.kind == Kind::signal) held_signal = stop.value;
  }
  signal_ = held_signal;
  ptrace(PTRACE_POKETEXT, id_, registers_.rip, code);
  registers_changed_ = true;
  return result();
}

void Tracee::reload_registers() {
  ptrace(PTRACE_GETREGS, id_, 0, &registers_);
  registers_changed_ = false;
}

user_regs_struct& Tracee::change_registers() {
  registers_changed_ = true;
  return registers_;
}

std::uint64_t Tracee::blocked_signals() const {
  std::uint64_t blocked = UINT64_MAX;
  ptrace(PTRACE_GETSIGMASK, id_, sizeof blocked, &blocked);
  return blocked;
}

std::uint64_t Tracee::pending_signals() const {
  std::uint64_t pending = 0;
  std::ifstream status{proc_path("status")};
  for (std::string word; status >> word;) {
    if (std::uint64_t bits = 0; (word == "SigPnd:" || word == "ShdPnd:") && status >> std::hex >> bits)
      pending |= bits;
  }
  return pending;
}

void Tracee::set_signal_sender(int process) const {
  siginfo_t info{};
  ptrace(PTRACE_GETSIGINFO, id_, 0, &info);
  if (info.si_code != SI_TKILL && info.si_code != SI_USER) return;
  info.si_pid = process;
  ptrace(PTRACE_SETSIGINFO, id_, 0, &info);
}

void Tracee::read_into(Address address, void* data, std::size_t size) const {
  const iovec here{data, size};
  const iovec there = remote(address, size);
  if (size > 0 && std::cmp_not_equal(process_vm_readv(id_, &here, 1, &there, 1, 0), size)) throw BadAddress{};
}

std::string Tracee::read(Address address, std::size_t size) const {
  std::string bytes(size, '\0');
  read_into(address, bytes.data(), size);
  return bytes;
}

std::string Tracee::read_text(Address address) const {
  // A block never crosses into the next page, which may not exist.
  constexpr std::size_t block = 256;
  std::string text;
  while (text.size() < PATH_MAX && text.find('\0') == std::string::npos)
    text += read(address + text.size(), block - ((address + text.size()) % block));
  return text.substr(0, text.find('\0'));
}

void Tracee::write(Address address, std::string_view bytes) const {
  const iovec here{const_cast<char*>(bytes.data()), bytes.size()};
  const iovec there = remote(address, bytes.size());
  if (!bytes.empty() && process_vm_writev(id_, &here, 1, &there, 1, 0) != std::ssize(bytes))
    throw BadAddress{};
}

std::string Tracee::proc_path(std::string_view entry) const { return fmt::format("/proc/{}/{}", id_, entry); }

std::string Tracee::place() const {
  std::ifstream maps{proc_path("maps")};
  for (std::string line; std::getline(maps, line);) {
    std::istringstream fields{line};
    Address begin = 0;
    Address end = 0;
    Address offset = 0;
    char dash = 0;
    std::string ignored;
    std::string file;
    fields >> std::hex >> begin >> dash >> end >> ignored >> offset >> ignored >> ignored >> std::ws;
    if (begin <= registers_.rip && registers_.rip < end && std::getline(fields, file))
      return fmt::format("{}+{:#x}", file, registers_.rip - begin + offset);
  }
  return fmt::format("{:#x}, in code that it generated", registers_.rip);
}

void Tracee::interrupt() {
  if (ptrace(PTRACE_GETREGS, id_, 0, &registers_) == 0) return;
  syscall(SYS_tkill, id_, SIGSTOP);
  await_stop();
  reload_registers();
}

void Tracee::release() const { ptrace(PTRACE_CONT, id_, 0, 0); }

void Tracee::reap() const {
  for (int status = 0; release(), waitpid(id_, &status, __WALL) == id_ && WIFSTOPPED(status);) {
  }
}

}  // namespace tarry::sim::traced
