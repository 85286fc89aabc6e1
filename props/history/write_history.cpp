// A history can have millions of lines, so they are formatted directly and not built as JSON values first.

#include <absl/strings/escaping.h>
#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "props/history/fields.hpp"
#include "props/history/history_file.hpp"

namespace tarry::props {
namespace {

/// Empty if the text is not UTF-8.
std::optional<std::string> json_string(const std::string& text) {
  try {
    return nlohmann::json(text).dump();
  } catch (const nlohmann::json::type_error&) {
    return std::nullopt;
  }
}

bool is_plain(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; });
}

template <typename T>
bool is_left_out(const T& value) {
  if constexpr (requires { value.has_value(); }) {
    return !value.has_value();
  } else {
    return value == T{};
  }
}

/// Appends the fields of one JSON object, and their values.
class ObjectWriter {
 public:
  explicit ObjectWriter(std::string& text) : text_{&text} {}

  void operator()(std::string_view name, const auto& value) {
    text_->append(text_->back() == '{' ? "\"" : ",\"").append(name).append("\":");
    name_ = name;
    write(value);
  }
  void operator()(std::string_view name, const auto& value, Optional /*tag*/) {
    if (!is_left_out(value)) (*this)(name, value);
  }

 private:
  void write(std::integral auto number) {
    fmt::format_to(std::back_inserter(*text_), FMT_COMPILE("{}"), number);
  }
  void write(RecordId id) { write(static_cast<std::uint64_t>(id)); }
  void write(std::string_view plain) { text_->append("\"").append(plain).append("\""); }
  void write(NamedEnum auto value) { write(names_of(value).at(static_cast<std::size_t>(value))); }

  void write(Duration time) {
    if (time == never) {
      *text_ += "null";
    } else {
      write(time.count());
    }
  }

  // As text, because many JSON tools round a 64-bit number.
  void write(const Fingerprint& hashes) {
    fmt::format_to(std::back_inserter(*text_), FMT_COMPILE("\"{:x}-{:x}-{:x}\""), hashes.key, hashes.value,
                   hashes.headers);
  }

  /// Bytes that are not UTF-8 are shown as in Latin-1. That is ambiguous, so a second field has them exactly.
  void write(const std::string& bytes) {
    if (is_plain(bytes)) {
      write(std::string_view{bytes});
    } else if (const std::optional<std::string> json = json_string(bytes)) {
      *text_ += *json;
    } else {
      *text_ += '"';
      for (const char byte : bytes) *text_ += fmt::format("\\u{:04x}", static_cast<unsigned char>(byte));
      *text_ += fmt::format(R"(","{}_base64":"{}")", name_, absl::Base64Escape(bytes));
    }
  }

  void write(InternedString text) { write(text.str()); }

  template <typename T>
  void write(const std::optional<T>& value) {
    if (value) {
      write(*value);
    } else {
      *text_ += "null";
    }
  }

  template <typename T>
  void write(const std::vector<T>& items) {
    *text_ += '[';
    for (const T& item : items) {
      if (&item != items.data()) *text_ += ',';
      write(item);
    }
    *text_ += ']';
  }

  void write(const HasFields auto& object) {
    *text_ += '{';
    for_each_field(object, *this);
    *text_ += '}';
  }

  std::string* text_;
  std::string_view name_;  ///< Of the field that is being written.
};

}  // namespace

void append_line(std::string& text, const HistoryHeader& header) {
  text += R"({"t":0,"type":"run")";
  ObjectWriter field{text};
  field("version", history_version);
  field("scenario", header.scenario);
  field("seed", header.seed);
  field("live", header.live);
  field("librdkafka", header.librdkafka);
  field("digest", header.digest);
  field("spec", header.spec);
  text += "}\n";
}

void append_line(std::string& text, const Event& event) {
  const auto* delivery = std::get_if<Delivered>(&event);
  text += '{';
  ObjectWriter field{text};
  field("t", time_of(event));
  field("type",
        delivery != nullptr && delivery->dead_letter ? dead_letter_type : event_types.at(event.index()));
  std::visit([&](const auto& typed) { for_each_field(typed, field); }, event);
  text += "}\n";
}

}  // namespace tarry::props
