#include "engine/service/sink_factory.hpp"

#include "engine/base/target.hpp"
#include "engine/kafka/producer/sink.hpp"
#include "engine/kafka/producer/transactional_sink.hpp"
#include "engine/sinks/added_headers.hpp"
#include "engine/sinks/amqp/sink.hpp"
#include "engine/sinks/handler_sink.hpp"
#include "engine/sinks/http/sink.hpp"

namespace tarry::service {
namespace {

kafka::Destination make_destination(const Route& route, const std::string& topic, bool gives_up) {
  const auto header_adder = [route](const core::Send& send, const sinks::AddHeader& add) {
    sinks::add_headers(route, send, add);
  };
  return {route.name, topic, route.ordering, route.retry, gives_up, header_adder, {}, route.store};
}

std::unique_ptr<sinks::Sink> make_target_sink(const Route& route, const Handler& handler,
                                              const Properties& properties, const WakeFn& wake) {
  switch (target_of(route)) {
    case Target::handler:
      return std::make_unique<sinks::HandlerSink>(route.from, handler, wake);
    case Target::amqp:
      return std::make_unique<sinks::amqp::Sink>(route, wake);
    case Target::http:
      return std::make_unique<sinks::http::Sink>(route, wake);
    case Target::kafka:
      break;
  }
  kafka::Destination target = make_destination(route, target_topic(route), route.on_give_up != GiveUp::block);
  target.other_topics = route.targets;
  if (route.guarantee == Guarantee::exactly_once)
    return std::make_unique<kafka::TransactionalSink>(route, target, properties, wake);
  return std::make_unique<kafka::Sink>(target, properties, wake);
}

}  // namespace

std::vector<std::unique_ptr<sinks::Sink>> make_sinks(const Route& route, const Handler& handler,
                                                     const Config& config, const WakeFn& wake) {
  std::vector<std::unique_ptr<sinks::Sink>> route_sinks;
  route_sinks.push_back(make_target_sink(route, handler, target_properties(route, config), wake));
  if (!route.dead_letter.empty() && route.guarantee != Guarantee::exactly_once) {
    route_sinks.push_back(
        std::make_unique<kafka::Sink>(make_destination(route, route.dead_letter, false), config.kafka, wake));
  }
  return route_sinks;
}

std::unique_ptr<kafka::TransactionalSink> make_store_writer(const Route& route, const Properties& properties,
                                                            const WakeFn& wake) {
  if (route.store.empty() || route.guarantee == Guarantee::exactly_once) return nullptr;
  return std::make_unique<kafka::TransactionalSink>(route, make_destination(route, route.store, false),
                                                    properties, wake);
}

}  // namespace tarry::service
