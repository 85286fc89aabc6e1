#pragma once

#include <map>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "sim/client/client.hpp"
#include "sim/recorder/history_writer.hpp"
#include "sim/recorder/slow_answers.hpp"
#include "tarry/config.hpp"

namespace tarry::sim {

/// Records the rebalances and assignments of one route's group in a live run, by describing the group several
/// times a second on a thread of its own. It knows each instance by the client id from `client_id_of`.
///
/// The same requests show when the cluster answers more slowly than it usually does.
class GroupWatcher {
 public:
  /// `late` is the scenario's bound on lateness. The writer must outlive the watcher.
  GroupWatcher(Properties properties, Route route, Duration late, HistoryWriter& history_writer);

  static std::string client_id_of(int instance);

 private:
  struct Group {
    bool is_stable = false;
    std::map<int, std::vector<std::int32_t>> assignments{};  ///< By instance.

    bool operator==(const Group&) const = default;
  };

  void connect();
  void watch_until_stopped(const std::stop_token& stop);
  /// Empty if the coordinator does not answer.
  std::optional<Group> describe();
  /// The group was `before` at `last_seen`, and has changed since.
  void write_change(const Group& before, Instant last_seen, const Group& now);

  Properties properties_;
  Route route_;
  SlowAnswers slow_answers_;
  HistoryWriter* history_writer_;
  client::Client client_;
  client::Queue results_;
  std::jthread thread_;
};

}  // namespace tarry::sim
