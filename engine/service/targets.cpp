#include "engine/service/targets.hpp"

#include "engine/base/target.hpp"
#include "engine/kafka/producer/sink.hpp"
#include "engine/kafka/producer/transactional_sink.hpp"
#include "engine/sinks/added_headers.hpp"
#include "engine/sinks/amqp/sink.hpp"
#include "engine/sinks/handler_sink.hpp"
#include "engine/sinks/http/sink.hpp"

namespace tarry::service {
namespace {

kafka::Destination destination(const Route& route, const std::string& topic, bool gives_up) {
  const auto labels = [route](const core::Send& send, const sinks::AddHeader& add) {
    sinks::add_headers(route, send, add);
  };
  return {route.name, topic, route.ordering, route.retry, gives_up, labels, {}, route.store};
}

std::unique_ptr<sinks::Sink> make_target(const Route& route, const Handler& handler,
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
  kafka::Destination topic = destination(route, route.to, route.on_give_up != GiveUp::block);
  topic.other_topics = route.targets;
  if (route.guarantee == Guarantee::exactly_once)
    return std::make_unique<kafka::TransactionalSink>(route, topic, properties, wake);
  return std::make_unique<kafka::Sink>(topic, properties, wake);
}

}  // namespace

std::vector<std::unique_ptr<sinks::Sink>> make_sinks(const Route& route, const Handler& handler,
                                                     const Properties& properties, const WakeFn& wake) {
  std::vector<std::unique_ptr<sinks::Sink>> made;
  made.push_back(make_target(route, handler, properties, wake));
  if (route.on_give_up == GiveUp::dead_letter && route.guarantee != Guarantee::exactly_once) {
    made.push_back(
        std::make_unique<kafka::Sink>(destination(route, route.dead_letter, false), properties, wake));
  }
  return made;
}

std::unique_ptr<kafka::TransactionalSink> make_store_writer(const Route& route, const Properties& properties,
                                                            const WakeFn& wake) {
  if (route.store.empty() || route.guarantee == Guarantee::exactly_once) return nullptr;
  return std::make_unique<kafka::TransactionalSink>(route, destination(route, route.store, false), properties,
                                                    wake);
}

}  // namespace tarry::service
