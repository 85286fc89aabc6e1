#include "sim/recorder/store_key.hpp"

#include <string>

#include "sim/base/harness_error.hpp"
#include "sim/recorder/text_cursor.hpp"

namespace tarry::sim {

std::optional<StoreKey> decode_store_key(std::string_view key) {
  constexpr std::int64_t latest_time_ms = std::int64_t{1} << 50;
  TextCursor text{key};
  if (!text.skip("tarry/")) return std::nullopt;
  try {
    StoreKey decoded;
    text.expect("1 ");
    decoded.partition = static_cast<std::int32_t>(text.decimal(INT32_MAX));
    text.expect(" ");
    decoded.offset = text.decimal();
    text.expect(" ");
    decoded.timestamp_ms = text.skip("-1") ? -1 : text.decimal(latest_time_ms);
    text.expect(" ");
    decoded.due_ms = text.decimal(latest_time_ms);
    TextCursor::require(text.at_end());
    return decoded;
  } catch (const TextCursor::Damaged&) {
    throw HarnessError{"the key of a store record is damaged or has a later version: " + std::string{key}};
  }
}

}  // namespace tarry::sim
