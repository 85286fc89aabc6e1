#include "sim/client/admin.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "engine/kafka/properties.hpp"
#include "engine/kafka/queries.hpp"
#include "sim/base/harness_error.hpp"

namespace tarry::sim {
namespace {

using namespace std::chrono_literals;

constexpr int patience_ms = 30'000;

void require_success(const rd_kafka_topic_result_t** results, const std::string& what) {
  if (rd_kafka_topic_result_error(*results) == RD_KAFKA_RESP_ERR_NO_ERROR) return;
  throw HarnessError{fmt::format("cannot {}: {}", what, rd_kafka_topic_result_error_string(*results))};
}

}  // namespace

Admin::Admin(const Properties& properties)
    : client_{kafka::make_client(RD_KAFKA_CONSUMER, kafka::admin_conf(properties))},
      answers_{rd_kafka_queue_new(client_.get())} {}

int Admin::brokers() {
  const rd_kafka_metadata_t* raw = nullptr;
  const rd_kafka_resp_err_t error = rd_kafka_metadata(client_.get(), 0, nullptr, &raw, patience_ms / 3);
  const kafka::Metadata metadata{raw};
  if (!metadata) throw HarnessError{fmt::format("no broker answers: {}", rd_kafka_err2str(error))};
  return metadata->broker_cnt;
}

void Admin::create_topic(const std::string& name, std::int32_t partitions, const Properties& settings) {
  rd_kafka_NewTopic_t* topic =
      rd_kafka_NewTopic_new(name.c_str(), partitions, std::min(brokers(), 3), nullptr, 0);
  const Handle<rd_kafka_NewTopic_t, rd_kafka_NewTopic_destroy> owner{topic};
  for (const auto& [setting, value] : settings)
    rd_kafka_NewTopic_set_config(topic, setting.c_str(), value.c_str());
  rd_kafka_CreateTopics(client_.get(), &topic, 1, nullptr, answers_.get());
  const std::string what = "create the topic " + name;
  std::size_t count = 0;
  require_success(rd_kafka_CreateTopics_result_topics(await(what).get(), &count), what);
  await_leaders(name, partitions);
}

void Admin::grow(const std::string& topic, std::int32_t partitions) {
  rd_kafka_NewPartitions_t* growth =
      rd_kafka_NewPartitions_new(topic.c_str(), static_cast<std::size_t>(partitions), nullptr, 0);
  const Handle<rd_kafka_NewPartitions_t, rd_kafka_NewPartitions_destroy> owner{growth};
  rd_kafka_CreatePartitions(client_.get(), &growth, 1, nullptr, answers_.get());
  const std::string what = "grow the topic " + topic;
  std::size_t count = 0;
  require_success(rd_kafka_CreatePartitions_result_topics(await(what).get(), &count), what);
}

void Admin::delete_topic(const std::string& name) {
  rd_kafka_DeleteTopic_t* topic = rd_kafka_DeleteTopic_new(name.c_str());
  const Handle<rd_kafka_DeleteTopic_t, rd_kafka_DeleteTopic_destroy> owner{topic};
  rd_kafka_DeleteTopics(client_.get(), &topic, 1, nullptr, answers_.get());
  await("delete the topic " + name);
}

void Admin::delete_group(const std::string& name) {
  rd_kafka_DeleteGroup_t* group = rd_kafka_DeleteGroup_new(name.c_str());
  const Handle<rd_kafka_DeleteGroup_t, rd_kafka_DeleteGroup_destroy> owner{group};
  rd_kafka_DeleteGroups(client_.get(), &group, 1, nullptr, answers_.get());
  await("delete the group " + name);
}

kafka::Event Admin::await(const std::string& what) {
  kafka::Event answer{rd_kafka_queue_poll(answers_.get(), -1)};
  if (rd_kafka_event_error(answer.get()) == RD_KAFKA_RESP_ERR_NO_ERROR) return answer;
  throw HarnessError{fmt::format("cannot {}: {}", what, rd_kafka_event_error_string(answer.get()))};
}

void Admin::await_leaders(const std::string& topic, std::int32_t partitions) {
  for (const auto start = std::chrono::steady_clock::now();; std::this_thread::sleep_for(100ms)) {
    try {
      if (kafka::count_partitions(*client_, topic) != partitions) continue;
      kafka::read_end_offsets(*client_, *kafka::all_partitions(topic, partitions));
      return;
    } catch (const kafka::QueryError& error) {
      if (std::chrono::steady_clock::now() - start > patience_ms * 1ms) throw HarnessError{error.what()};
    }
  }
}

}  // namespace tarry::sim
