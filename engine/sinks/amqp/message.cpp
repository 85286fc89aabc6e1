#include "engine/sinks/amqp/message.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "engine/sinks/added_headers.hpp"
#include "engine/sinks/escape.hpp"

namespace tarry::sinks::amqp {
namespace {

// RabbitMQ and its plug-ins route, delay or drop a message by these, or fail on one of the wrong type.
constexpr std::array<std::string_view, 10> reserved_names{
    key_header,        null_value_header,        "BCC",     "CC",
    "x-death",         "x-deduplication-header", "x-delay", "x-delivery-count",
    "x-received-from", "x-stream-filter-value"};

constexpr std::size_t longest_position = std::string_view{"/2147483647/9223372036854775807"}.size();

std::string escaped_name(std::string_view name) {
  if (std::ranges::count(reserved_names, name) == 0) return as_text(name, "%#");
  return as_text(name.substr(0, 1), name).append(name.substr(1));
}

/// A table has each name once. The last of a name keeps it, as that is the one that Kafka's clients read.
void give_unique_names(std::vector<Header>& headers) {
  struct Repeats {
    std::size_t total = 0;
    std::size_t named = 0;
  };
  std::map<std::string, Repeats> repeats;
  for (const Header& header : headers) ++repeats[header.name].total;
  for (Header& header : headers) {
    auto& [total, named] = repeats.at(header.name);
    header.name = escaped_name(header.name);
    // rabbitmq-c's consumers fail on an empty name.
    if (++named < total || header.name.empty()) header.name += fmt::format("#{}", named);
    if (header.name.size() <= longest_short_string) continue;
    throw EncodingError{fmt::format("the name of one of its headers takes {} bytes, and AMQP allows {}",
                                    header.name.size(), longest_short_string)};
  }
}

}  // namespace

MessageBuilder::MessageBuilder(const Route& route)
    : route_{route},
      exchange_{route.amqp.exchange, "exchange", route.from},
      routing_key_{route.amqp.routing_key, "routing_key", route.from} {
  if (route.from.size() + longest_position <= longest_short_string) return;
  throw ConfigError{
      fmt::format("the source's name is part of each AMQP message id, so it can have at most {} characters",
                  longest_short_string - longest_position)};
}

Message MessageBuilder::compose(core::Send send) const {
  const Record& record = *send.record;
  std::string exchange = exchange_.fill(send);
  // The nameless exchange reaches every queue.
  if (exchange.empty() && !exchange_.is_fixed()) throw EncodingError{"its exchange would have no name"};
  std::string routing_key = routing_key_.fill(send);
  std::string id = source_id(route_.from, send.id);

  std::vector<Header> headers = record.headers;
  std::ranges::move(added_headers(route_, send), std::back_inserter(headers));
  give_unique_names(headers);
  if (record.key) headers.push_back({std::string{key_header}, record.key});
  if (!record.value) headers.push_back({std::string{null_value_header}, "true"});
  return {std::move(send), std::move(exchange), std::move(routing_key), std::move(id), std::move(headers)};
}

}  // namespace tarry::sinks::amqp
