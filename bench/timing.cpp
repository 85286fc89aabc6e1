#include "bench/timing.hpp"

#include <stdexcept>
#include <thread>

namespace tarry::bench {

Timestamp wall_time() { return std::chrono::floor<Timestamp::duration>(std::chrono::system_clock::now()); }

void wait_until(const std::string& what, const std::function<bool()>& condition) {
  using namespace std::chrono_literals;
  using std::chrono::steady_clock;
  for (const auto start = steady_clock::now(); !condition(); std::this_thread::sleep_for(25ms)) {
    if (steady_clock::now() - start > max_wait) throw std::runtime_error{"gave up waiting for " + what};
  }
}

}  // namespace tarry::bench
