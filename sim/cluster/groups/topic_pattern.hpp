#pragma once

#include <functional>
#include <string>

namespace tarry::sim {

/// Says whether a regular expression matches the whole of a topic's name.
using TopicPattern = std::function<bool(const std::string& topic)>;

/// Empty if the expression is not valid.
TopicPattern compile_topic_pattern(const std::string& expression);

}  // namespace tarry::sim
