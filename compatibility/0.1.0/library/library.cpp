// A program that uses every name in the public headers of release 0.1.0.
//
// It is `tarry-sim` with two more subjects. "library" prints each record that its handler gets, and fails the
// run if the library does not behave as the manual says. "quitter" stops at once, on an error.

#include <cstdio>
#include <stdexcept>
#include <string>
#include <tarry/config.hpp>
#include <tarry/engine.hpp>
#include <tarry/message.hpp>
#include <tarry/producer.hpp>
#include <tarry/sim.hpp>
#include <tarry/stats.hpp>
#include <type_traits>

namespace {

using namespace std::chrono_literals;

static_assert(std::is_base_of_v<std::runtime_error, tarry::ConfigError>);
static_assert(std::is_base_of_v<std::runtime_error, tarry::DeliveryError>);
static_assert(std::is_base_of_v<std::runtime_error, tarry::Reject>);
static_assert(std::is_convertible_v<decltype(tarry::load_config(std::string{})), tarry::Config>);
static_assert(std::is_constructible_v<tarry::Engine, const char*>);
static_assert(std::is_constructible_v<tarry::Producer, const char*, const char*>);
static_assert(tarry::Ordering::key != tarry::Ordering::none);
static_assert(tarry::KeyHash::murmur2 != tarry::KeyHash::none);
static_assert(tarry::GiveUp::block != tarry::GiveUp::drop);
static_assert(tarry::Guarantee::at_least_once != tarry::Guarantee::exactly_once);
static_assert(tarry::Schedule::none != tarry::Schedule::tarry);
static_assert(tarry::Schedule::spring != tarry::Schedule::etf1);
static_assert(tarry::LogFormat::text != tarry::LogFormat::json);

void require(bool condition, const char* claim) {
  if (!condition) throw std::logic_error{std::string{"it is not true that "} + claim};
}

template <typename Error>
bool throws(auto action) {
  try {
    action();
  } catch (const Error&) {
    return true;
  }
  return false;
}

/// Designated initializers must come in the order of the members, so this holds their order too.
void use_every_setting() {
  const tarry::Route route{
      .from = "in",
      .to = "out",
      .delay = tarry::Duration{30min},
      .name = "name",
      .group = "group",
      .ordering = tarry::Ordering::partition,
      .partitioner = tarry::KeyHash::crc32,
      .settle = 1min,
      .concurrency = 100,
      .retry = tarry::Retry{.backoff = 1ms, .max_backoff = 1s, .max_attempts = 3, .give_up_after = 2h},
      .on_give_up = tarry::GiveUp::dead_letter,
      .dead_letter = "dead",
      .guarantee = tarry::Guarantee::exactly_once,
      .timeout = 2s,
      .amqp = tarry::Amqp{.exchange = "exchange", .routing_key = "{key}", .window = 8},
      .http = tarry::Http{.headers = {{"Accept", "*/*"}}, .proxy = "http://proxy.invalid"},
      .tls = tarry::Tls{.ca = "ca.pem", .certificate = "certificate.pem", .key = "key.pem"},
      .schedule = tarry::Schedule::etf1,
      .store = "store",
      .targets = {"other"},
      .grace = 1s};
  const tarry::Config config{.kafka = tarry::Properties{{"client.id", "sample"}},
                             .max_buffered = 1 << 20,
                             .routes = {route},
                             .metrics = "127.0.0.1:9464",
                             .log_format = tarry::LogFormat::json,
                             .shutdown_timeout = 5s};
  require(config != tarry::Config{}, "settings can be compared");
  require(throws<tarry::ConfigError>([&] { const tarry::Engine engine{config}; }),
          "settings that contradict each other are refused");
}

void use_producer(const tarry::Properties& kafka) {
  tarry::Producer producer{
      tarry::Producer::Options{.kafka = kafka, .topic = "notes", .retry = {}, .max_buffered = 1 << 20}};
  const std::vector<tarry::Header> headers{{.name = "trace", .value = tarry::Bytes{"1"}}};
  std::future<tarry::Delivery> first = producer.send("order-17", "paid");
  producer.send("order-17", std::nullopt, headers);
  producer.send_at(std::chrono::system_clock::now() + 1h, "order-17", "unpaid");
  producer.send_at(std::chrono::system_clock::now() + 1h, "order-17", "unpaid", "payment", headers);
  producer.send_after(30min, "order-17", "unpaid");
  producer.send_after(30min, "order-17", "unpaid", "payment", headers);
  std::future<tarry::Delivery> last = producer.cancel("order-17", "payment");
  require(producer.flush(1min), "every send ends");
  const tarry::Delivery begin = first.get();
  const tarry::Delivery end = last.get();
  require(end.partition == begin.partition && end.offset == begin.offset + 6, "one key stays in order");
  require(begin.timestamp > tarry::Timestamp{}, "a delivery has a timestamp");
}

std::string printable(std::optional<std::string_view> bytes) {
  if (!bytes) return "null";
  std::string text = "\"";
  for (const char byte : *bytes) {
    const auto code = static_cast<unsigned char>(byte);
    text += code >= ' ' && code <= '~' ? std::string{byte} : '<' + std::to_string(code) + '>';
  }
  return text + '"';
}

void print(const tarry::Message& message) {
  if (!message.timestamp) throw tarry::Reject{"a record needs a timestamp"};
  const std::string place = '/' + std::to_string(message.partition) + '/' + std::to_string(message.offset);
  require(message.id() == std::string{message.topic} + place, "an id is topic/partition/offset");
  std::string line = "record " + printable(message.key) + ' ' + printable(message.value);
  for (const tarry::Header& header : message.headers) {
    if (!header.name.starts_with("sim-")) line += ' ' + header.name + '=' + printable(header.value);
  }
  std::fprintf(stderr, "%s\n", line.c_str());
}

void check_stats(const tarry::Stats& stats, std::uint64_t calls) {
  require(stats.delivered == calls, "each call is a delivery");
  const std::uint64_t troubles = stats.retries + stats.dead_lettered + stats.dropped + stats.expired +
                                 stats.odd_timestamps + stats.stalled_partitions + stats.unreadable;
  require(troubles == 0, "nothing went wrong");
  require(stats.pending + stats.cancelled == 0, "nothing was scheduled");
  const tarry::Lateness& lateness = stats.lateness;
  std::uint64_t timed = 0;
  for (const std::uint64_t count : lateness.counts) timed += count;
  require(timed == calls && lateness.total >= 0s, "each delivery is timed");
  require(lateness.counts.size() == tarry::Lateness::bounds.size() + 1, "the last bucket has no bound");
  // These are taken once a second, so after a stop only their types are certain.
  static_assert(std::is_integral_v<decltype(stats.lag + stats.buffered_bytes + stats.partitions)>);
  static_assert(std::is_same_v<decltype(stats.ready), bool>);
  static_assert(std::is_convertible_v<decltype(stats.age), tarry::Duration>);
}

/// Expects one route, to "handler:print" in partition order from a topic of one partition.
void use_library(const tarry::Config& config, const std::stop_token& stop) {
  use_every_setting();
  use_producer(config.kafka);

  const tarry::Route& route = config.routes.front();
  const tarry::Handler deliver = tarry::sim::handler_for(route);
  std::uint64_t calls = 0;
  tarry::Engine engine{tarry::Config{.kafka = config.kafka}};
  engine.route(route).handler("print", [&](const tarry::Message& message) {
    print(message);
    deliver(message);
    ++calls;
  });
  engine.check();
  engine.check(5s);
  const std::stop_callback on_stop{stop, [&] { engine.stop(); }};
  engine.run();
  check_stats(engine.stats(route.name), calls);
  require(throws<std::out_of_range>([&] { return engine.stats("absent"); }), "an unknown route is refused");
  std::fputs("stats are right\n", stderr);
}

}  // namespace

int main(int argc, char** argv) {
  tarry::sim::add_subject("library", tarry::sim::Subject{use_library});
  tarry::sim::add_subject("quitter", [](const tarry::Config& /*config*/, const std::stop_token& /*stop*/) {
    throw std::runtime_error{"it quits"};
  });
  return tarry::sim::command_line(argc, argv);
}
