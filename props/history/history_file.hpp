#pragma once

#include <cstdint>
#include <istream>
#include <optional>
#include <stdexcept>
#include <string>

#include "props/history/spec.hpp"

// history.jsonl: a header line, and then one line for each event. It holds all that the checks need, so a run
// can be judged again later. docs/history.md describes the format.
namespace tarry::props {

/// The version that is written. The first format has no header line, and counts as version 1.
inline constexpr int history_version = 2;

/// Which run a history is from, and what that run is held to.
struct HistoryHeader {
  std::string scenario{};
  std::uint64_t seed = 0;
  bool live = false;
  std::string librdkafka{};
  std::string digest{};
  Spec spec{};
};

struct SavedHistory {
  std::optional<HistoryHeader> header;  ///< Empty for version 1.
  History events;
};

/// A history that cannot be read. The message begins with the number of the line, as in "17: ".
struct DamagedHistory : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Each appends one line, with its line feed.
void append_line(std::string& text, const HistoryHeader& header);
void append_line(std::string& text, const Event& event);

/// Reads any version up to `history_version`. Skips types and fields that it does not know. Throws
/// DamagedHistory.
SavedHistory read_history(std::istream& in);

}  // namespace tarry::props
