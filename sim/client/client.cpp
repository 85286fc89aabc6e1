#include "sim/client/client.hpp"

#include <fmt/core.h>
#include <spdlog/spdlog.h>
#include <syslog.h>

#include <array>
#include <ctime>
#include <tuple>

namespace tarry::sim::client {
namespace {

void write_to_log(const rd_kafka_t* /*client*/, int level, const char* facility, const char* text) {
  // A scenario gives producers and consumers the same properties, so librdkafka's warnings about the
  // ones that do not apply are noise. The workloads turn on the gapless guarantee deliberately.
  const std::string_view message{text};
  if (message.find("will be ignored by this") != std::string_view::npos ||
      message.find("gapless.guarantee is experimental") != std::string_view::npos) {
    return;
  }
  // The runtime takes many reads of the precise clock for a busy loop. `debug` output has so many lines that
  // it must use the coarse clock.
  timespec now{};
  clock_gettime(level == LOG_DEBUG ? CLOCK_REALTIME_COARSE : CLOCK_REALTIME, &now);
  const spdlog::log_clock::time_point time{std::chrono::seconds{now.tv_sec} +
                                           std::chrono::nanoseconds{now.tv_nsec}};
  spdlog::default_logger_raw()->log(
      time, {}, level <= LOG_WARNING ? spdlog::level::warn : spdlog::level::info,
      spdlog::string_view_t{fmt::format("librdkafka {}: {}", facility, message)});
}

}  // namespace

Conf make_conf(const Properties& properties) {
  Conf conf{rd_kafka_conf_new()};
  rd_kafka_conf_set_log_cb(conf.get(), write_to_log);
  set_properties(*conf, properties);
  return conf;
}

void set_properties(rd_kafka_conf_t& conf, const Properties& properties) {
  std::array<char, 512> reason{};
  for (const auto& [name, value] : properties) {
    if (rd_kafka_conf_set(&conf, name.c_str(), value.c_str(), reason.data(), reason.size()) ==
        RD_KAFKA_CONF_OK)
      continue;
    throw ConfigError{
        fmt::format("librdkafka {} refuses {}: {}", rd_kafka_version_str(), name, reason.data())};
  }
}

std::string get_property(const rd_kafka_conf_t& conf, const char* name) {
  std::array<char, 256> value{};
  std::size_t size = value.size();
  return rd_kafka_conf_get(&conf, name, value.data(), &size) == RD_KAFKA_CONF_OK ? value.data() : "";
}

Client make_client(rd_kafka_type_t type, Conf conf) {
  std::array<char, 512> reason{};
  if (Client client{rd_kafka_new(type, conf.get(), reason.data(), reason.size())}) {
    std::ignore = conf.release();  // The client owns it now.
    return client;
  }
  throw ConfigError{fmt::format("librdkafka refuses the Kafka properties: {}", reason.data())};
}

}  // namespace tarry::sim::client
