#include "sim/client/event_queue.hpp"

#include <utility>

namespace tarry::sim::client {

EventQueue::EventQueue(rd_kafka_t& client) : queue_{rd_kafka_queue_get_main(&client)} {
  rd_kafka_queue_cb_event_enable(queue_.get(), on_event, this);
}

EventQueue::~EventQueue() { rd_kafka_queue_cb_event_enable(queue_.get(), nullptr, nullptr); }

void EventQueue::wait(Duration at_most) {
  std::unique_lock lock{mutex_};
  changed_.wait_for(lock, at_most, [this] { return signalled_; });
  signalled_ = false;
}

// This runs on a thread of librdkafka's, with the queue locked, so it must not call librdkafka.
void EventQueue::on_event(rd_kafka_t* /*client*/, void* event_queue) {
  auto& self = *static_cast<EventQueue*>(event_queue);
  const std::lock_guard lock{self.mutex_};
  if (!std::exchange(self.signalled_, true)) self.changed_.notify_one();
}

}  // namespace tarry::sim::client
