#pragma once

#include <map>
#include <string>

#include "sim/cluster/broker_observer.hpp"

namespace tarry::sim {

/// For each topic, the records that `read_committed` consumers have been able to see, as lines of `kcat -J`.
using TopicDumps = std::map<std::string, std::string, std::less<>>;

void add_to_dump(TopicDumps& dumps, const Append& append);

}  // namespace tarry::sim
