#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "props/history/history.hpp"
#include "sim/cluster/obstacle_observer.hpp"
#include "sim/scenario/scenario.hpp"

namespace tarry::sim {

/// Adds the obstacles that the simulated brokers see to the history. An event that lasts is added when it
/// begins, and gets its `until` when it ends.
class ObstacleRecorder final : public ObstacleObserver {
 public:
  /// The routes and the history must outlive the recorder. `on_fenced` gets each instance of
  /// `fenced_by_stale_join`.
  ObstacleRecorder(const std::vector<Route>& routes, props::History& history,
                   std::function<void(int instance)> on_fenced)
      : routes_{&routes}, history_{&history}, on_fenced_{std::move(on_fenced)} {}

  void rebalance_announced(const Process& client, std::string_view group) override;
  void joining(const Process& client, std::string_view group, const PartitionsByTopic& keeps) override;
  void fenced_by_stale_join(const Process& client) override;
  void commit_refused(const Process& client, std::string_view group) override;
  void leader_is_up(std::string_view topic, std::int32_t partition, bool up) override;
  void coordinator_is_up(std::string_view group, bool up) override;
  void topic_exists(std::string_view topic, bool exists) override;
  void coordinator_moved(std::string_view group) override;
  void transaction_has_partition(const Process& client, std::int64_t producer, std::string_view topic,
                                 std::int32_t partition) override;
  void transaction_has_offsets(const Process& client, std::int64_t producer, std::string_view group) override;
  void transaction_ended(std::int64_t producer) override;

 private:
  /// The index in the history of each event that has not ended, by what the event is about.
  template <typename Key>
  using Ongoing = std::map<Key, std::size_t>;

  /// Returns the ongoing event for `key`. If there is none, it adds `event`.
  template <typename T, typename Key>
  T& begin(Ongoing<Key>& ongoing, const Key& key, T event);
  template <typename T, typename Key>
  void end(Ongoing<Key>& ongoing, const Key& key);
  props::TransactionOpen& transaction_of(const Process& client, std::int64_t producer);
  [[nodiscard]] std::vector<std::string> coordinator_keys(std::string_view group) const;
  /// The engine's routes have a group each. Those of another subject may share one.
  [[nodiscard]] std::vector<const Route*> routes_of(std::string_view group) const;

  const std::vector<Route>* routes_;
  props::History* history_;
  std::function<void(int instance)> on_fenced_;
  Ongoing<std::pair<std::string, std::int32_t>> absent_leaders_;
  Ongoing<std::string> absent_coordinators_;  ///< By route, and by no name for transactions.
  Ongoing<std::string> deleted_topics_;
  Ongoing<std::int64_t> transactions_;
  /// The instances that have been told of a rebalance and have not joined yet, each with the route.
  std::set<std::pair<int, std::string>> announced_;
};

}  // namespace tarry::sim
