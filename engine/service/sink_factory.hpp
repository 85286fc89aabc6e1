#pragma once

#include <memory>
#include <vector>

#include "engine/kafka/producer/transactional_sink.hpp"
#include "engine/sinks/sink.hpp"
#include "tarry/engine.hpp"

// Chooses and creates the sinks that a route needs.
namespace tarry::service {

/// The first sink is for the route's target. A second one, for dead letters, follows if the route has a
/// dead-letter topic and is not exactly-once. `handler` is used only if the target is a handler. Throws
/// ConfigError.
std::vector<std::unique_ptr<sinks::Sink>> make_sinks(const Route& route, const Handler& handler,
                                                     const Config& config, const WakeFn& wake);

/// The sink that commits and writes to the store for an at-least-once schedule route. Null for any other
/// route: it has no store, or its exactly-once sink writes to the store. Throws ConfigError.
std::unique_ptr<kafka::TransactionalSink> make_store_writer(const Route& route, const Properties& properties,
                                                            const WakeFn& wake);

}  // namespace tarry::service
