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
/// There is one route, "r", which reads the topic "in" with a delay of 10 s. Instance 1 owns its four
/// partitions. By default a record is produced at 20 s and delivered on time at 30 s. The reference that a
/// helper returns is valid until the history next changes.
class Checks : public testing::Test {
 protected:
  Checks() { clear_history(); }

  Produced& produce(int id, Instant t = 20s, std::optional<std::string> key = "k", int partition = 0) {
    return add(
        Produced{t, RecordId(id), "in", partition, 4, offsets_[partition]++, std::move(key), t - 1ms, t});
  }
  Delivered& deliver(int id, Instant t = 30s, int instance = 1) {
    return add(Delivered{t, RecordId(id), "r", 0, instance});
  }
  void commit(std::int64_t offset, Instant t) { add(Committed{t, "r", 0, offset, 1}); }
  void assign(int instance, std::vector<std::int32_t> partitions, Instant t) {
    add(Assigned{t, "r", instance, std::move(partitions)});
  }
  void change(int instance, InstanceChanged::State state, Instant t) {
    add(InstanceChanged{t, instance, state, state == InstanceChanged::State::expelled ? "r" : ""});
  }
  /// The route's coordinator is away, which stands in front of every record, and of commits.
  void outage(Instant t, Instant until) { add(CoordinatorAway{t, until, "r"}); }
  /// The target refuses instance 1's attempt with this record, and would go on doing so until `fails_until`.
  AttemptFailed& refuse(int id, Instant t, Instant fails_until) {
    return add(AttemptFailed{.t = t,
                             .started = t,
                             .until = t,
                             .route = "r",
                             .instance = 1,
                             .ids = {RecordId(id)},
                             .fails_until = fails_until});
  }
  void end_run(Instant t) { add(RunEnded{t}); }
  void order_by(Ordering ordering) { spec.routes[0].ordering = ordering; }
  void clear_history() {
    history.clear();
    offsets_.clear();
    change(1, InstanceChanged::State::started, 0s);
    assign(1, {0, 1, 2, 3}, 0s);
  }

  template <typename T>
  T& add(T event) {
    return std::get<T>(history.emplace_back(std::move(event)));
  }

  /// Sorts the history first, so a test may add events in any order.
  HistoryIndex build_index() {
    std::ranges::stable_sort(history, {}, time_of);
    return {history, spec};
  }

  std::vector<std::string> failed_checks() {
    std::vector<std::string> names;
    for (const Violation& violation : find_violations(build_index())) names.push_back(violation.check);
    return names;
  }

  /// The last moment at which such a record may be delivered, less `Spec::late`. The history is unchanged.
  Instant excused_until(Instant ready, int partition = 0, int target_partition = 0) {
    const History before = history;
    const std::int64_t offset = produce(1000, ready - 10s, "probe", partition).offset;
    add(Fetched{ready - 10s, "r", partition, offset, offset + 1, 1});
    deliver(1000, 1h).partition = target_partition;
    Instant until{};
    build_index().for_each_record([&](const RecordHistory& record) {
      if (record.produced->id == RecordId{1000}) until = record.excuse.until;
    });
    history = before;
    return until;
  }

  std::string first_example() { return find_violations(build_index()).at(0).example; }

  /// The checks that would fail if a record that is ready at `ready` were delivered at `t`.
  /// The history is unchanged.
  std::vector<std::string> failed_if_delivered(Instant ready, Instant t, int instance = 1) {
    const History before = history;
    produce(1000, ready - 10s);
    deliver(1000, t, instance);
    std::vector<std::string> names = failed_checks();
    history = before;
    return names;
  }

  /// With no time for a round trip, the allowances are 2 s to reconnect, 8 s to retry, 5 s to take over, and
  /// 12 s for a round of a rebalance.
  Spec spec{
      .routes = {{.name = "r", .from = "in", .delay = 10s, .target_topics = {"out"}, .dead_letter = "dead"}},
      .timing = {.round_trip = 0s, .session = 6s, .heartbeat = 1s, .metadata_refresh = 5s}};
  History history;

 private:
  std::map<int, std::int64_t> offsets_;
};

}  // namespace tarry::props
