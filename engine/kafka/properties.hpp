#pragma once

#include <cstddef>
#include <string>

#include "engine/kafka/handles.hpp"
#include "tarry/config.hpp"

namespace tarry::kafka {

/// Tarry's defaults with the user's properties on top. `prefetch_bytes` bounds what librdkafka holds.
Conf consumer_conf(const Route& route, const Properties& user, std::size_t prefetch_bytes);
/// A consumer that joins no group and fetches nothing: it only asks about offsets.
Conf offset_query_conf(const Route& route, const Properties& user, const char* isolation);
/// For the Readers of a schedule route.
Conf restorer_conf(const Route& route, const Properties& user, std::size_t prefetch_bytes);
Conf loader_conf(const Route& route, const Properties& user, std::size_t prefetch_bytes);
Conf cancel_scanner_conf(const Route& route, const Properties& user, std::size_t prefetch_bytes);
/// A consumer with no group, that asks about topics and creates none.
Conf admin_conf(const Properties& user);
Conf producer_conf(const std::string& name, const Retry& retry, const Properties& user);
/// A producer that puts each record in a batch of its own, and does not retry.
Conf single_attempt_conf(const std::string& name, const Retry& retry, const Properties& user);

Conf transactional_conf(const Route& route, const std::string& id, const Properties& user);

/// The timeouts that decide how long recovery takes, as the engine's clients will have them.
struct Timeouts {
  Duration session;
  Duration heartbeat;
  Duration metadata_refresh;
  Duration request;
  Duration rebalance;
  Duration transaction;
};
Timeouts timeouts(const Properties& user);

/// How often a route with key order counts its source's partitions.
Duration recount_interval(const Timeouts& timeouts);

}  // namespace tarry::kafka
