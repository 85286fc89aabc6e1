#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/kafka/handles.hpp"
#include "tarry/config.hpp"

// Creating librdkafka clients, and handling their errors. properties.hpp says how each client is configured.
namespace tarry::kafka {

/// Sets the properties, in place of any values that `conf` has for them. Throws ConfigError.
void set_properties(rd_kafka_conf_t& conf, const Properties& properties);

/// The value of a property. Empty if the loaded version of librdkafka has no such property.
std::optional<std::string> property(const rd_kafka_conf_t& conf, const std::string& name);

/// A configuration with these properties, whose client logs to the engine's log. Throws ConfigError.
Conf make_conf(const Properties& properties);

/// Throws ConfigError if the properties contradict each other.
Client make_client(rd_kafka_type_t type, Conf conf);

/// If there is an error, these throw std::runtime_error with the text "cannot <what>: <error>".
void require(const Error& error, const char* what);
void require(rd_kafka_resp_err_t error, const char* what);

/// When a connection closes during a login, librdkafka reports a failed authentication as well. It does so
/// even if it has closed the connection itself, as it does when a client ends. This recognizes such a report.
bool is_login_on_closed_connection(std::string_view text);

/// Logs an error event, with `name` as its prefix. Throws std::runtime_error instead if the error is fatal.
void handle_error_event(rd_kafka_event_t& event, const std::string& name);

/// Makes the client connect to its bootstrap brokers again. It does not wait.
void reconnect_to_bootstrap_brokers(rd_kafka_t& client);

/// Empties the client's main queue. Error events would otherwise pile up in a client that is never polled.
void discard_events(rd_kafka_t& client);

}  // namespace tarry::kafka
