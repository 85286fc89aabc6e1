#include "sim/cluster/groups/topic_pattern.hpp"

#include <regex>

namespace tarry::sim {

TopicPattern compile_topic_pattern(const std::string& expression) {
  // std::regex recurses, and a fiber's stack is small.
  constexpr std::size_t max_length = 1000;
  if (expression.size() > max_length) return {};
  try {
    return
        [regex = std::regex{expression}](const std::string& topic) { return std::regex_match(topic, regex); };
  } catch (const std::regex_error&) {
    return {};
  }
}

}  // namespace tarry::sim
