#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <map>

#include "props/checks/verdict.hpp"

namespace tarry::props {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// The fixture of the checks' unit tests. A test writes a small history by hand, and asks which checks fail
/// on it. Each test shows a history that a check must reject, beside the closest one that the check must
/// accept.
///
/// There is one route, "r", which reads the topic "in" with a delay of 10 s. By default a record is produced
/// at 20 s and delivered on time at 30 s. The reference that a helper returns is valid until the history next
/// changes.
class Checks : public testing::Test {
 protected:
  Produced& produce(int id, Instant t = 20s, std::optional<std::string> key = "k", int partition = 0) {
    return add(
        Produced{t, RecordId(id), "in", partition, 4, offsets_[partition]++, std::move(key), t - 1ms, t});
  }
  Delivered& deliver(int id, Instant t = 30s, int instance = 1) {
    return add(Delivered{t, RecordId(id), "r", 0, instance});
  }
  void commit(std::int64_t offset, Instant t) { add(Committed{t, "r", 0, offset, 1}); }
  /// Adds a fault that is aimed at instance 1.
  Fault& fault(Instant t, Instant until, FaultEffects effects = {}) {
    return add(Fault{t, "test-fault", until, 1, "", std::move(effects)});
  }
  void order_by(Ordering ordering) { spec.routes[0].ordering = ordering; }
  void clear_history() {
    history.clear();
    offsets_.clear();
  }

  template <typename T>
  T& add(T event) {
    return std::get<T>(history.emplace_back(std::move(event)));
  }

  /// Sorts the history first, so a test may add events in any order.
  HistoryIndex build_index() {
    std::ranges::stable_sort(
        history, {}, [](const Event& event) { return std::visit([](const auto& e) { return e.t; }, event); });
    return {history, spec};
  }

  std::vector<std::string> failed_checks() {
    std::vector<std::string> names;
    for (const Violation& violation : find_violations(build_index())) names.push_back(violation.check);
    return names;
  }

  std::string first_example() { return find_violations(build_index()).at(0).example; }

  /// The checks that would fail if a record that is ready at `ready` were delivered at `t`.
  /// The history is unchanged.
  std::vector<std::string> failed_if_delivered(Instant ready, Instant t, int instance = 1) {
    const History before = history;
    produce(0, ready - 10s);
    deliver(0, t, instance);
    std::vector<std::string> names = failed_checks();
    history = before;
    return names;
  }

  Spec spec{.routes = {{"r", "in", 10s}}};
  History history;

 private:
  std::map<int, std::int64_t> offsets_;
};

}  // namespace tarry::props
