#include "sim/scenario/text.hpp"

#include "engine/base/text.hpp"
#include "engine/base/units.hpp"
#include "engine/config/text_file.hpp"

namespace tarry::sim {

std::string read_text_file(const std::filesystem::path& file) { return config::read_text(file); }

Duration duration_from_text(std::string_view text) { return parse_duration(text); }

std::string duration_to_text(Duration duration) { return format_duration(duration); }

std::string quoted_for_message(std::string_view text) { return quote(text); }

}  // namespace tarry::sim
