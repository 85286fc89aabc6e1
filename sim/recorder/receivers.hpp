#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "sim/receivers/receiver.hpp"
#include "sim/recorder/history_recorder.hpp"
#include "sim/scenario/scenario.hpp"
#include "tarry/engine.hpp"

namespace tarry::sim {

/// Provides the targets of a simulated run that are not Kafka: a fake RabbitMQ, HTTP server or handler for
/// each such route. It fails the sends that a fault affects, and reports each accepted record to the
/// recorder.
///
/// Only one may exist at a time, because it installs itself with `set_fake_handler`.
class Receivers {
 public:
  /// Returns the fault that makes this send fail, or null.
  using FaultHook = std::function<const Fault*(const Route& route, const Record& record)>;

  /// The scenario and the recorder must outlive this object.
  Receivers(const Scenario& scenario, HistoryRecorder& recorder);
  Receivers(const Receivers&) = delete;
  Receivers& operator=(const Receivers&) = delete;
  ~Receivers();

  /// Starts a fake server for a route whose target is a URL. Returns the URL to use instead, which never has
  /// TLS.
  std::string open_receiver(const Route& route);
  /// Those of the servers so far.
  [[nodiscard]] const std::set<Port>& ports() const { return ports_; }
  /// The newest hook is asked first.
  void add_fault_hook(FaultHook hook) { fault_hooks_.push_back(std::move(hook)); }
  /// The fake handler. It sleeps for the scenario's handler time, and throws if a fault affects the call.
  void call_handler(const std::string& route_name, const Message& message);

 private:
  const Fault* fault_for(const Route& route, const Record& record);
  void accept(const Route& route, const receivers::Arrival& arrival, std::optional<Instant> started);

  const Scenario* scenario_;
  HistoryRecorder* recorder_;
  std::vector<FaultHook> fault_hooks_;
  std::set<Port> ports_;
  std::deque<Random> randoms_;  ///< One for each server, which keeps a reference to it.
  /// The route and record id of each accepted record. It is kept only if the receivers drop repeats.
  std::set<std::pair<std::string, std::string>> accepted_;
};

}  // namespace tarry::sim
