// Replaces the threads of pthreads and C11, and so also `std::thread`, with fibers. A thread's handle is the
// address of its Fiber. A new thread belongs to the process of the thread that started it.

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

pthread_t start_thread(std::function<void*()> body) {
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

/// How the x86-64 ABI identifies a thread-local variable of a shared library.
struct TlsIndex {
  std::size_t module;
  std::size_t offset;
};

extern "C" {

int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*body)(void*),
                   void* argument) noexcept {
  if (!on_fiber()) return TARRY_REAL(pthread_create)(thread, attributes, body, argument);
  *thread = start_thread([=] { return body(argument); });
  return 0;
}

int pthread_join(pthread_t thread, void** result) {
  if (!on_fiber()) return TARRY_REAL(pthread_join)(thread, result);
  void* returned = join(thread);
  if (result != nullptr) *result = returned;
  return 0;
}

int pthread_detach(pthread_t thread) noexcept { return on_fiber() ? 0 : TARRY_REAL(pthread_detach)(thread); }

pthread_t pthread_self() noexcept {
  return on_fiber() ? handle_of(*FiberScheduler::running()) : TARRY_REAL(pthread_self)();
}

int pthread_kill(pthread_t thread, int signal) noexcept {
  return on_fiber() ? 0 : TARRY_REAL(pthread_kill)(thread, signal);
}

// A fiber cannot change the signal mask, because all fibers share the real thread's. librdkafka blocks every
// signal while it starts a thread, which would silence the watchdog.
int pthread_sigmask(int how, const sigset_t* signals, sigset_t* previous) noexcept {
  return TARRY_REAL(pthread_sigmask)(how, on_fiber() ? nullptr : signals, previous);
}

int pthread_setname_np(pthread_t thread, const char* name) noexcept {
  if (!on_fiber()) return TARRY_REAL(pthread_setname_np)(thread, name);
  fiber_of(thread).name = name;
  fiber_of(thread).runs_librdkafka_timers = std::string_view{name} == "rdk:main";
  return 0;
}

int thrd_create(thrd_t* thread, thrd_start_t body, void* argument) {
  if (!on_fiber()) return TARRY_REAL(thrd_create)(thread, body, argument);
  *thread = start_thread([=] { return std::bit_cast<void*>(std::intptr_t{body(argument)}); });
  return thrd_success;
}

int thrd_join(thrd_t thread, int* result) {
  if (!on_fiber()) return TARRY_REAL(thrd_join)(thread, result);
  const auto returned = std::bit_cast<std::intptr_t>(join(thread));
  if (result != nullptr) *result = static_cast<int>(returned);
  return thrd_success;
}

thrd_t thrd_current() { return pthread_self(); }

// A shared library calls this to find each of its thread-local variables. For librdkafka, the answer lies in
// the running fiber's own copy (see thread_locals.hpp). Some compilers make the call without aligning the
// stack.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): the ABI's name.
[[gnu::force_align_arg_pointer]] void* __tls_get_addr(TlsIndex* variable) {
  if (!on_fiber() || !ThreadLocals::is_librdkafka(variable->module)) {
    return TARRY_REAL(__tls_get_addr)(variable);
  }
  return FiberScheduler::running()->thread_locals.librdkafka_block() + variable->offset;
}

}  // extern "C"
}  // namespace tarry::sim::libc
