#pragma once

#include <string>
#include <string_view>

// Tells the simulator of GoogleTest's failed assertions. A run has a process of its own, so the test that
// started it would never learn of them.
//
// The simulator does not link GoogleTest. The code below is compiled in each source file that includes this
// header, and does nothing unless that file includes GoogleTest too.
namespace testing {
class EmptyTestEventListener;
class TestPartResult;
class UnitTest;
}  // namespace testing

namespace tarry::sim::detail {

using FailureCallback = void (*)(std::string_view message);

/// From this call on, failed assertions go to the callback and are not printed. Null without GoogleTest.
inline void (*redirect_google_test)(FailureCallback on_failure) = nullptr;

template <typename Listener, typename PartResult>
class FailureListener final : public Listener {
 public:
  explicit FailureListener(FailureCallback on_failure) : on_failure_{on_failure} {}

  // NOLINTNEXTLINE(readability-identifier-naming): GoogleTest's name.
  void OnTestPartResult(const PartResult& result) override {
    if (!result.failed()) return;
    std::string place;
    if (result.file_name() != nullptr) {
      place.append(result.file_name()).append(":").append(std::to_string(result.line_number())).append(": ");
    }
    on_failure_(place + result.summary());
  }

 private:
  FailureCallback on_failure_;
};

/// Compilers instantiate a function template at the end of the source file, so the order of the includes does
/// not matter. The function is static because its meaning differs between files.
template <typename UnitTest, typename Listener, typename PartResult>
static bool detect_google_test() {
  if constexpr (requires { sizeof(UnitTest); }) {
    redirect_google_test = [](FailureCallback on_failure) {
      auto& listeners = UnitTest::GetInstance()->listeners();
      delete listeners.Release(listeners.default_result_printer());
      listeners.Append(new FailureListener<Listener, PartResult>{on_failure});
    };
  }
  return redirect_google_test != nullptr;
}

[[maybe_unused]] static const bool has_google_test =
    detect_google_test<::testing::UnitTest, ::testing::EmptyTestEventListener, ::testing::TestPartResult>();

}  // namespace tarry::sim::detail
