#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <set>
#include <vector>

#include "sim/peers/peer.hpp"
#include "sim/scenario/scenario.hpp"
#include "sim/world/ledger.hpp"
#include "tarry/engine.hpp"

namespace tarry::sim {

/// Stands in for every target that is not Kafka: handlers, RabbitMQ and HTTP endpoints. While one exists,
/// `handler_for` leads to it.
class Receivers {
 public:
  /// Gives the fault that fails this attempt, or null.
  using Saboteur = std::function<const Fault*(const Route& route, const core::Record& record)>;

  Receivers(const Scenario& scenario, Ledger& ledger);
  Receivers(const Receivers&) = delete;
  Receivers& operator=(const Receivers&) = delete;
  ~Receivers();

  /// Opens a peer for a route whose target is a URL, and gives the URL that reaches it, without TLS.
  std::string open_peer(const Route& route);
  void add(Saboteur saboteur) { saboteurs_.push_back(std::move(saboteur)); }
  void call(const std::string& route_name, const Message& message);

 private:
  const Fault* strike(const Route& route, const core::Record& record);
  void accept(const Route& route, const peers::Arrival& arrival, std::optional<Instant> started);

  const Scenario* scenario_;
  Ledger* ledger_;
  std::vector<Saboteur> saboteurs_;
  std::deque<Random> randoms_;
  std::set<std::pair<std::string, std::string>> seen_;  ///< Each route's ids, if repeats are dropped.
};

}  // namespace tarry::sim
