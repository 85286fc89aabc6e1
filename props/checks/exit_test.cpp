#include "props/checks/checks_fixture.hpp"

namespace tarry::props {
namespace {

TEST_F(Checks, AnInstanceMayEndOnlyWhenAskedTo) {
  add(InstanceChanged{30s, 1, InstanceChanged::State::stopped});
  EXPECT_THAT(failed_checks(), IsEmpty());
  add(InstanceChanged{40s, 2, InstanceChanged::State::failed, "stopped on an error"});
  EXPECT_THAT(failed_checks(), ElementsAre("exit"));
}

}  // namespace
}  // namespace tarry::props
