#include <pthread.h>
#include <threads.h>

#include "sim/runtime/libc/interpose.hpp"
#include "sim/runtime/sync.hpp"

namespace tarry::sim::libc {
namespace {

struct ClockedCondition {
  Condition condition;
  clockid_t clock = CLOCK_REALTIME;
};
static_assert(CLOCK_REALTIME == 0, "a statically initialised condition is all zeros");

template <typename Ours, typename Theirs>
Ours& inside(Theirs* object) {
  static_assert(sizeof(Ours) <= sizeof(Theirs) && alignof(Ours) <= alignof(Theirs));
  return *reinterpret_cast<Ours*>(object);
}

Condition& condition_in(auto* object) { return inside<ClockedCondition>(object).condition; }

/// Runs a call that cannot fail, and gives what both pthreads and C11 return on success.
int succeed(auto action) {
  static_assert(thrd_success == 0);
  action();
  return 0;
}

}  // namespace

extern "C" {

int pthread_mutex_lock(pthread_mutex_t* mutex) noexcept {
  return simulated() ? succeed([=] { inside<Mutex>(mutex).lock(); }) : TARRY_REAL(pthread_mutex_lock)(mutex);
}

int pthread_mutex_trylock(pthread_mutex_t* mutex) noexcept {
  if (!simulated()) return TARRY_REAL(pthread_mutex_trylock)(mutex);
  return inside<Mutex>(mutex).try_lock() ? 0 : EBUSY;
}

int pthread_mutex_unlock(pthread_mutex_t* mutex) noexcept {
  return simulated() ? succeed([=] { inside<Mutex>(mutex).unlock(); })
                     : TARRY_REAL(pthread_mutex_unlock)(mutex);
}

int mtx_lock(mtx_t* mutex) {
  return simulated() ? succeed([=] { inside<Mutex>(mutex).lock(); }) : TARRY_REAL(mtx_lock)(mutex);
}

int mtx_unlock(mtx_t* mutex) {
  return simulated() ? succeed([=] { inside<Mutex>(mutex).unlock(); }) : TARRY_REAL(mtx_unlock)(mutex);
}

int pthread_rwlock_rdlock(pthread_rwlock_t* lock) noexcept {
  return simulated() ? succeed([=] { inside<SharedMutex>(lock).lock_shared(); })
                     : TARRY_REAL(pthread_rwlock_rdlock)(lock);
}

int pthread_rwlock_wrlock(pthread_rwlock_t* lock) noexcept {
  return simulated() ? succeed([=] { inside<SharedMutex>(lock).lock(); })
                     : TARRY_REAL(pthread_rwlock_wrlock)(lock);
}

int pthread_rwlock_unlock(pthread_rwlock_t* lock) noexcept {
  return simulated() ? succeed([=] { inside<SharedMutex>(lock).unlock(); })
                     : TARRY_REAL(pthread_rwlock_unlock)(lock);
}

int pthread_cond_init(pthread_cond_t* condition, const pthread_condattr_t* attributes) noexcept {
  if (!simulated()) return TARRY_REAL(pthread_cond_init)(condition, attributes);
  *condition = {};
  return attributes == nullptr
             ? 0
             : pthread_condattr_getclock(attributes, &inside<ClockedCondition>(condition).clock);
}

int pthread_cond_wait(pthread_cond_t* condition, pthread_mutex_t* mutex) {
  if (!simulated()) return TARRY_REAL(pthread_cond_wait)(condition, mutex);
  return succeed([=] { condition_in(condition).wait(inside<Mutex>(mutex), never); });
}

int pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t clock,
                           const timespec* until) {
  if (!simulated()) return TARRY_REAL(pthread_cond_clockwait)(condition, mutex, clock, until);
  return condition_in(condition).wait(inside<Mutex>(mutex), to_instant(clock, *until)) ? 0 : ETIMEDOUT;
}

int pthread_cond_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex, const timespec* until) {
  if (!simulated()) return TARRY_REAL(pthread_cond_timedwait)(condition, mutex, until);
  return pthread_cond_clockwait(condition, mutex, inside<ClockedCondition>(condition).clock, until);
}

int pthread_cond_signal(pthread_cond_t* condition) noexcept {
  return simulated() ? succeed([=] { condition_in(condition).notify_one(); })
                     : TARRY_REAL(pthread_cond_signal)(condition);
}

int pthread_cond_broadcast(pthread_cond_t* condition) noexcept {
  return simulated() ? succeed([=] { condition_in(condition).notify_all(); })
                     : TARRY_REAL(pthread_cond_broadcast)(condition);
}

int cnd_wait(cnd_t* condition, mtx_t* mutex) {
  if (!simulated()) return TARRY_REAL(cnd_wait)(condition, mutex);
  return succeed([=] { condition_in(condition).wait(inside<Mutex>(mutex), never); });
}

int cnd_timedwait(cnd_t* condition, mtx_t* mutex, const timespec* until) {
  if (!simulated()) return TARRY_REAL(cnd_timedwait)(condition, mutex, until);
  return condition_in(condition).wait(inside<Mutex>(mutex), to_instant(CLOCK_REALTIME, *until))
             ? thrd_success
             : thrd_timedout;
}

int cnd_signal(cnd_t* condition) {
  return simulated() ? succeed([=] { condition_in(condition).notify_one(); })
                     : TARRY_REAL(cnd_signal)(condition);
}

int cnd_broadcast(cnd_t* condition) {
  return simulated() ? succeed([=] { condition_in(condition).notify_all(); })
                     : TARRY_REAL(cnd_broadcast)(condition);
}

}  // extern "C"
}  // namespace tarry::sim::libc
