#include "engine/kafka/event_queue.hpp"

#include <utility>

namespace tarry::kafka {

EventQueue::EventQueue(Queue queue, WakeFn& wake) : queue_{std::move(queue)} {
  rd_kafka_queue_cb_event_enable(
      queue_.get(), [](rd_kafka_t*, void* callback) { (*static_cast<WakeFn*>(callback))(); }, &wake);
}

EventQueue::~EventQueue() { rd_kafka_queue_cb_event_enable(queue_.get(), nullptr, nullptr); }

}  // namespace tarry::kafka
