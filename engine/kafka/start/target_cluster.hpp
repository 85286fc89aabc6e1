#pragma once

#include "engine/kafka/topic_id.hpp"
#include "tarry/config.hpp"

namespace tarry::kafka {

/// If the route's target is in a second cluster, checks that its topics exist and may be written, and returns
/// them. Throws ConfigError if not, and QueryError if that cluster does not answer.
TopicIdentities check_second_cluster(const Route& route, const Config& config);

}  // namespace tarry::kafka
