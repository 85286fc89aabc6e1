// Shows what the engine stores in Kafka, so that a release's commit metadata and store records can be frozen.
//
// It is `tarry-sim` with the subject "capture", which runs the engine and reads the simulated cluster beside
// it. It prints "commit OFFSET METADATA" for each new commit, and "store KEY=HEX" for each record of a store.

#include <librdkafka/rdkafka.h>

#include <cstdio>
#include <set>
#include <tarry/sim.hpp>
#include <thread>

namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;

constexpr int most_partitions = 5;  // Of any source in capture_stored.toml.
constexpr int timeout_ms = 5000;

/// The clients live as long as the simulated process.
rd_kafka_t* make_client(rd_kafka_type_t type, tarry::Properties properties, const std::string& group = {}) {
  if (!group.empty()) properties["group.id"] = group;
  rd_kafka_conf_t* conf = rd_kafka_conf_new();
  rd_kafka_conf_set_log_cb(conf, nullptr);
  for (const auto& [name, value] : properties) {
    rd_kafka_conf_set(conf, name.c_str(), value.c_str(), nullptr, 0);
  }
  return rd_kafka_new(type, conf, nullptr, 0);
}

/// Writes schedules with known contents, which store_record_test.cpp expects to find again.
void write_schedules(const tarry::Config& config, const tarry::Route& route) {
  rd_kafka_t* producer = make_client(RD_KAFKA_PRODUCER, config.kafka);
  const auto data = [](const tarry::Bytes& bytes) { return bytes ? bytes->data() : nullptr; };
  const auto size = [](const tarry::Bytes& bytes) { return bytes ? bytes->size() : 0; };
  const auto write = [&](std::int64_t timestamp, const tarry::Bytes& key, const tarry::Bytes& value,
                         const std::vector<tarry::Header>& headers) {
    rd_kafka_headers_t* list = rd_kafka_headers_new(headers.size());
    for (const auto& [name, bytes] : headers) {
      rd_kafka_header_add(list, name.c_str(), -1, data(bytes), static_cast<ssize_t>(size(bytes)));
    }
    rd_kafka_producev(producer, RD_KAFKA_VTYPE_TOPIC, route.from.c_str(), RD_KAFKA_VTYPE_PARTITION, 1,
                      RD_KAFKA_VTYPE_KEY, data(key), size(key), RD_KAFKA_VTYPE_VALUE, data(value),
                      size(value), RD_KAFKA_VTYPE_TIMESTAMP, timestamp, RD_KAFKA_VTYPE_HEADERS, list,
                      RD_KAFKA_VTYPE_END);
    rd_kafka_flush(producer, timeout_ms);
  };
  constexpr std::int64_t written = 1'700'000'000'123;
  const tarry::Header due{"tarry-due", "4000000000456"};
  write(written, "order-17", "unpaid", {due, {"tarry-id", "payment"}});
  write(written, std::nullopt, "\0\xFF"s, {due, {"trace", std::nullopt}, {"trace", ""}});
  write(-1, "", std::nullopt, {due});
  write(written, "order-18", "unpaid", {{"tarry-due", "soon"}});
  std::this_thread::sleep_for(15s);  // By then they are in the store, so the cancel leaves a tombstone.
  write(written, "order-17", std::nullopt, {{"tarry-cancel", "payment"}});
}

void print_commits(const tarry::Config& config, const tarry::Route& route, const std::stop_token& stop) {
  rd_kafka_t* consumer = make_client(RD_KAFKA_CONSUMER, config.kafka, route.group);
  for (std::set<std::string> seen; !stop.stop_requested(); std::this_thread::sleep_for(200ms)) {
    rd_kafka_topic_partition_list_t* commits = rd_kafka_topic_partition_list_new(most_partitions);
    rd_kafka_topic_partition_list_add_range(commits, route.from.c_str(), 0, most_partitions - 1);
    rd_kafka_committed(consumer, commits, timeout_ms);
    for (const auto& commit : std::span{commits->elems, most_partitions}) {
      if (commit.metadata_size == 0) continue;
      const std::string line = std::to_string(commit.offset) + ' ' +
                               std::string{static_cast<const char*>(commit.metadata), commit.metadata_size};
      if (seen.insert(line).second) std::fprintf(stderr, "commit %s\n", line.c_str());
    }
    rd_kafka_topic_partition_list_destroy(commits);
  }
}

void print_store(const tarry::Config& config, const tarry::Route& route, const std::stop_token& stop) {
  rd_kafka_t* consumer = make_client(RD_KAFKA_CONSUMER, config.kafka);
  rd_kafka_topic_t* store = rd_kafka_topic_new(consumer, route.store.c_str(), nullptr);
  rd_kafka_consume_start(store, 0, 0);
  while (!stop.stop_requested()) {
    rd_kafka_message_t* record = rd_kafka_consume(store, 0, timeout_ms);
    if (record == nullptr) continue;
    if (record->err == RD_KAFKA_RESP_ERR_NO_ERROR) {
      std::fprintf(stderr, "store %.*s=", static_cast<int>(record->key_len),
                   static_cast<const char*>(record->key));
      for (const auto byte : std::span{static_cast<const unsigned char*>(record->payload), record->len}) {
        std::fprintf(stderr, "%02x", byte);
      }
      std::fputc('\n', stderr);
    }
    rd_kafka_message_destroy(record);
  }
}

void capture(const tarry::Config& config, const std::stop_token& stop) {
  tarry::Engine engine{config};
  std::vector<std::jthread> threads;
  for (const tarry::Route& route : config.routes) {
    constexpr std::string_view handler_prefix = "handler:";
    if (route.to.starts_with(handler_prefix)) {
      engine.handler(route.to.substr(handler_prefix.size()), tarry::sim::handler_for(route));
    }
    threads.emplace_back([&] { print_commits(config, route, stop); });
    if (route.schedule == tarry::Schedule::none) continue;
    threads.emplace_back([&] { write_schedules(config, route); });
    threads.emplace_back([&] { print_store(config, route, stop); });
  }
  const std::stop_callback on_stop{stop, [&] { engine.stop(); }};
  engine.run();
}

}  // namespace

int main(int argc, char** argv) {
  tarry::sim::add_subject("capture", capture);
  return tarry::sim::command_line(argc, argv);
}
