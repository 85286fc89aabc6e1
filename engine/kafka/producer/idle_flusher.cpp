#include "engine/kafka/producer/idle_flusher.hpp"

namespace tarry::kafka {
namespace {

using namespace std::chrono_literals;

// The producer is busy once it has had this many records in one window. One call counts only up to a limit,
// so that a single burst is flushed whatever its size.
constexpr Duration window = 250ms;
constexpr std::size_t busy_records_per_window = 1000;
constexpr std::size_t max_counted_per_call = 100;

}  // namespace

IdleFlusher::~IdleFlusher() {
  closing_ = true;
  wake_event_.signal();
  thread_.join();
}

bool IdleFlusher::is_quiet_with(std::size_t records, SteadyTime now) {
  if (now >= counted_since_ + window) {
    counted_since_ = now;
    counted_ = 0;
  }
  counted_ += std::min(records, max_counted_per_call);
  if (counted_ >= busy_records_per_window) busy_until_ = counted_since_ + (2 * window);
  return now >= busy_until_;
}

void IdleFlusher::work() {
  for (wake_event_.sleep(); !closing_; wake_event_.sleep()) {
    std::this_thread::sleep_for(1us);  // A flush skips records that are younger than this.
    rd_kafka_flush(producer_, 1);
  }
}

}  // namespace tarry::kafka
