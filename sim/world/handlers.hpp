#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "sim/scenario/scenario.hpp"
#include "sim/world/ledger.hpp"
#include "tarry/engine.hpp"

namespace tarry::sim {

/// Stands in for the functions behind "handler:NAME" targets. While one exists, `handler_for` leads to it.
class Handlers {
 public:
  /// Says how a call fails, if it does.
  using Saboteur = std::function<std::optional<SinkFailure>(const Route& route, const core::Record& record)>;

  Handlers(const Scenario& scenario, Ledger& ledger);
  Handlers(const Handlers&) = delete;
  Handlers& operator=(const Handlers&) = delete;
  ~Handlers();

  void add(Saboteur saboteur) { saboteurs_.push_back(std::move(saboteur)); }
  void call(const std::string& route_name, const Message& message);

 private:
  const Scenario* scenario_;
  Ledger* ledger_;
  std::vector<Saboteur> saboteurs_;
};

}  // namespace tarry::sim
