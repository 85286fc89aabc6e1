#include "engine/kafka/producer/idle_flusher.hpp"

namespace tarry::kafka {
namespace {

using namespace std::chrono_literals;

// A burst is hurried whatever its size. It takes a stream to be busy.
constexpr Duration window = 250ms;
constexpr std::size_t busy_count = 1000;
constexpr std::size_t most_counted_at_once = 100;

}  // namespace

IdleFlusher::~IdleFlusher() {
  closing_ = true;
  wake_event_.signal();
  thread_.join();
}

void IdleFlusher::produced(std::size_t records, SteadyTime now) {
  if (now >= counted_since_ + window) {
    counted_since_ = now;
    counted_ = 0;
  }
  counted_ += std::min(records, most_counted_at_once);
  if (counted_ >= busy_count) busy_until_ = counted_since_ + (2 * window);
  if (now >= busy_until_) wake_event_.signal();
}

void IdleFlusher::work() {
  for (wake_event_.sleep(); !closing_; wake_event_.sleep()) {
    std::this_thread::sleep_for(1us);  // A flush passes over a record that is younger than that.
    rd_kafka_flush(producer_, 1);
  }
}

}  // namespace tarry::kafka
