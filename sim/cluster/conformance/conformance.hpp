#pragma once

#include <gmock/gmock.h>

#include <thread>

#include "sim/cluster/conformance/test_members.hpp"

/// Defines a test whose body has a `TestClient& client` and a `TestCluster& cluster`. See test_cluster.hpp.
#define CONFORMANCE_TEST(name)                \
  void run_##name(TestClient&, TestCluster&); \
  TEST(Conformance, name) {                   \
    on_cluster([](TestCluster& cluster) {     \
      TestClient client{cluster};             \
      run_##name(client, cluster);            \
    });                                       \
  }                                           \
  void run_##name(TestClient& client, [[maybe_unused]] TestCluster& cluster)

namespace tarry::sim {

using namespace protocol;
using namespace std::chrono_literals;
using std::this_thread::sleep_for;
using testing::ElementsAre;
using testing::IsEmpty;

/// How long the function takes.
inline Duration time_of(const std::function<void()>& function) {
  const auto start = std::chrono::steady_clock::now();
  function();
  return std::chrono::floor<Duration>(std::chrono::steady_clock::now() - start);
}

}  // namespace tarry::sim
