// A recipe with one queue and one worker thread for each partition. It aims to keep the order within each
// partition, while no partition waits for another.

#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <thread>

#include "sim/subjects/recipes/clients.hpp"
#include "sim/subjects/recipes/recipes.hpp"

namespace tarry::recipes {
namespace {

class Worker {
 public:
  Worker(Consumer& consumer, Producer& producer, Duration delay)
      : thread_{[this, &consumer, &producer, delay](const std::stop_token& stop) {
          while (const Message message = next_due(delay, stop)) {
            producer.forward(*message);  // Flaw: a failed send is committed like any other.
            consumer.commit(*message);
          }
        }} {}

  void push(Message message) {
    const std::lock_guard lock{mutex_};
    queue_.push_back(std::move(message));
    changed_.notify_one();
  }

 private:
  /// Waits until the queue's first record is due, and returns it. Returns null once a stop is requested.
  Message next_due(Duration delay, const std::stop_token& stop) {
    std::unique_lock lock{mutex_};
    if (changed_.wait(lock, stop, [this] { return !queue_.empty(); })) {
      changed_.wait_until(lock, stop, timestamp_of(*queue_.front()) + delay, [] { return false; });
    }
    if (stop.stop_requested()) return {nullptr, nullptr};
    Message message = std::move(queue_.front());
    queue_.pop_front();
    return message;
  }

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Message> queue_;
  std::jthread thread_;
};

}  // namespace

void partition_workers(const Properties& properties, const Route& route, const std::stop_token& stop) {
  Producer producer{properties, route};
  Consumer consumer{properties, route, "latest"};  // Flaw: a new partition's first records are skipped.
  // Flaws: the queues outlive a rebalance, and a key that moves to another partition can overtake itself.
  std::map<std::int32_t, Worker> workers;
  while (!stop.stop_requested()) {
    if (Message message = consumer.poll(std::chrono::milliseconds{100})) {
      const std::int32_t partition = message->partition;
      workers.try_emplace(partition, consumer, producer, route.delay).first->second.push(std::move(message));
    }
  }
}

}  // namespace tarry::recipes
