#pragma once

#include "engine/kafka/handles.hpp"
#include "engine/os/wake_event.hpp"

namespace tarry::kafka {

/// A librdkafka event queue that calls `wake`, on one of librdkafka's threads, when an event arrives in the
/// empty queue. Poll until the queue is empty before sleeping, because further events do not call `wake`
/// again.
class EventQueue {
 public:
  /// `wake` must outlive the queue.
  EventQueue(Queue queue, WakeFn& wake);
  EventQueue(const EventQueue&) = delete;
  EventQueue& operator=(const EventQueue&) = delete;
  ~EventQueue();

  /// The next event, or null if the queue is empty. It never waits.
  Event poll() { return Event{rd_kafka_queue_poll(queue_.get(), 0)}; }
  [[nodiscard]] rd_kafka_queue_t* get() const { return queue_.get(); }

 private:
  Queue queue_;
};

}  // namespace tarry::kafka
