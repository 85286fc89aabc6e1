#include "props/checks/excuses/doubt.hpp"

#include <fmt/core.h>

#include <array>

#include "props/checks/record_history.hpp"

namespace tarry::props {

std::string describe(const Doubt& doubt) {
  constexpr std::array causes{"lost an answer",
                              "lost a connection",
                              "had a request arrive late",
                              "waited too long for an answer",
                              "was killed",
                              "was expelled",
                              "had a commit refused",
                              "had a commit undone by an older one",
                              "could not commit before its partition moved"};
  return fmt::format("{} {}, at {}",
                     doubt.instance == 0 ? "an instance" : fmt::format("instance {}", doubt.instance),
                     causes.at(static_cast<std::size_t>(doubt.cause)), format_instant(doubt.t));
}

}  // namespace tarry::props
