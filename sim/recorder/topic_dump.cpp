#include "sim/recorder/topic_dump.hpp"

#include <nlohmann/json.hpp>

namespace tarry::sim {
namespace {

using Json = nlohmann::ordered_json;

Json json_of(const Bytes& bytes) { return bytes ? Json(*bytes) : Json{}; }

}  // namespace

void add_to_dump(TopicDumps& dumps, const Append& append) {
  for (const Record& record : append.records) {
    Json line{
        {"topic", append.topic},
        {"partition", append.partition},
        {"offset", record.offset},
        {"tstype", record.timestamp ? "create" : "unknown"},
        {"ts", record.timestamp ? record.timestamp->time_since_epoch() / std::chrono::milliseconds{1} : -1}};
    for (const Header& header : record.headers) {
      line["headers"].push_back(header.name);
      line["headers"].push_back(json_of(header.value));
    }
    line["key"] = json_of(record.key);
    line["payload"] = json_of(record.value);
    dumps[append.topic] += line.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
  }
}

}  // namespace tarry::sim
