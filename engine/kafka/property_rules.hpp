#pragma once

#include <string>
#include <vector>

#include "tarry/config.hpp"

// Which librdkafka properties a user may set, and which ones Tarry's guarantees fix.
namespace tarry::kafka {

/// The loaded librdkafka's property names, for suggesting one in place of a misspelt name. Some rare ones are
/// missing.
std::vector<std::string> property_names();
/// Whether the loaded librdkafka has a property with this name.
bool is_property(const std::string& name);

/// Throws ConfigError if librdkafka refuses the value, or if the value would break a guarantee.
void check_property(const std::string& name, const std::string& value);

/// Whether Tarry chooses this property's value itself, so that a file for another client cannot.
bool is_set_by_tarry(const std::string& name);

/// Sets a valid property, and removes any value that it had under another name.
void override_property(Properties& properties, const std::string& name, const std::string& value);

/// The properties that the guarantees depend on. One set serves both consumers and producers.
Properties required_properties();

}  // namespace tarry::kafka
