// Replaces the mutexes, read-write locks and condition variables of pthreads and C11 with those of sync.hpp.
// Each replacement lives in the memory of the caller's own object. So an object must not be locked or waited
// on by a fiber and by code outside the simulation at the same time.

#include <pthread.h>
#include <threads.h>

#include <functional>

#include "sim/runtime/libc/interpose.hpp"
#include "sim/runtime/sync.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's names.
extern "C" const char __executable_start;
extern "C" const char __etext;
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace tarry::sim::libc {
namespace {

/// A condition variable with the clock to which the deadlines of `pthread_cond_timedwait` refer.
struct ClockedCondition {
  Condition condition;
  clockid_t clock = CLOCK_REALTIME;
};
static_assert(CLOCK_REALTIME == 0, "a statically initialised condition is all zeros");

/// Treats the memory of a libc object as its replacement.
template <typename Replacement, typename LibcObject>
Replacement& stored_in(LibcObject* object) {
  static_assert(sizeof(Replacement) <= sizeof(LibcObject) && alignof(Replacement) <= alignof(LibcObject));
  return *reinterpret_cast<Replacement*>(object);
}

Condition& condition_in(auto* object) { return stored_in<ClockedCondition>(object).condition; }

/// Runs an action that cannot fail, and returns the code for success, which pthreads and C11 share.
int succeed(auto action) {
  static_assert(thrd_success == 0);
  action();
  return 0;
}

/// Any lock that the program's own code takes is a chance to switch. A shared library's locks are not,
/// because its debug logging would then change the run.
int lock_for(const void* caller, Mutex& mutex) {
  if (std::less<const void*>{}(&__executable_start, caller) && std::less<const void*>{}(caller, &__etext))
    scheduler().maybe_switch();
  mutex.lock();
  return 0;
}

/// For an action that may wake another fiber, which is a chance to switch in any code.
int release(auto action) {
  action();
  if (FiberScheduler::running()->has_woken_another) scheduler().maybe_switch();
  return 0;
}

/// A one-time initialisation holds a real lock, so no other fiber may run until it is over.
void count_real_lock(int change) {
  if (on_fiber()) FiberScheduler::running()->locks_held += change;
}

}  // namespace

extern "C" {

int pthread_mutex_lock(pthread_mutex_t* mutex) noexcept {
  return on_fiber() ? lock_for(__builtin_return_address(0), stored_in<Mutex>(mutex))
                    : TARRY_REAL(pthread_mutex_lock)(mutex);
}

int pthread_mutex_trylock(pthread_mutex_t* mutex) noexcept {
  if (!on_fiber()) return TARRY_REAL(pthread_mutex_trylock)(mutex);
  return stored_in<Mutex>(mutex).try_lock() ? 0 : EBUSY;
}

int pthread_mutex_unlock(pthread_mutex_t* mutex) noexcept {
  return on_fiber() ? release([=] { stored_in<Mutex>(mutex).unlock(); })
                    : TARRY_REAL(pthread_mutex_unlock)(mutex);
}

int mtx_lock(mtx_t* mutex) {
  return on_fiber() ? succeed([=] { stored_in<Mutex>(mutex).lock(); }) : TARRY_REAL(mtx_lock)(mutex);
}

int mtx_unlock(mtx_t* mutex) {
  return on_fiber() ? release([=] { stored_in<Mutex>(mutex).unlock(); }) : TARRY_REAL(mtx_unlock)(mutex);
}

int pthread_rwlock_rdlock(pthread_rwlock_t* lock) noexcept {
  return on_fiber() ? succeed([=] { stored_in<SharedMutex>(lock).lock_shared(); })
                    : TARRY_REAL(pthread_rwlock_rdlock)(lock);
}

int pthread_rwlock_wrlock(pthread_rwlock_t* lock) noexcept {
  return on_fiber() ? succeed([=] { stored_in<SharedMutex>(lock).lock(); })
                    : TARRY_REAL(pthread_rwlock_wrlock)(lock);
}

int pthread_rwlock_unlock(pthread_rwlock_t* lock) noexcept {
  return on_fiber() ? release([=] { stored_in<SharedMutex>(lock).unlock(); })
                    : TARRY_REAL(pthread_rwlock_unlock)(lock);
}

int pthread_cond_init(pthread_cond_t* condition, const pthread_condattr_t* attributes) noexcept {
  if (!on_fiber()) return TARRY_REAL(pthread_cond_init)(condition, attributes);
  *condition = {};
  return attributes == nullptr
             ? 0
             : pthread_condattr_getclock(attributes, &stored_in<ClockedCondition>(condition).clock);
}

int pthread_cond_wait(pthread_cond_t* condition, pthread_mutex_t* mutex) {
  if (!on_fiber()) return TARRY_REAL(pthread_cond_wait)(condition, mutex);
  return succeed([=] { condition_in(condition).wait(stored_in<Mutex>(mutex), never); });
}

int pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t clock,
                           const timespec* until) {
  if (!on_fiber()) return TARRY_REAL(pthread_cond_clockwait)(condition, mutex, clock, until);
  return condition_in(condition).wait(stored_in<Mutex>(mutex), to_instant(clock, *until)) ? 0 : ETIMEDOUT;
}

int pthread_cond_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex, const timespec* until) {
  if (!on_fiber()) return TARRY_REAL(pthread_cond_timedwait)(condition, mutex, until);
  return pthread_cond_clockwait(condition, mutex, stored_in<ClockedCondition>(condition).clock, until);
}

int pthread_cond_signal(pthread_cond_t* condition) noexcept {
  return on_fiber() ? release([=] { condition_in(condition).notify_one(); })
                    : TARRY_REAL(pthread_cond_signal)(condition);
}

int pthread_cond_broadcast(pthread_cond_t* condition) noexcept {
  return on_fiber() ? release([=] { condition_in(condition).notify_all(); })
                    : TARRY_REAL(pthread_cond_broadcast)(condition);
}

int cnd_wait(cnd_t* condition, mtx_t* mutex) {
  if (!on_fiber()) return TARRY_REAL(cnd_wait)(condition, mutex);
  return succeed([=] { condition_in(condition).wait(stored_in<Mutex>(mutex), never); });
}

int cnd_timedwait(cnd_t* condition, mtx_t* mutex, const timespec* until) {
  if (!on_fiber()) return TARRY_REAL(cnd_timedwait)(condition, mutex, until);
  return condition_in(condition).wait(stored_in<Mutex>(mutex), to_instant(CLOCK_REALTIME, *until))
             ? thrd_success
             : thrd_timedout;
}

int cnd_signal(cnd_t* condition) {
  return on_fiber() ? release([=] { condition_in(condition).notify_one(); })
                    : TARRY_REAL(cnd_signal)(condition);
}

int cnd_broadcast(cnd_t* condition) {
  return on_fiber() ? release([=] { condition_in(condition).notify_all(); })
                    : TARRY_REAL(cnd_broadcast)(condition);
}

int pthread_once(pthread_once_t* once, void (*initialise)()) {
  count_real_lock(1);
  const int result = TARRY_REAL(pthread_once)(once, initialise);
  count_real_lock(-1);
  return result;
}

void call_once(once_flag* once, void (*initialise)()) {
  count_real_lock(1);
  TARRY_REAL(call_once)(once, initialise);
  count_real_lock(-1);
}

}  // extern "C"
}  // namespace tarry::sim::libc
