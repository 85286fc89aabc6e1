#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "props/checks/verdict.hpp"

namespace tarry::props {

using namespace std::chrono_literals;

/// One route "r" from the topic "in", with a delay of 10 s. Records are produced at 20 s unless told
/// otherwise.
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
  Fault& fault(Instant t, Instant until, FaultEffects effects = {}) {
    return add(Fault{t, "planted", until, 1, "", std::move(effects)});
  }
  void order_by(Ordering ordering) { spec.routes[0].ordering = ordering; }
  void restart() {
    history.clear();
    offsets_.clear();
  }

  template <typename T>
  T& add(T event) {
    return std::get<T>(history.emplace_back(std::move(event)));
  }

  HistoryIndex evidence() {
    std::ranges::stable_sort(
        history, {}, [](const Event& event) { return std::visit([](const auto& e) { return e.t; }, event); });
    return {history, spec};
  }

  std::vector<std::string> failed() {
    std::vector<std::string> names;
    for (const Violation& violation : find_violations(evidence())) names.push_back(violation.check);
    return names;
  }

  std::string example() { return find_violations(evidence()).at(0).example; }

  /// Whether a record that is ready at `ready` may arrive at `t`, given the faults so far.
  std::vector<std::string> failed_if_delivered(Instant ready, Instant t, int instance = 1) {
    const History before = history;
    produce(0, ready - 10s);
    deliver(0, t, instance);
    std::vector<std::string> names = failed();
    history = before;
    return names;
  }

  Spec spec{.routes = {{"r", "in", 10s}}};
  History history;

 private:
  std::map<int, std::int64_t> offsets_;
};

}  // namespace tarry::props
