#pragma once

#include <string>
#include <vector>

#include "tarry/config.hpp"

namespace tarry::kafka {

/// The names that the loaded librdkafka accepts.
std::vector<std::string> property_names();
bool is_property(const std::string& name);

/// Throws ConfigError if librdkafka refuses the value, or if it would void a guarantee.
void check_property(const std::string& name, const std::string& value);

/// The settings that the guarantees rest on, for consumers and producers alike.
Properties required_properties();

}  // namespace tarry::kafka
