#include "sim/subjects/shared/for_every_route.hpp"

#include <future>
#include <vector>

namespace tarry::shared {

sim::Subject for_every_route(Forwarder forwarder) {
  return [forwarder](const Config& config, const std::stop_token& stop) {
    std::vector<std::future<void>> threads;
    threads.reserve(config.routes.size());
    for (const Route& route : config.routes) {
      if (route.to.find(':') != std::string::npos)
        throw ConfigError{"the recipes and the reference subjects forward only to Kafka topics"};
    }
    for (const Route& route : config.routes) {
      threads.push_back(std::async(std::launch::async, forwarder, config.kafka, route, stop));
    }
    for (std::future<void>& thread : threads) thread.get();
  };
}

}  // namespace tarry::shared
