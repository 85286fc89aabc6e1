#include "engine/kafka/hurrier.hpp"

namespace tarry::kafka {
namespace {

using namespace std::chrono_literals;

// A burst is hurried whatever its size. It takes a stream to be busy.
constexpr Duration window = 250ms;
constexpr std::size_t busy_count = 1000;
constexpr std::size_t most_counted_at_once = 100;

}  // namespace

Hurrier::~Hurrier() {
  closing_ = true;
  alarm_.ring();
  thread_.join();
}

void Hurrier::produced(std::size_t records, core::SteadyTime now) {
  if (now >= counted_since_ + window) {
    counted_since_ = now;
    counted_ = 0;
  }
  counted_ += std::min(records, most_counted_at_once);
  if (counted_ >= busy_count) busy_until_ = counted_since_ + (2 * window);
  if (now >= busy_until_) alarm_.ring();
}

void Hurrier::work() {
  for (alarm_.sleep(); !closing_; alarm_.sleep()) {
    std::this_thread::sleep_for(1us);  // A flush passes over a record that is younger than that.
    rd_kafka_flush(producer_, 1);
  }
}

}  // namespace tarry::kafka
