#include "sim/runtime/fiber_scheduler.hpp"

#include <fmt/core.h>

#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <cstdlib>
#include <utility>

#include "sim/base/harness_error.hpp"

namespace tarry::sim {
namespace {

constexpr std::size_t stack_bytes = std::size_t{1} << 20;

// A timer's token holds the fiber's id and, above it, which of its waits the timer belongs to.
constexpr unsigned id_bits = 24;
constexpr std::uint64_t id_mask = (std::uint64_t{1} << id_bits) - 1;

std::uint64_t wait_token(const Fiber& fiber) { return fiber.waits << id_bits | fiber.id; }

}  // namespace

struct FiberScheduler::Context {
  Fiber fiber;
  boost::context::fiber own;
  boost::context::fiber scheduler;

  Context() = default;
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context() {
    // Boost would unwind a suspended fiber's stack. Overwriting the handles makes it forget them.
    std::construct_at(&own);
    std::construct_at(&scheduler);
  }
};

FiberScheduler::FiberScheduler(Seed seed) : order_{seed, "thread order"} {}
FiberScheduler::~FiberScheduler() = default;

Fiber& FiberScheduler::spawn(Process& process, std::string name, std::function<void()> body) {
  if (contexts_.size() > id_mask) throw HarnessError{"the run has started too many threads"};
  Context& context = *contexts_.emplace_back(std::make_unique<Context>());
  Fiber& fiber = context.fiber;
  fiber.id = contexts_.size() - 1;
  fiber.process = &process;
  fiber.name = std::move(name);
  context.own = {std::allocator_arg, boost::context::protected_fixedsize_stack{stack_bytes},
                 [this, &context, start = std::move(body)](boost::context::fiber&& scheduler) mutable {
                   context.scheduler = std::move(scheduler);
                   try {
                     std::exchange(start, nullptr)();
                   } catch (const HarnessError&) {
                     failure_ = std::current_exception();
                   } catch (const std::exception& error) {
                     failure_ = std::make_exception_ptr(
                         HarnessError{fmt::format("{} threw: {}", describe(context.fiber), error.what())});
                   }
                   context.fiber.state = Fiber::State::finished;
                   wake_all(context.fiber.joiners);
                   return std::move(context.scheduler);
                 }};
  ready_.push_back(&fiber);
  return fiber;
}

void FiberScheduler::run_until_finished(const Fiber& root) {
  while (root.state != Fiber::State::finished && !failure_) {
    if (ready_.empty()) {
      advance_time();
    } else {
      run_one();
    }
  }
  if (failure_) std::rethrow_exception(failure_);
}

void FiberScheduler::fail(const std::string& reason) {
  failure_ = std::make_exception_ptr(HarnessError{reason});
  suspend();
  std::abort();  // It is never resumed.
}

bool FiberScheduler::block(Instant deadline) {
  Fiber& fiber = *running_;
  fiber.state = Fiber::State::blocked;
  fiber.timed_out = false;
  fiber.spin_counters = {};
  ++fiber.waits;
  if (deadline != never) set_timer(deadline, *this, wait_token(fiber));
  suspend();
  return !fiber.timed_out;
}

bool FiberScheduler::wait(WaitQueue& queue, Instant deadline) {
  queue.push(*running_);
  return block(deadline);
}

void FiberScheduler::wake(Fiber& fiber) {
  if (fiber.state != Fiber::State::blocked) return;
  if (fiber.waiting_in != nullptr) fiber.waiting_in->remove(fiber);
  fiber.state = Fiber::State::runnable;
  ready_.push_back(&fiber);
}

void FiberScheduler::wake_all(WaitQueue& queue) {
  while (Fiber* fiber = queue.front()) wake(*fiber);
}

void FiberScheduler::set_timer(Instant time, TimerTarget& target, std::uint64_t token) {
  timers_.push({time, timers_set_++, &target, token});
}

void FiberScheduler::kill(Process& process) {
  process.alive = false;
  for (const auto& context : contexts_) {
    if (context->fiber.process == &process) wake(context->fiber);  // Out of its queue; it is then skipped.
  }
}

void FiberScheduler::thaw(Process& process) {
  if (--process.freezes > 0) return;
  ready_.insert(ready_.end(), process.held.begin(), process.held.end());
  process.held.clear();
}

void FiberScheduler::on_timer(std::uint64_t token) {
  Fiber& fiber = contexts_[token & id_mask]->fiber;
  if (fiber.state != Fiber::State::blocked || token != wait_token(fiber)) return;
  fiber.timed_out = true;
  wake(fiber);
}

void FiberScheduler::advance_time() {
  if (timers_.empty()) throw HarnessError{"deadlock: every thread waits, and none with a timeout"};
  if (timers_.top().time > now_) ++progress_;
  now_ = std::max(now_, timers_.top().time);
  while (!timers_.empty() && timers_.top().time <= now_) {
    const Timer timer = timers_.top();
    timers_.pop();
    timer.target->on_timer(timer.token);
  }
}

void FiberScheduler::run_one() {
  if (ready_.size() > 1) std::swap(ready_[order_.below(ready_.size())], ready_.back());
  Fiber& fiber = *ready_.back();
  ready_.pop_back();
  if (!fiber.process->alive) return;
  if (fiber.process->freezes > 0) {
    fiber.process->held.push_back(&fiber);
    return;
  }
  Context& context = *contexts_[fiber.id];

  running_ = &fiber;
  fiber.locals.exchange();
  context.own = std::move(context.own).resume();
  fiber.locals.exchange();
  running_ = nullptr;
}

void FiberScheduler::suspend() {
  Context& context = *contexts_[running_->id];
  context.scheduler = std::move(context.scheduler).resume();
}

}  // namespace tarry::sim
