#pragma once

#include <stop_token>

#include "tarry/config.hpp"

// The reference subjects: correct consumers of three designs, which show that the checks pass what they
// should. They use only librdkafka and the public headers, so you can copy one as a start for your own. Each
// is a function that forwards one route until a stop is requested.
namespace tarry::reference {

void loop(const Properties& properties, const Route& route, const std::stop_token& stop);
void batching(const Properties& properties, const Route& route, const std::stop_token& stop);
void transactional(const Properties& properties, const Route& route, const std::stop_token& stop);

/// Adds each as a subject named "reference-...", which runs it on one thread per route.
void add_subjects();

}  // namespace tarry::reference
