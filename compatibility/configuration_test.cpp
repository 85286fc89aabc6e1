// The configuration files of release 0.1.0 still mean what they meant.

#include <gtest/gtest.h>

#include <cstdlib>
#include <string>
#include <tarry/config.hpp>

namespace tarry {
namespace {

using namespace std::chrono_literals;

const std::string folder = TARRY_SAMPLES "/0.1.0/configuration";

/// A route with the defaults of the release written out, so that a changed default is noticed.
Route plain_route(const std::string& from, const std::string& to) {
  return {.from = from,
          .to = to,
          .delay = 0s,
          .name = from,
          .group = "tarry." + from,
          .ordering = Ordering::key,
          .partitioner = KeyHash::automatic,
          .settle = 11min,
          .concurrency = 16,
          .retry = {.backoff = 100ms, .max_backoff = 5s, .max_attempts = {}, .give_up_after = {}},
          .on_give_up = GiveUp::block,
          .guarantee = Guarantee::at_least_once,
          .timeout = 10s,
          .amqp = {.exchange = "", .routing_key = "{topic}", .window = 1024},
          .schedule = Schedule::none,
          .grace = 20ms};
}

class ReleasedConfiguration : public testing::Test {
 protected:
  static Config load(const std::string& file) {
    setenv("SAMPLE_FOLDER", folder.c_str(), 1);
    setenv("SAMPLE_PASSWORD", "secret", 1);
    unsetenv("SAMPLE_UNSET");
    return load_config(folder + '/' + file);
  }

  Config config = load("every-key.toml");
};

TEST_F(ReleasedConfiguration, HasItsKafkaAndEngineSettings) {
  EXPECT_EQ(config.kafka, (Properties{{"bootstrap.servers", "localhost:9092"},
                                      {"client.id", "${not-a-variable}"},
                                      {"linger.ms", "7"},
                                      {"socket.keepalive.enable", "true"}}));
  EXPECT_EQ(config.max_buffered, 3U << 20U);
  EXPECT_EQ(config.metrics, "127.0.0.1:9464");
  EXPECT_EQ(config.log_format, LogFormat::json);
  EXPECT_EQ(config.shutdown_timeout, 40s);
  EXPECT_EQ(config.routes.size(), 6U);
}

TEST_F(ReleasedConfiguration, HasTheSameDefaults) {
  EXPECT_EQ(config.routes.at(0), plain_route("defaults-in", "defaults-out"));
  const Config example = load("../examples/tarry.toml");
  EXPECT_EQ(example.metrics, "");
  EXPECT_EQ(example.log_format, LogFormat::text);
  EXPECT_EQ(example.shutdown_timeout, 25s);
}

TEST_F(ReleasedConfiguration, HasItsRouteToATopic) {
  Route route = plain_route("delay-90m", "orders");
  route.delay = 90min;
  route.name = "订单";
  route.group = "order-group";
  route.ordering = Ordering::partition;
  route.partitioner = KeyHash::crc32;
  route.settle = 30s;
  route.retry = {.backoff = 500us, .max_backoff = 30s, .max_attempts = 9, .give_up_after = 7 * 24h};
  route.on_give_up = GiveUp::dead_letter;
  route.dead_letter = "orders-dead";
  route.guarantee = Guarantee::exactly_once;
  EXPECT_EQ(config.routes.at(1), route);
}

TEST_F(ReleasedConfiguration, HasItsRouteToAHandler) {
  Route route = plain_route("shipments", "handler:ship");
  route.ordering = Ordering::none;
  route.partitioner = KeyHash::none;
  route.concurrency = 100;
  route.on_give_up = GiveUp::drop;
  route.schedule = Schedule::spring;
  route.store = "tarry.shipments.schedules";
  EXPECT_EQ(config.routes.at(2), route);
}

TEST_F(ReleasedConfiguration, HasItsRouteToRabbitMq) {
  Route route = plain_route("device-data", "amqps://tarry:secret@rabbit.invalid/plant");
  route.partitioner = KeyHash::murmur2;
  route.timeout = 2s;
  route.amqp = {
      .exchange = "devices.{header:site}", .routing_key = "{topic}.{partition}.{key}", .window = 64};
  route.tls = {
      .ca = folder + "/ca.pem", .certificate = folder + "/certificate.pem", .key = folder + "/key.pem"};
  EXPECT_EQ(config.routes.at(3), route);
}

TEST_F(ReleasedConfiguration, HasItsRouteToHttp) {
  Route route = plain_route("hooks", "https://shop.invalid/expire");
  route.http = {.headers = {{"Authorization", "Bearer secret"}, {"Content-Type", "application/json"}},
                .proxy = "http://proxy.invalid:3128"};
  route.schedule = Schedule::tarry;
  route.store = "tarry.hooks.schedules";
  EXPECT_EQ(config.routes.at(4), route);
}

TEST_F(ReleasedConfiguration, HasItsRouteWithAStore) {
  Route route = plain_route("schedules", "fired");
  route.schedule = Schedule::etf1;
  route.store = "pending";
  route.grace = 250ms;
  route.targets = {"fired-a", "fired-b"};
  EXPECT_EQ(config.routes.at(5), route);
}

TEST_F(ReleasedConfiguration, IsTheSameInUtf16WithWindowsLineEndings) {
  EXPECT_EQ(load("every-key-utf16.toml"), config);
}

}  // namespace
}  // namespace tarry
