#include <pthread.h>
#include <threads.h>

#include <bit>
#include <csignal>
#include <cstdint>
#include <string_view>

#include "sim/runtime/libc/interpose.hpp"

namespace tarry::sim::libc {
namespace {

pthread_t handle_of(Fiber& fiber) { return std::bit_cast<pthread_t>(&fiber); }
Fiber& fiber_of(pthread_t thread) { return *std::bit_cast<Fiber*>(thread); }

pthread_t start(std::function<void*()> body) {
  const Fiber& parent = *FiberScheduler::running();
  return handle_of(scheduler().spawn(*parent.process, parent.name,
                                     [run = std::move(body)] { FiberScheduler::running()->result = run(); }));
}

void* join(pthread_t thread) {
  Fiber& fiber = fiber_of(thread);
  while (fiber.state != Fiber::State::finished) scheduler().wait(fiber.joiners);
  return fiber.result;
}

}  // namespace

/// The x86-64 ABI's name for a thread-local variable of a shared library.
struct TlsIndex {
  std::size_t module;
  std::size_t offset;
};

extern "C" {

int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*body)(void*),
                   void* argument) noexcept {
  if (!simulated()) return TARRY_REAL(pthread_create)(thread, attributes, body, argument);
  *thread = start([=] { return body(argument); });
  return 0;
}

int pthread_join(pthread_t thread, void** result) {
  if (!simulated()) return TARRY_REAL(pthread_join)(thread, result);
  void* returned = join(thread);
  if (result != nullptr) *result = returned;
  return 0;
}

int pthread_detach(pthread_t thread) noexcept { return simulated() ? 0 : TARRY_REAL(pthread_detach)(thread); }

pthread_t pthread_self() noexcept {
  return simulated() ? handle_of(*FiberScheduler::running()) : TARRY_REAL(pthread_self)();
}

int pthread_kill(pthread_t thread, int signal) noexcept {
  return simulated() ? 0 : TARRY_REAL(pthread_kill)(thread, signal);
}

// librdkafka blocks every signal around starting a thread, which here would silence the watchdog.
int pthread_sigmask(int how, const sigset_t* signals, sigset_t* previous) noexcept {
  return TARRY_REAL(pthread_sigmask)(how, simulated() ? nullptr : signals, previous);
}

int pthread_setname_np(pthread_t thread, const char* name) noexcept {
  if (!simulated()) return TARRY_REAL(pthread_setname_np)(thread, name);
  fiber_of(thread).name = name;
  fiber_of(thread).runs_librdkafka_timers = std::string_view{name} == "rdk:main";
  return 0;
}

int thrd_create(thrd_t* thread, thrd_start_t body, void* argument) {
  if (!simulated()) return TARRY_REAL(thrd_create)(thread, body, argument);
  *thread = start([=] { return std::bit_cast<void*>(std::intptr_t{body(argument)}); });
  return thrd_success;
}

int thrd_join(thrd_t thread, int* result) {
  if (!simulated()) return TARRY_REAL(thrd_join)(thread, result);
  const auto returned = std::bit_cast<std::intptr_t>(join(thread));
  if (result != nullptr) *result = static_cast<int>(returned);
  return thrd_success;
}

thrd_t thrd_current() { return pthread_self(); }

// Some compilers call this without aligning the stack.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): the ABI's name.
[[gnu::force_align_arg_pointer]] void* __tls_get_addr(TlsIndex* variable) {
  if (!simulated() || !ThreadLocals::is_librdkafka(variable->module)) {
    return TARRY_REAL(__tls_get_addr)(variable);
  }
  return FiberScheduler::running()->locals.librdkafka_block() + variable->offset;
}

}  // extern "C"
}  // namespace tarry::sim::libc
