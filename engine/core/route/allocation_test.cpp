#include <gtest/gtest.h>

#include <array>
#include <cstdlib>
#include <new>

#include "engine/core/route/route_state_machine.hpp"

namespace {

std::size_t allocations = 0;

}  // namespace

void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  ++allocations;
  return std::malloc(size);
}
void* operator new(std::size_t size) { return operator new(size, std::nothrow); }
void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, std::size_t /*size*/) noexcept { std::free(block); }

namespace tarry::core {
namespace {

TEST(AllocationTest, ARouteInASteadyStateAllocatesNothingForARecord) {
  constexpr PartitionId partition{0};
  constexpr std::size_t batch = 500;
  RouteStateMachine route{{.memory_budget = 32 << 20}};
  const Now now{WallTime{std::chrono::seconds{1}}, SteadyTime{std::chrono::seconds{1}}};
  route.handle(PartitionsAssigned{{{partition, std::nullopt}}}, now);

  const std::string value(200, 'v');
  const std::array headers{HeaderView{"a header with a long name", value}};
  std::vector<SendId> in_flight;
  Offset next;
  std::size_t delivered = 0;
  const auto forward = [&](int batches) {
    for (; batches > 0; --batches) {
      for (std::size_t i = 0; i < batch; ++i, ++next.value) {
        const std::string key = std::to_string(next.value % 300);
        route.handle(
            RecordFetched{partition, route.record_pool().pack({next, WallTime{}, key, value, headers})}, now);
      }
      while (const std::optional<Action> action = route.next_action(now)) {
        if (const auto* send = std::get_if<Send>(&*action)) in_flight.push_back(send->id);
      }
      for (const SendId& id : in_flight) {
        if (route.handle({id, SendOutcome::accepted}, now).disposition == Disposition::delivered) ++delivered;
      }
      in_flight.clear();
    }
  };

  const std::size_t at_start = allocations;
  forward(20);
  const std::size_t when_warm = allocations;
  forward(100);
  EXPECT_EQ(allocations, when_warm);
  EXPECT_GT(when_warm, at_start);
  EXPECT_EQ(delivered, 120 * batch);
}

}  // namespace
}  // namespace tarry::core
