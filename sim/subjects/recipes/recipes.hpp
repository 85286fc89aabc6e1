#pragma once

#include <stop_token>

#include "tarry/config.hpp"

// The recipes: widely copied consumer designs, built in as subjects with their flaws, to show that the checks
// catch those flaws. They use only librdkafka and the public headers, as a user's own subject would. Each
// recipe is a function that forwards one route until a stop is requested.
namespace tarry::recipes {

void pause_seek(const Properties& properties, const Route& route, const std::stop_token& stop);
void partition_workers(const Properties& properties, const Route& route, const std::stop_token& stop);
void seek_retry(const Properties& properties, const Route& route, const std::stop_token& stop);

/// Adds each recipe as a subject named "recipe-...". Such a subject runs the recipe on one thread per route.
void add_subjects();

}  // namespace tarry::recipes
