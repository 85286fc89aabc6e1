#include "engine/kafka/properties.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>

#include "engine/base/target.hpp"
#include "engine/kafka/client.hpp"
#include "engine/kafka/producer/idle_flusher.hpp"
#include "engine/kafka/property_rules.hpp"

namespace tarry::kafka {
namespace {

using std::chrono::milliseconds;

Properties common_defaults(const std::string& name) {
  return {
      {"client.id", "tarry." + name},
      // After a fault, records can be late by each of these times. librdkafka's defaults for them range from
      // 10 s to 5 min.
      {"reconnect.backoff.max.ms", "1000"},
      {"socket.timeout.ms", "12000"},
      {"topic.metadata.refresh.interval.ms", "30000"},
      {"metadata.max.age.ms", "900000"},
      {"socket.nagle.disable", "true"},
      // A topic that a broker made with its defaults could lose records, and would hide that the real one is
      // gone.
      {"allow.auto.create.topics", "false"},
      // A crashed instance's open transaction blocks every `read_committed` consumer of its partitions for
      // this long.
      {"transaction.timeout.ms", "10000"},
  };
}

/// Sets a property that only newer versions of librdkafka have.
void set_if_supported(rd_kafka_conf_t& conf, const std::string& name, const std::string& value) {
  if (property(conf, name)) set_properties(conf, {{name, value}});
}

Conf with_user_properties(Conf conf, const Properties& user) {
  // Tarry's lower maximum could contradict the user's `reconnect.backoff.ms`, so librdkafka's default is
  // restored.
  if (user.contains("reconnect.backoff.ms")) set_properties(*conf, {{"reconnect.backoff.max.ms", "10000"}});
  set_properties(*conf, user);
  set_properties(*conf, required_properties());
  return conf;
}

/// A consumer does not use `message.max.bytes`, but librdkafka requires it not to exceed `fetch.max.bytes`.
Conf for_consumer(Conf conf) {
  set_properties(*conf, {{"message.max.bytes", "1000"}});
  return conf;
}

std::string retry_ms(Duration duration) {
  constexpr milliseconds librdkafka_limit{300'000};
  return std::to_string(
      std::clamp(std::chrono::ceil<milliseconds>(duration), milliseconds{1}, librdkafka_limit).count());
}

// A refill may have to wait for an idle partition's long poll to end, so a small buffer needs a short one.
milliseconds fetch_wait_for(std::size_t prefetch_bytes) {
  constexpr std::size_t enough_for_the_longest = std::size_t{8} << 20U;
  return milliseconds{std::clamp<std::size_t>(prefetch_bytes * 500 / enough_for_the_longest, 50, 500)};
}

// The store's batches are small, because loading one schedule fetches its whole batch.
constexpr const char* store_batch_bytes = "16384";

Conf assigned_consumer_conf(const Route& route, const Properties& user, std::size_t prefetch_bytes,
                            const char* client_id_suffix) {
  Conf conf = consumer_conf(route, user, prefetch_bytes);
  set_properties(*conf, {{"client.id", property(*conf, "client.id").value_or("") + client_id_suffix},
                         {"fetch.min.bytes", "1"}});
  return conf;
}

}  // namespace

Conf consumer_conf(const Route& route, const Properties& user, std::size_t prefetch_bytes) {
  constexpr std::size_t kib = 1024;
  constexpr std::size_t mib = kib * kib;
  // The queue gets three quarters. A Fetch is small enough that the responses of several brokers do not fill
  // the queue.
  const std::size_t queue_kib = std::clamp(prefetch_bytes / 4 * 3 / kib, std::size_t{1}, mib);
  const std::size_t fetch_bytes = std::clamp(prefetch_bytes / 8, kib, 32 * mib);

  Conf conf = make_conf(common_defaults(route.name));
  set_properties(*conf, {
                            {"group.id", route.group},
                            {"queued.max.messages.kbytes", std::to_string(queue_kib)},
                            {"fetch.max.bytes", std::to_string(fetch_bytes)},
                            {"max.partition.fetch.bytes", std::to_string(std::min(fetch_bytes / 2, mib / 4))},
                            {"fetch.wait.max.ms", std::to_string(fetch_wait_for(prefetch_bytes).count())},
                        });
  // Limit the number of prefetched records too: the byte limit ignores about 500 bytes of overhead for each,
  // and a pause discards them all. Before librdkafka 2.2, a full queue stops fetching for a second, so there
  // the queue stays long.
  if (property(*conf, "fetch.queue.backoff.ms"))
    set_properties(*conf, {{"fetch.queue.backoff.ms", "10"}, {"queued.min.messages", "16384"}});
  conf = with_user_properties(std::move(conf), user);
  // The user may choose the assignor only for a fixed-delay route to Kafka. With an eager assignor, the whole
  // group would stop for a long handler call or request, and might go on without waiting for it. A schedule
  // route would also restore every schedule at each rebalance.
  const bool keeps_user_assignor = user.contains("partition.assignment.strategy") &&
                                   has_kafka_target(route) && route.schedule == Schedule::none;
  if (!keeps_user_assignor && uses_classic_protocol(*conf)) {
    set_properties(*conf, {{"partition.assignment.strategy", "cooperative-sticky"}});
  }
  set_properties(*conf, {{"enable.partition.eof", "true"}});
  return for_consumer(std::move(conf));
}

std::optional<Duration> idle_fetch_wait(const Properties& user, std::size_t prefetch_bytes_of_all_routes) {
  if (user.contains("fetch.wait.max.ms")) return std::nullopt;
  return fetch_wait_for(prefetch_bytes_of_all_routes);
}

Conf offset_query_conf(const Route& route, const Properties& user, const char* isolation) {
  Conf conf = with_user_properties(make_conf(common_defaults(route.name)), user);
  set_properties(
      *conf,
      {{"group.id", route.group}, {"isolation.level", isolation}, {"enable.sparse.connections", "false"}});
  return for_consumer(std::move(conf));
}

Conf group_offsets_conf(const Route& route, Properties user) {
  user.erase("group.instance.id");
  return offset_query_conf(route, user, "read_uncommitted");
}

Conf inspector_conf(const Route& route, const Properties& user, std::size_t prefetch_bytes) {
  Conf conf = assigned_consumer_conf(route, user, prefetch_bytes, ".inspector");
  set_properties(*conf, {{"fetch.wait.max.ms", "10"}, {"isolation.level", "read_uncommitted"}});
  return conf;
}

Conf command_reader_conf(const Route& route, const Properties& user) {
  Conf conf = assigned_consumer_conf(route, user, std::size_t{1} << 20U, ".commands");
  set_properties(*conf, {{"fetch.wait.max.ms", "500"}, {"allow.auto.create.topics", "false"}});
  return conf;
}

Conf operator_reader_conf(const Route& route, const Properties& user) {
  Conf conf = assigned_consumer_conf(route, user, std::size_t{32} << 20U, ".operator");
  set_properties(*conf, {{"fetch.wait.max.ms", "10"}});
  return conf;
}

Conf restorer_conf(const Route& route, const Properties& user, std::size_t prefetch_bytes) {
  Conf conf = assigned_consumer_conf(route, user, prefetch_bytes, ".restorer");
  set_properties(*conf, {{"fetch.wait.max.ms", "10"}});
  return conf;
}

Conf loader_conf(const Route& route, const Properties& user, std::size_t prefetch_bytes) {
  Conf conf = assigned_consumer_conf(route, user, prefetch_bytes, ".loader");
  // The loader reads only records that are known to be committed. An open transaction must not hide them.
  set_properties(*conf, {{"fetch.wait.max.ms", "10"},
                         {"isolation.level", "read_uncommitted"},
                         {"max.partition.fetch.bytes", store_batch_bytes}});
  // The loader empties its queue at once, so a high limit costs no memory. A low one could be reached when a
  // batch is decompressed, and before librdkafka 2.2 a full queue stops fetching for a second.
  set_properties(*conf, {{"queued.max.messages.kbytes", "65536"}});
  return conf;
}

Conf cancel_scanner_conf(const Route& route, const Properties& user, std::size_t prefetch_bytes) {
  return assigned_consumer_conf(route, user, prefetch_bytes, ".lookout");
}

Conf admin_conf(const Properties& user) {
  Conf conf = with_user_properties(make_conf(common_defaults("check")), user);
  // The engine takes this client's errors as events and logs one now and then, not at each attempt to
  // connect.
  set_properties(
      *conf,
      {{"log_level", "2"}, {"enable.sparse.connections", "false"}, {"allow.auto.create.topics", "false"}});
  rd_kafka_conf_set_events(conf.get(), RD_KAFKA_EVENT_ERROR);
  return for_consumer(std::move(conf));
}

Conf producer_conf(const std::string& name, const Retry& retry, const Properties& user) {
  Conf conf = make_conf(common_defaults(name));
  set_properties(
      *conf,
      {
          {"partitioner", "murmur2_random"},
          {"linger.ms", IdleFlusher::linger_ms},
          {"request.timeout.ms", "10000"},
          // Batches must not be in flight when a deleted topic returns. It would take them in any order.
          {"topic.metadata.propagation.max.ms", "0"},
          {"retry.backoff.ms", retry_ms(retry.backoff)},
          // Connect to every broker in advance, so that a due record need not wait for a connection.
          {"enable.sparse.connections", "false"},
          // These limits are lifted: `max_buffered` bounds the queue, and the broker decides what is
          // too large.
          {"queue.buffering.max.messages", "10000000"},
          {"queue.buffering.max.kbytes", "2147483647"},
          {"message.max.bytes", "100000000"},
          // A larger value goes to the socket from where the route holds it, with no further copy.
          {"message.copy.max.bytes", "2048"},
      });
  set_if_supported(*conf, "retry.backoff.max.ms", retry_ms(retry.max_backoff));
  return with_user_properties(std::move(conf), user);
}

Conf single_attempt_conf(const std::string& name, const Retry& retry, const Properties& user) {
  Conf conf = producer_conf(name, retry, user);
  set_properties(*conf, {
                            {"enable.idempotence", "false"},
                            {"enable.gapless.guarantee", "false"},
                            {"retries", "0"},
                            {"batch.num.messages", "1"},
                            {"linger.ms", "0"},
                            {"message.timeout.ms", property(*conf, "socket.timeout.ms").value_or("")},
                        });
  return conf;
}

Conf compressing(Conf conf) {
  set_properties(*conf, {{"compression.type", "zstd"}});
  return conf;
}

Conf transactional_conf(const Route& route, const std::string& id, const Properties& user) {
  const Timeouts limits = timeouts(user);
  const auto request = std::chrono::floor<milliseconds>(std::min(limits.request, limits.transaction));
  Conf conf = producer_conf(route.name, route.retry, user);
  if (route.schedule != Schedule::none && !user.contains("batch.size"))
    set_properties(*conf, {{"batch.size", store_batch_bytes}});
  // The gapless guarantee is not needed, because any failure aborts the whole transaction.
  set_properties(*conf, {{"transactional.id", id},
                         {"enable.gapless.guarantee", "false"},
                         {"socket.timeout.ms", std::to_string(request.count())}});
  return conf;
}

bool uses_classic_protocol(const rd_kafka_conf_t& conf) {
  return property(conf, "group.protocol") != "consumer";
}

Timeouts timeouts(const Properties& user) {
  const Conf conf = with_user_properties(make_conf(common_defaults({})), user);
  const auto read = [&](const char* name) {
    return milliseconds{std::stoll(property(*conf, name).value_or("0"))};
  };
  return {
      .session = read("session.timeout.ms"),
      .heartbeat = read("heartbeat.interval.ms"),
      .metadata_refresh = read("topic.metadata.refresh.interval.ms"),
      .request = read("socket.timeout.ms"),
      .rebalance = read("max.poll.interval.ms"),
      .transaction = read("transaction.timeout.ms"),
  };
}

Duration recount_interval(const Timeouts& timeouts) {
  using namespace std::chrono_literals;
  return timeouts.metadata_refresh > 0s ? std::max<Duration>(timeouts.metadata_refresh, 1s) : 30s;
}

}  // namespace tarry::kafka
