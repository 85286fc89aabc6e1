#pragma once

#include <condition_variable>
#include <mutex>

#include "sim/base/time.hpp"
#include "sim/client/client.hpp"

namespace tarry::sim::client {

/// A client's main event queue, on which one thread can wait with a timeout finer than librdkafka's
/// millisecond. The client must outlive this object.
class EventQueue {
 public:
  explicit EventQueue(rd_kafka_t& client);
  EventQueue(const EventQueue&) = delete;
  EventQueue& operator=(const EventQueue&) = delete;
  ~EventQueue();

  /// The next event, or null if there is none. Never waits.
  Event poll() { return Event{rd_kafka_queue_poll(queue_.get(), 0)}; }
  /// Returns once an event has arrived since the last `wait`, or after `at_most`. librdkafka signals only the
  /// first event after a `poll`, so poll until the queue is empty before waiting again.
  void wait(Duration at_most);

 private:
  static void on_event(rd_kafka_t* client, void* event_queue);

  std::mutex mutex_;
  std::condition_variable changed_;
  bool signalled_ = false;
  Queue queue_;
};

}  // namespace tarry::sim::client
