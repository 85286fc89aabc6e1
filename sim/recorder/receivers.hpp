#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <set>
#include <vector>

#include "sim/receivers/receiver.hpp"
#include "sim/recorder/history_recorder.hpp"
#include "sim/scenario/scenario.hpp"
#include "tarry/engine.hpp"

namespace tarry::sim {

/// Stands in for every target that is not Kafka: handlers, RabbitMQ and HTTP endpoints. While one exists,
/// `handler_for` leads to it.
class Receivers {
 public:
  /// Gives the fault that fails this attempt, or null.
  using FaultHook = std::function<const Fault*(const Route& route, const Record& record)>;

  Receivers(const Scenario& scenario, HistoryRecorder& recorder);
  Receivers(const Receivers&) = delete;
  Receivers& operator=(const Receivers&) = delete;
  ~Receivers();

  /// Opens a peer for a route whose target is a URL, and gives the URL that reaches it, without TLS.
  std::string open_receiver(const Route& route);
  void add_fault_hook(FaultHook saboteur) { saboteurs_.push_back(std::move(saboteur)); }
  void call(const std::string& route_name, const Message& message);

 private:
  const Fault* strike(const Route& route, const Record& record);
  void accept(const Route& route, const receivers::Arrival& arrival, std::optional<Instant> started);

  const Scenario* scenario_;
  HistoryRecorder* recorder_;
  std::vector<FaultHook> saboteurs_;
  std::deque<Random> randoms_;
  std::set<std::pair<std::string, std::string>> seen_;  ///< Each route's ids, if repeats are dropped.
};

}  // namespace tarry::sim
