#include "sim/recorder/expulsion.hpp"

#include <gtest/gtest.h>

namespace tarry::sim {
namespace {

using namespace std::chrono_literals;
using props::Assigned;
using props::History;
using props::InstanceChanged;
using State = InstanceChanged::State;

TEST(Expulsion, ConcernsOnlyTheInstanceThatWasExpelled) {
  const History history{InstanceChanged{10s, 1, State::expelled, "in"}, Assigned{11s, "in", 2, {0}}};
  EXPECT_TRUE(is_left_expelled(history, 1));
  EXPECT_FALSE(is_left_expelled(history, 2));
  EXPECT_FALSE(is_left_expelled(history, 3));
}

TEST(Expulsion, EndsWithTheNextAssignment) {
  const History history{InstanceChanged{10s, 1, State::expelled, "in"}, Assigned{11s, "in", 1, {0}}};
  EXPECT_FALSE(is_left_expelled(history, 1));
}

TEST(Expulsion, EndsWithTheProcess) {
  const History history{InstanceChanged{10s, 1, State::expelled, "in"},
                        InstanceChanged{11s, 1, State::killed}, InstanceChanged{12s, 1, State::started}};
  EXPECT_FALSE(is_left_expelled(history, 1));
}

}  // namespace
}  // namespace tarry::sim
