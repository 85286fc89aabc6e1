#pragma once

#include <stop_token>

#include "tarry/config.hpp"

// Widely copied designs, flaws included, which the checks must catch. They use only librdkafka and the
// public headers, as a user's own subject would. Each function forwards one route.
namespace tarry::recipes {

void pause_seek(const Properties& properties, const Route& route, const std::stop_token& stop);
void partition_workers(const Properties& properties, const Route& route, const std::stop_token& stop);
void seek_retry(const Properties& properties, const Route& route, const std::stop_token& stop);

/// Makes each a subject named "recipe-...", which gives every route a thread.
void add_subjects();

}  // namespace tarry::recipes
