#pragma once

#include <memory>
#include <vector>

#include "engine/kafka/producer/transactional_sink.hpp"
#include "engine/sinks/sink.hpp"
#include "tarry/engine.hpp"

namespace tarry::service {

/// The sink for the route's target and then, if it needs another, the one for its dead letters. `handler` is
/// the target, if that is one. Throws ConfigError.
std::vector<std::unique_ptr<sinks::Sink>> make_sinks(const Route& route, const Handler& handler,
                                                     const Properties& properties, const WakeFn& wake);

/// What writes the store, unless the route has none or its sink does that. Throws ConfigError.
std::unique_ptr<kafka::TransactionalSink> make_store_writer(const Route& route, const Properties& properties,
                                                            const WakeFn& wake);

}  // namespace tarry::service
