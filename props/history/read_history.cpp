#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <unordered_set>
#include <utility>

#include "props/history/fields.hpp"
#include "props/history/history_file.hpp"

namespace tarry::props {
namespace {

using Json = nlohmann::json;

/// No run comes near this, and the checks can add many such times without an overflow.
constexpr Duration longest_time = std::chrono::years{10'000};

/// What is wrong with one line.
struct BadLine : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Reads the fields of one JSON object. Throws BadLine.
class ObjectReader {
 public:
  explicit ObjectReader(const Json& object) : object_{&object} {
    if (!object.is_object()) throw BadLine{"this is not a JSON object"};
  }

  void operator()(const char* name, auto& value) {
    if (!read_field(name, value)) throw BadLine{fmt::format("the field \"{}\" is missing", name)};
  }
  void operator()(const char* name, auto& value, Optional /*tag*/) { read_field(name, value); }

 private:
  bool read_field(const char* name, auto& value) {
    const auto found = object_->find(name);
    if (found == object_->end()) return false;
    name_ = name;
    read(*found, value);
    return true;
  }

  void require(bool holds, std::string_view what) const {
    if (!holds) throw BadLine{fmt::format("the field \"{}\" is not {}", name_, what)};
  }

  void read(const Json& json, bool& flag) const {
    require(json.is_boolean(), "true or false");
    flag = json;
  }

  template <std::integral T>
  void read(const Json& json, T& number) const {
    require(json.is_number_integer(), "a whole number");
    require(json.is_number_unsigned() ? std::in_range<T>(json.get<std::uint64_t>())
                                      : std::in_range<T>(json.get<std::int64_t>()),
            "in range");
    number = json;
  }

  void read(const Json& json, RecordId& id) const {
    std::uint64_t number = 0;
    read(json, number);
    id = RecordId{number};
  }

  void read(const Json& json, Duration& time) const {
    time = never;
    if (json.is_null() && std::string_view{name_}.ends_with("until")) return;
    Duration::rep count = 0;
    read(json, count);
    time = Duration{count};
    require(-longest_time <= time && time <= longest_time, "in range");
  }

  void read(const Json& json, std::string& text) const {
    require(json.is_string(), "a string");
    text = json;
    // Only the Latin-1 form of other bytes has an exact form beside it.
    const auto is_ascii = [](unsigned char byte) { return absl::ascii_isascii(byte); };
    if (std::ranges::all_of(text, is_ascii)) return;
    if (const auto exact = object_->find(std::string{name_} + "_base64"); exact != object_->end())
      require(exact->is_string() && absl::Base64Unescape(exact->get<std::string>(), &text),
              "valid in base64");
  }

  void read(const Json& json, InternedString& interned) const {
    std::string text;
    read(json, text);
    interned = text;
  }

  void read(const Json& json, Fingerprint& hashes) const {
    std::string text;
    read(json, text);
    const std::vector<std::string> parts = absl::StrSplit(text, '-');
    require(parts.size() == 3 && absl::SimpleHexAtoi(parts[0], &hashes.key) &&
                absl::SimpleHexAtoi(parts[1], &hashes.value) &&
                absl::SimpleHexAtoi(parts[2], &hashes.headers),
            "three hashes");
  }

  template <NamedEnum T>
  void read(const Json& json, T& value) const {
    std::string name;
    read(json, name);
    const auto names = names_of(value);
    const auto index = std::ranges::find(names, name) - names.begin();
    require(index < std::ssize(names), "one of its known values");
    value = static_cast<T>(index);
  }

  template <typename T>
  void read(const Json& json, std::optional<T>& value) const {
    value.reset();
    if (!json.is_null()) read(json, value.emplace());
  }

  template <typename T>
  void read(const Json& json, std::vector<T>& items) const {
    require(json.is_array(), "an array");
    for (const Json& item : json) read(item, items.emplace_back());
  }

  void read(const Json& json, HasFields auto& object) const {
    require(json.is_object(), "an object");
    for_each_field(object, ObjectReader{json});
  }

  const Json* object_;
  const char* name_ = "";  ///< Of the field that is being read.
};

/// An empty event of the alternative with this index.
template <std::size_t... Index>
Event make_event(std::size_t index, std::index_sequence<Index...> /*all*/) {
  constexpr std::array makers{+[] { return Event{std::in_place_index<Index>}; }...};
  return makers.at(index)();
}

/// Empty for a type that this version does not know.
std::optional<Event> read_event(const std::string& type, Instant time, ObjectReader& field) {
  const auto index = static_cast<std::size_t>(std::ranges::find(event_types, type) - event_types.begin());
  if (index == event_types.size() && type != dead_letter_type) return std::nullopt;
  Event event = type == dead_letter_type ? Delivered{.dead_letter = true}
                                         : make_event(index, std::make_index_sequence<event_types.size()>{});
  std::visit(
      [&](auto& typed) {
        typed.t = time;
        for_each_field(typed, field);
      },
      event);
  return event;
}

HistoryHeader read_header(ObjectReader& field) {
  int version = 0;
  field("version", version);
  if (version != history_version) {
    throw BadLine{fmt::format("this is version {} of the format, and this tarry-sim reads up to version {}",
                              version, history_version)};
  }
  HistoryHeader header;
  field("scenario", header.scenario);
  field("seed", header.seed);
  field("live", header.live);
  field("librdkafka", header.librdkafka);
  field("digest", header.digest);
  field("spec", header.spec);
  if (header.spec.routes.empty()) throw BadLine{"the run has no routes"};
  return header;
}

bool has_ended(const History& events) {
  return !events.empty() && std::holds_alternative<RunEnded>(events.back());
}

/// The checks would pass over an event of a route that they do not know.
void require_known_route(const Event& event, const Spec& spec) {
  std::visit(
      [&](const auto& typed) {
        if constexpr (requires { typed.route; }) {
          const std::string& route = typed.route;
          if (!route.empty() && std::ranges::count(spec.routes, route, &Route::name) == 0)
            throw BadLine{fmt::format("the first line lists no route {:?}", route)};
        }
      },
      event);
}

void read_line(const std::string& line, SavedHistory& saved, std::unordered_set<RecordId>& produced) {
  const Json json = Json::parse(line, nullptr, /*allow_exceptions=*/false);
  if (json.is_discarded()) throw BadLine{"this is not valid JSON"};
  ObjectReader field{json};
  Instant time{};
  std::string type;
  field("t", time);
  field("type", type);
  if (type == "run") {
    if (saved.header || !saved.events.empty()) throw BadLine{"a second run begins here"};
    saved.header = read_header(field);
    return;
  }
  std::optional<Event> event = read_event(type, time, field);
  if (!event) return;
  if (has_ended(saved.events)) throw BadLine{"this event comes after the end of the run"};
  if (!saved.events.empty() && time < time_of(saved.events.back()))
    throw BadLine{"this event is earlier than the one before it"};
  if (saved.header) require_known_route(*event, saved.header->spec);
  if (const auto* record = std::get_if<Produced>(&*event);
      record != nullptr && !produced.insert(record->id).second)
    throw BadLine{"an earlier record has the same id"};
  saved.events.push_back(std::move(*event));
}

void require_complete(const SavedHistory& saved) {
  if (saved.events.empty()) throw BadLine{"the history has no events"};
  if (saved.header && !has_ended(saved.events)) throw BadLine{"the history stops before the end of the run"};
  if (!saved.header && has_ended(saved.events)) throw BadLine{"the history has lost its first line"};
}

}  // namespace

SavedHistory read_history(std::istream& in) {
  SavedHistory saved;
  std::unordered_set<RecordId> produced;
  std::size_t line_number = 0;
  try {
    for (std::string line; std::getline(in, line);) {
      ++line_number;
      if (!absl::StripAsciiWhitespace(line).empty()) read_line(line, saved, produced);
    }
    require_complete(saved);
  } catch (const BadLine& error) {
    throw DamagedHistory{fmt::format("{}: {}", std::max<std::size_t>(line_number, 1), error.what())};
  }
  return saved;
}

}  // namespace tarry::props
