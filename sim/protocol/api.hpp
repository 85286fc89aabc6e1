#pragma once

#include <cstdint>
#include <string>

namespace tarry::sim::protocol {

/// The number that says what kind a request is.
enum class ApiKey : std::int16_t {};
using Version = std::int16_t;

/// Stands for a version that does not exist yet.
inline constexpr Version no_version = INT16_MAX;

/// One kind of request, and the versions of it that the simulator can read and write.
struct Api {
  constexpr Api(std::int16_t number, Version oldest, Version newest, Version first_flexible_version)
      : key{number}, min{oldest}, max{newest}, first_flexible{first_flexible_version} {}

  ApiKey key;
  Version min;
  Version max;
  Version first_flexible;  ///< From this version on, lengths are varints and structs have tagged fields.

  [[nodiscard]] constexpr bool has(Version version) const { return min <= version && version <= max; }
};

/// The name that Kafka's documentation uses, such as "EndTxn".
std::string name_of(ApiKey key);

}  // namespace tarry::sim::protocol
