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
      // Records wait out each of these after a fault, and librdkafka's own run from 10 s to 5 min.
      {"reconnect.backoff.max.ms", "1000"},
      {"socket.timeout.ms", "12000"},
      {"topic.metadata.refresh.interval.ms", "30000"},
      {"metadata.max.age.ms", "900000"},
      {"socket.nagle.disable", "true"},
      // A crashed instance's open transaction holds up every reader of its partitions for this long.
      {"transaction.timeout.ms", "10000"},
  };
}

/// For properties that only newer versions have.
void set_if_known(rd_kafka_conf_t& conf, const std::string& name, const std::string& value) {
  if (property(conf, name)) set_properties(conf, {{name, value}});
}

Conf finish(Conf conf, const Properties& user) {
  // A default must not turn a setting that librdkafka would accept into a contradiction.
  if (user.contains("reconnect.backoff.ms")) set_properties(*conf, {{"reconnect.backoff.max.ms", "10000"}});
  set_properties(*conf, user);
  set_properties(*conf, required_properties());
  return conf;
}

std::string retry_ms(Duration duration) {
  constexpr milliseconds librdkafka_limit{300'000};
  return std::to_string(
      std::clamp(std::chrono::ceil<milliseconds>(duration), milliseconds{1}, librdkafka_limit).count());
}

// To load one schedule is to fetch its whole batch.
constexpr const char* store_batch_bytes = "16384";

Conf reader_conf(const Route& route, const Properties& user, std::size_t prefetch_bytes, const char* role) {
  Conf conf = consumer_conf(route, user, prefetch_bytes);
  set_properties(*conf,
                 {{"client.id", property(*conf, "client.id").value_or("") + role}, {"fetch.min.bytes", "1"}});
  return conf;
}

}  // namespace

Conf consumer_conf(const Route& route, const Properties& user, std::size_t prefetch_bytes) {
  constexpr std::size_t kib = 1024;
  constexpr std::size_t mib = kib * kib;
  // Three quarters for the queue, and a Fetch small enough that several brokers' answers do not fill it.
  const std::size_t queue_kib = std::clamp(prefetch_bytes / 4 * 3 / kib, std::size_t{1}, mib);
  const std::size_t fetch_bytes = std::clamp(prefetch_bytes / 8, kib, 32 * mib);
  // A refill may have to wait out an idle partition's Fetch, so a small buffer needs a short one.
  const std::size_t wait_ms = std::clamp<std::size_t>(prefetch_bytes * 500 / (8 * mib), 50, 500);

  Conf conf = make_conf(common_defaults(route.name));
  set_properties(*conf, {
                            {"group.id", route.group},
                            {"queued.max.messages.kbytes", std::to_string(queue_kib)},

                            {"fetch.max.bytes", std::to_string(fetch_bytes)},
                            {"max.partition.fetch.bytes", std::to_string(std::min(fetch_bytes / 2, mib / 4))},
                            {"fetch.wait.max.ms", std::to_string(wait_ms)},
                        });
  // The bytes leave out some 500 for each record, and a pause throws all away. But before 2.2 a full queue
  // costs a second, so there it stays long.
  if (property(*conf, "fetch.queue.backoff.ms"))
    set_properties(*conf, {{"fetch.queue.backoff.ms", "10"}, {"queued.min.messages", "16384"}});
  conf = finish(std::move(conf), user);
  // An eager group would stop for every long call or request, and may go on without waiting for it.
  // It would also restore every schedule at each rebalance.
  const bool own_assignor = user.contains("partition.assignment.strategy") && has_kafka_target(route) &&
                            route.schedule == Schedule::none;
  if (!own_assignor && property(*conf, "group.protocol") != "consumer") {
    set_properties(*conf, {{"partition.assignment.strategy", "cooperative-sticky"}});
  }
  // It means nothing to a consumer, but must not exceed fetch.max.bytes.
  set_properties(*conf, {{"message.max.bytes", "1000"}, {"enable.partition.eof", "true"}});
  return conf;
}

Conf offset_query_conf(const Route& route, const Properties& user, const char* isolation) {
  Conf conf = finish(make_conf(common_defaults(route.name)), user);
  set_properties(
      *conf,
      {{"group.id", route.group}, {"isolation.level", isolation}, {"enable.sparse.connections", "false"}});
  return conf;
}

Conf restorer_conf(const Route& route, const Properties& user, std::size_t prefetch_bytes) {
  Conf conf = reader_conf(route, user, prefetch_bytes, ".restorer");
  set_properties(*conf, {{"fetch.wait.max.ms", "10"}});
  return conf;
}

Conf loader_conf(const Route& route, const Properties& user, std::size_t prefetch_bytes) {
  Conf conf = reader_conf(route, user, prefetch_bytes, ".loader");
  // It asks only for what is known to be committed, which an open transaction must not hide.
  set_properties(*conf, {{"fetch.wait.max.ms", "10"},
                         {"isolation.level", "read_uncommitted"},
                         {"max.partition.fetch.bytes", store_batch_bytes}});
  // Its queue is emptied at once. But a batch may grow as it is unpacked, and before 2.2 a full queue costs a
  // second.
  set_properties(*conf, {{"queued.max.messages.kbytes", "65536"}});
  return conf;
}

Conf cancel_scanner_conf(const Route& route, const Properties& user, std::size_t prefetch_bytes) {
  return reader_conf(route, user, prefetch_bytes, ".lookout");
}

Conf admin_conf(const Properties& user) {
  Conf conf = finish(make_conf(common_defaults("check")), user);
  // Its errors are reported once in a while, rather than logged at each attempt to connect.
  set_properties(
      *conf,
      {{"log_level", "2"}, {"enable.sparse.connections", "false"}, {"allow.auto.create.topics", "false"}});
  rd_kafka_conf_set_events(conf.get(), RD_KAFKA_EVENT_ERROR);
  return conf;
}

Conf producer_conf(const std::string& name, const Retry& retry, const Properties& user) {
  Conf conf = make_conf(common_defaults(name));
  set_properties(*conf, {
                            {"partitioner", "murmur2_random"},
                            {"linger.ms", IdleFlusher::linger_ms},
                            {"request.timeout.ms", "10000"},
                            {"retry.backoff.ms", retry_ms(retry.backoff)},
                            // A record that falls due should find its connection open.
                            {"enable.sparse.connections", "false"},
                            // max_buffered bounds the queue, and the broker knows what is too large.
                            {"queue.buffering.max.messages", "10000000"},
                            {"queue.buffering.max.kbytes", "2147483647"},
                            {"message.max.bytes", "100000000"},
                        });
  set_if_known(*conf, "retry.backoff.max.ms", retry_ms(retry.max_backoff));
  return finish(std::move(conf), user);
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

Conf transactional_conf(const Route& route, const std::string& id, const Properties& user) {
  const Timeouts limits = timeouts(user);
  const auto request = std::chrono::floor<milliseconds>(std::min(limits.request, limits.transaction));
  Conf conf = producer_conf(route.name, route.retry, user);
  if (route.schedule != Schedule::none && !user.contains("batch.size"))
    set_properties(*conf, {{"batch.size", store_batch_bytes}});
  // Any failure aborts the transaction, so there can be no gap.
  set_properties(*conf, {{"transactional.id", id},
                         {"enable.gapless.guarantee", "false"},
                         {"socket.timeout.ms", std::to_string(request.count())}});
  return conf;
}

Timeouts timeouts(const Properties& user) {
  const Conf conf = finish(make_conf(common_defaults({})), user);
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
