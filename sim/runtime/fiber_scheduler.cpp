#include "sim/runtime/fiber_scheduler.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/context/fiber.hpp>
#include <cstdlib>
#include <utility>

#include "sim/base/harness_error.hpp"
#include "sim/runtime/stack_pool.hpp"
#include "sim/runtime/stack_switch.hpp"

namespace tarry::sim {
namespace {

constexpr std::size_t max_fibers = std::size_t{1} << 24;

}  // namespace

/// A fiber with the two Boost.Context handles by which control passes between it and the scheduler. Each
/// handle is a suspended stack. Resuming one uses it up, and returns a new handle when control comes back.
struct FiberScheduler::Context {
  Fiber fiber;
  boost::context::fiber resume_fiber;
  boost::context::fiber resume_scheduler;
  StackBounds stack;
  StackBounds scheduler_stack;

  Context() = default;
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context() {
    // Destroying a handle would unwind its stack, and so run the destructors of abandoned code. Constructing
    // empty handles over the old ones prevents that.
    std::construct_at(&resume_fiber);
    std::construct_at(&resume_scheduler);
  }
};

FiberScheduler::FiberScheduler(Seed seed)
    : run_order_{seed, "thread order"},
      switches_{seed, "switches"},
      chances_per_switch_{2U << (2 * switches_.below(3))},
      stacks_{std::make_unique<StackPool>()} {}
FiberScheduler::~FiberScheduler() = default;

Fiber& FiberScheduler::spawn(Process& process, std::string name, std::function<void()> body) {
  if (contexts_.size() >= max_fibers) throw HarnessError{"the run has started too many threads"};
  Context& context = *contexts_.emplace_back(std::make_unique<Context>());
  Fiber& fiber = context.fiber;
  fiber.id = contexts_.size() - 1;
  fiber.process = &process;
  fiber.name = std::move(name);
  const StackPool::Stack stack = stacks_->take();
  context.stack = prepare_stack(stack.sp, stack.size);
  context.resume_fiber = {
      std::allocator_arg, boost::context::preallocated{stack.sp, stack.size, stack},
      StackPool::Deallocator{stacks_.get()},
      [this, &context, start = std::move(body)](boost::context::fiber&& scheduler) mutable {
        context.scheduler_stack = end_stack_switch();
        context.resume_scheduler = std::move(scheduler);
        try {
          // The exchange destroys the body's captures here, while their destructors can still
          // block.
          std::exchange(start, nullptr)();
        } catch (const HarnessError&) {
          failure_ = std::current_exception();
        } catch (const std::exception& error) {
          failure_ = std::make_exception_ptr(
              HarnessError{fmt::format("{} threw: {}", describe(context.fiber), error.what())});
        }
        context.fiber.state = Fiber::State::finished;
        wake_all(context.fiber.joiners);
        begin_stack_switch(context.scheduler_stack);
        return std::move(context.resume_scheduler);
      }};
  runnable_.push_back(&fiber);
  return fiber;
}

void FiberScheduler::run_until_finished(const Fiber& root) {
  while (root.state != Fiber::State::finished && !failure_) {
    if (runnable_.empty()) {
      advance_time();
    } else {
      run_next_fiber();
    }
  }
  if (failure_) std::rethrow_exception(failure_);
}

void FiberScheduler::fail(const std::string& reason) {
  failure_ = std::make_exception_ptr(HarnessError{reason});
  suspend();
  std::abort();  // Unreachable: the scheduler never resumes this fiber.
}

bool FiberScheduler::block(Instant deadline) {
  Fiber& fiber = *running_;
  fiber.state = Fiber::State::blocked;
  fiber.timed_out = fiber.has_woken_another = false;
  fiber.spin_counters.reset();
  fiber.deadline = deadline;
  if (deadline != never) deadlines_.insert(fiber);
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
  if (std::exchange(fiber.deadline, never) != never) deadlines_.erase(deadlines_.iterator_to(fiber));
  fiber.state = Fiber::State::runnable;
  runnable_.push_back(&fiber);
}

void FiberScheduler::switch_by_chance() {
  if (switches_.below(chances_per_switch_) != 0) return;
  runnable_.push_back(running_);
  suspend();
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
    // Waking takes a fiber out of its wait queue. `run_next_fiber` then discards it.
    if (context->fiber.process == &process) wake(context->fiber);
  }
}

void FiberScheduler::thaw(Process& process) {
  if (--process.freeze_count > 0) return;
  runnable_.insert(runnable_.end(), process.frozen_fibers.begin(), process.frozen_fibers.end());
  process.frozen_fibers.clear();
}

void FiberScheduler::advance_time() {
  if (timers_.empty() && deadlines_.empty())
    throw HarnessError{"deadlock: every thread waits, and none with a timeout"};
  const Instant earliest = std::min(timers_.empty() ? never : timers_.top().time,
                                    deadlines_.empty() ? never : deadlines_.begin()->deadline);
  const Instant next = pacer_ != nullptr ? pacer_->wait_until(earliest) : earliest;
  if (next > now_) ++progress_;
  now_ = std::max(now_, next);
  while (!timers_.empty() && timers_.top().time <= now_) {
    const Timer timer = timers_.top();
    timers_.pop();
    timer.target->on_timer(timer.token);
  }
  while (!deadlines_.empty() && deadlines_.begin()->deadline <= now_) {
    Fiber& fiber = *deadlines_.begin();
    fiber.timed_out = true;
    wake(fiber);
  }
  if (pacer_ != nullptr) pacer_->exchange();
}

void FiberScheduler::run_next_fiber() {
  if (runnable_.size() > 1) std::swap(runnable_[run_order_.below(runnable_.size())], runnable_.back());
  Fiber& fiber = *runnable_.back();
  runnable_.pop_back();
  if (!fiber.process->alive) return;
  if (fiber.process->freeze_count > 0) {
    fiber.process->frozen_fibers.push_back(&fiber);
    return;
  }
  Context& context = *contexts_[fiber.id];

  running_ = &fiber;
  fiber.thread_locals.exchange();
  begin_stack_switch(context.stack);
  context.resume_fiber = std::move(context.resume_fiber).resume();
  end_stack_switch();
  fiber.thread_locals.exchange();
  running_ = nullptr;
  if (fiber.state == Fiber::State::finished) fiber.thread_locals.free_librdkafka_block();
}

void FiberScheduler::suspend() {
  Context& context = *contexts_[running_->id];
  begin_stack_switch(context.scheduler_stack);
  context.resume_scheduler = std::move(context.resume_scheduler).resume();
  end_stack_switch();
}

}  // namespace tarry::sim
