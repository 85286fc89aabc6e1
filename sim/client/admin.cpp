#include "sim/client/admin.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "sim/base/harness_error.hpp"
#include "sim/client/consumer_conf.hpp"
#include "sim/client/queries.hpp"

namespace tarry::sim {
namespace {

using namespace std::chrono_literals;

constexpr int metadata_timeout_ms = 10'000;
constexpr std::chrono::seconds leader_timeout{30};

client::Conf admin_conf(const Properties& properties) {
  client::Conf conf = client::consumer_conf("tarry.check", properties);
  client::set_properties(
      *conf,
      {{"log_level", "2"}, {"enable.sparse.connections", "false"}, {"allow.auto.create.topics", "false"}});
  // Errors then become events, which nobody reads. Otherwise every failed attempt to connect would be logged.
  rd_kafka_conf_set_events(conf.get(), RD_KAFKA_EVENT_ERROR);
  return conf;
}

void require_success(const rd_kafka_topic_result_t** results, const std::string& what) {
  if (rd_kafka_topic_result_error(*results) == RD_KAFKA_RESP_ERR_NO_ERROR) return;
  throw HarnessError{fmt::format("cannot {}: {}", what, rd_kafka_topic_result_error_string(*results))};
}

}  // namespace

Admin::Admin(const Properties& properties)
    : client_{client::make_client(RD_KAFKA_CONSUMER, admin_conf(properties))},
      results_{rd_kafka_queue_new(client_.get())} {}

int Admin::count_brokers() {
  const rd_kafka_metadata_t* raw = nullptr;
  const rd_kafka_resp_err_t error = rd_kafka_metadata(client_.get(), 0, nullptr, &raw, metadata_timeout_ms);
  const client::Metadata metadata{raw};
  if (!metadata) throw HarnessError{fmt::format("no broker answers: {}", rd_kafka_err2str(error))};
  return metadata->broker_cnt;
}

void Admin::create_topic(const std::string& name, std::int32_t partitions, const Properties& settings) {
  rd_kafka_NewTopic_t* topic =
      rd_kafka_NewTopic_new(name.c_str(), partitions, std::min(count_brokers(), 3), nullptr, 0);
  const Handle<rd_kafka_NewTopic_t, rd_kafka_NewTopic_destroy> owner{topic};
  for (const auto& [setting, value] : settings)
    rd_kafka_NewTopic_set_config(topic, setting.c_str(), value.c_str());
  rd_kafka_CreateTopics(client_.get(), &topic, 1, nullptr, results_.get());
  const std::string what = "create the topic " + name;
  std::size_t count = 0;
  require_success(rd_kafka_CreateTopics_result_topics(await_result(what).get(), &count), what);
  await_leaders(name, partitions);
}

void Admin::grow(const std::string& topic, std::int32_t partitions) {
  rd_kafka_NewPartitions_t* request =
      rd_kafka_NewPartitions_new(topic.c_str(), static_cast<std::size_t>(partitions), nullptr, 0);
  const Handle<rd_kafka_NewPartitions_t, rd_kafka_NewPartitions_destroy> owner{request};
  rd_kafka_CreatePartitions(client_.get(), &request, 1, nullptr, results_.get());
  const std::string what = "grow the topic " + topic;
  std::size_t count = 0;
  require_success(rd_kafka_CreatePartitions_result_topics(await_result(what).get(), &count), what);
}

void Admin::delete_topic(const std::string& name) {
  rd_kafka_DeleteTopic_t* topic = rd_kafka_DeleteTopic_new(name.c_str());
  const Handle<rd_kafka_DeleteTopic_t, rd_kafka_DeleteTopic_destroy> owner{topic};
  rd_kafka_DeleteTopics(client_.get(), &topic, 1, nullptr, results_.get());
  await_result("delete the topic " + name);
}

void Admin::delete_group(const std::string& name) {
  rd_kafka_DeleteGroup_t* group = rd_kafka_DeleteGroup_new(name.c_str());
  const Handle<rd_kafka_DeleteGroup_t, rd_kafka_DeleteGroup_destroy> owner{group};
  rd_kafka_DeleteGroups(client_.get(), &group, 1, nullptr, results_.get());
  await_result("delete the group " + name);
}

client::Event Admin::await_result(const std::string& what) {
  client::Event result{rd_kafka_queue_poll(results_.get(), -1)};
  if (rd_kafka_event_error(result.get()) == RD_KAFKA_RESP_ERR_NO_ERROR) return result;
  throw HarnessError{fmt::format("cannot {}: {}", what, rd_kafka_event_error_string(result.get()))};
}

void Admin::await_leaders(const std::string& topic, std::int32_t partitions) {
  for (const auto start = std::chrono::steady_clock::now();; std::this_thread::sleep_for(100ms)) {
    try {
      if (client::count_partitions(*client_, topic) != partitions) continue;
      client::read_end_offsets(*client_, topic, partitions);  // Only a partition's leader can answer this.
      return;
    } catch (const client::QueryError& error) {
      if (std::chrono::steady_clock::now() - start > leader_timeout) throw HarnessError{error.what()};
    }
  }
}

}  // namespace tarry::sim
