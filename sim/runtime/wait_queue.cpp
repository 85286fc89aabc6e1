#include "sim/runtime/wait_queue.hpp"

#include "sim/runtime/fiber.hpp"

namespace tarry::sim {

void WaitQueue::push(Fiber& fiber) {
  if (front_ == nullptr) front_ = fiber.previous = &fiber;
  fiber.next = front_;
  fiber.previous = front_->previous;
  fiber.previous->next = fiber.next->previous = &fiber;
  fiber.waiting_in = this;
}

void WaitQueue::remove(Fiber& fiber) {
  fiber.previous->next = fiber.next;
  fiber.next->previous = fiber.previous;
  if (front_ == &fiber) front_ = fiber.next == &fiber ? nullptr : fiber.next;
  fiber.waiting_in = nullptr;
}

}  // namespace tarry::sim
