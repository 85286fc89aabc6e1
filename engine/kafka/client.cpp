#include "engine/kafka/client.hpp"

#include <syslog.h>

#include <array>
#include <string_view>
#include <utility>

#include "engine/os/log.hpp"

namespace tarry::kafka {
namespace {

using ErrorText = std::array<char, 512>;

void log_line(const rd_kafka_t* /*client*/, int level, const char* facility, const char* text) {
  // The user's properties go to both consumers and producers, so each gets some that it has no use for.
  if (std::string_view{text}.find("will be ignored by this") != std::string_view::npos) return;
  // Tarry sets this property itself, so the user could do nothing about the warning.
  if (std::string_view{text}.find("gapless.guarantee is experimental") != std::string_view::npos) return;
  if (is_login_on_closed_connection(text)) return;
  const log::Level normal_level = level == LOG_DEBUG ? log::Level::verbose : log::Level::info;
  log::write(level <= LOG_WARNING ? log::Level::warn : normal_level, "librdkafka {}: {}",
             fmt::make_format_args(facility, text));
}

}  // namespace

bool is_login_on_closed_connection(std::string_view text) {
  const auto has = [text](std::string_view part) { return text.find(part) != std::string_view::npos; };
  return has("SASL") && has(rd_kafka_err2str(RD_KAFKA_RESP_ERR__TRANSPORT)) && has("in state DOWN");
}

void set_properties(rd_kafka_conf_t& conf, const Properties& properties) {
  for (const auto& [name, value] : properties) {
    ErrorText error{};
    if (rd_kafka_conf_set(&conf, name.c_str(), value.c_str(), error.data(), error.size()) !=
        RD_KAFKA_CONF_OK) {
      throw ConfigError{
          fmt::format("librdkafka {} refuses {}: {}", rd_kafka_version_str(), name, error.data())};
    }
  }
}

std::optional<std::string> property(const rd_kafka_conf_t& conf, const std::string& name) {
  std::size_t size = 0;
  if (rd_kafka_conf_get(&conf, name.c_str(), nullptr, &size) != RD_KAFKA_CONF_OK) return std::nullopt;
  std::vector<char> value(++size);
  rd_kafka_conf_get(&conf, name.c_str(), value.data(), &size);
  return value.data();
}

Conf make_conf(const Properties& properties) {
  Conf conf{rd_kafka_conf_new()};
  rd_kafka_conf_set_log_cb(conf.get(), log_line);
  set_properties(*conf, properties);
  return conf;
}

Client make_client(rd_kafka_type_t type, Conf conf) {
  ErrorText error{};
  Client client{rd_kafka_new(type, conf.get(), error.data(), error.size())};
  if (!client) throw ConfigError{fmt::format("librdkafka refuses the Kafka properties: {}", error.data())};
  std::ignore = conf.release();  // The client owns it now.
  return client;
}

void require(rd_kafka_resp_err_t error, const char* what) {
  if (error == RD_KAFKA_RESP_ERR_NO_ERROR) return;
  throw std::runtime_error{fmt::format("cannot {}: {}", what, rd_kafka_err2str(error))};
}

void require(const Error& error, const char* what) {
  if (error) throw std::runtime_error{fmt::format("cannot {}: {}", what, rd_kafka_error_string(error.get()))};
}

void handle_error_event(rd_kafka_event_t& event, const std::string& name) {
  const char* text = rd_kafka_event_error_string(&event);
  const rd_kafka_resp_err_t error = rd_kafka_event_error(&event);
  if (rd_kafka_event_error_is_fatal(&event) != 0 || error == RD_KAFKA_RESP_ERR__FATAL)
    throw std::runtime_error{text};
  // librdkafka logs connection failures itself.
  if (error != RD_KAFKA_RESP_ERR__TRANSPORT && !is_login_on_closed_connection(text))
    log::warn("{}: {}", name, text);
}

void reconnect_to_bootstrap_brokers(rd_kafka_t& client) {
  rd_kafka_brokers_add(&client, property(*rd_kafka_conf(&client), "bootstrap.servers").value_or("").c_str());
}

void discard_events(rd_kafka_t& client) {
  const Queue events{rd_kafka_queue_get_main(&client)};
  while (const Event event{rd_kafka_queue_poll(events.get(), 0)}) {
  }
}

}  // namespace tarry::kafka
