#include "props/checks/checks_fixture.hpp"

namespace tarry::props {
namespace {

TEST_F(Checks, BufferedBytesAreLimitedOnlyIfTheSpecSetsALimit) {
  add(BufferPeak{60s, 1, 1001, 30s});
  EXPECT_THAT(failed_checks(), IsEmpty());
  spec.buffered = 1000;
  EXPECT_THAT(failed_checks(), ElementsAre("buffered"));
}

}  // namespace
}  // namespace tarry::props
