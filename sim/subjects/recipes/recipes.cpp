#include "sim/subjects/recipes/recipes.hpp"

#include <future>
#include <vector>

#include "tarry/sim.hpp"

namespace tarry::recipes {
namespace {

sim::Subject for_every_route(void (*recipe)(const Properties&, const Route&, const std::stop_token&)) {
  return [recipe](const Config& config, const std::stop_token& stop) {
    std::vector<std::future<void>> threads;
    threads.reserve(config.routes.size());
    for (const Route& route : config.routes) {
      if (route.to.find(':') != std::string::npos)
        throw ConfigError{"the recipes forward only to Kafka topics"};
    }
    for (const Route& route : config.routes) {
      threads.push_back(std::async(std::launch::async, recipe, config.kafka, route, stop));
    }
    for (std::future<void>& thread : threads) thread.get();
  };
}

}  // namespace

void add_subjects() {
  sim::add_subject("recipe-pause-seek", for_every_route(pause_seek));
  sim::add_subject("recipe-partition-workers", for_every_route(partition_workers));
  sim::add_subject("recipe-seek-retry", for_every_route(seek_retry));
}

}  // namespace tarry::recipes
