#pragma once

#include <cstddef>
#include <string>

#include "engine/kafka/handles.hpp"
#include "tarry/config.hpp"

// The librdkafka configuration for each kind of client in the engine. Each starts from Tarry's defaults,
// applies the user's properties, and then sets what the guarantees and the client's role require. The
// functions throw ConfigError if librdkafka refuses a property.
namespace tarry::kafka {

/// For a route's consumer. `prefetch_bytes` limits the fetched records that librdkafka holds in memory.
Conf consumer_conf(const Route& route, const Properties& user, std::size_t prefetch_bytes);
/// The `fetch.wait.max.ms` of a consumer that is not refilling its buffers. Empty if the user has set it. See
/// FetchTuner.
std::optional<Duration> idle_fetch_wait(const Properties& user, std::size_t prefetch_bytes_of_all_routes);

/// For a consumer that only asks for end offsets and committed offsets. It neither joins the group nor
/// fetches. `isolation` is its `isolation.level`.
Conf offset_query_conf(const Route& route, const Properties& user, const char* isolation);
/// For a consumer that reads and commits the group's offsets without being a member.
Conf group_offsets_conf(const Route& route, Properties user);

/// For an AssignedConsumer that reads a few records before a route starts.
Conf inspector_conf(const Route& route, const Properties& user, std::size_t prefetch_bytes);

/// For the AssignedConsumer that follows the route's command topic.
Conf command_reader_conf(const Route& route, const Properties& user);
/// For an AssignedConsumer with which an operator's command reads through a topic.
Conf operator_reader_conf(const Route& route, const Properties& user);

/// For the AssignedConsumers of a schedule route's Restorer, Loader and CancelScanner.
Conf restorer_conf(const Route& route, const Properties& user, std::size_t prefetch_bytes);
Conf loader_conf(const Route& route, const Properties& user, std::size_t prefetch_bytes);
Conf cancel_scanner_conf(const Route& route, const Properties& user, std::size_t prefetch_bytes);
/// For Preflight's client, a consumer with no group. Asking it about a topic never auto-creates the topic.
Conf admin_conf(const Properties& user);

/// For an idempotent producer that batches records, and retries a retriable error without limit.
Conf producer_conf(const std::string& name, const Retry& retry, const Properties& user);
/// For the producer of isolated sends. It puts each record in a batch of its own, and does not retry.
Conf single_attempt_conf(const std::string& name, const Retry& retry, const Properties& user);
/// Makes a producer compress as well as Kafka can. A record may fit its source only because it is compressed.
Conf compressing(Conf conf);

/// For a transactional producer whose `transactional.id` is `id`.
Conf transactional_conf(const Route& route, const std::string& id, const Properties& user);

/// False under the group protocol of KIP-848.
bool uses_classic_protocol(const rd_kafka_conf_t& conf);

/// The timeouts that decide how long recovery from a fault takes.
struct Timeouts {
  Duration session;           ///< `session.timeout.ms`
  Duration heartbeat;         ///< `heartbeat.interval.ms`
  Duration metadata_refresh;  ///< `topic.metadata.refresh.interval.ms`
  Duration request;           ///< `socket.timeout.ms`
  Duration rebalance;         ///< `max.poll.interval.ms`
  Duration transaction;       ///< `transaction.timeout.ms`
};
/// The values that the engine's clients will have, given the user's properties.
Timeouts timeouts(const Properties& user);

/// How often a route with key order counts its source's partitions, in order to notice an expansion.
Duration recount_interval(const Timeouts& timeouts);

}  // namespace tarry::kafka
