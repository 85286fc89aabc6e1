// Shows how to test your own forwarder with tarry-sim's faults and checks. This forwarder commits each record
// after its send is acknowledged, so a crash loses nothing. It has other flaws, which `explore` finds:
//
//   build/bin/own-subject run examples/own-subject.toml
//   build/bin/own-subject explore --subject mine

#include <librdkafka/rdkafka.h>

#include <array>
#include <chrono>
#include <tarry/sim.hpp>
#include <thread>

namespace {

rd_kafka_t* connect(rd_kafka_type_t type, const tarry::Config& config, tarry::Properties properties) {
  properties.insert(config.kafka.begin(), config.kafka.end());  // Adds the addresses of the brokers.
  std::array<char, 512> error{};
  rd_kafka_conf_t* conf = rd_kafka_conf_new();
  rd_kafka_conf_set_log_cb(conf, nullptr);
  for (const auto& [name, value] : properties) {
    rd_kafka_conf_set(conf, name.c_str(), value.c_str(), nullptr, 0);
  }
  rd_kafka_t* client = rd_kafka_new(type, conf, error.data(), error.size());
  if (client == nullptr) throw tarry::ConfigError{error.data()};
  return client;
}

void forward(const tarry::Config& config, const std::stop_token& stop) {
  const tarry::Route& route = config.routes.front();
  rd_kafka_t* producer =
      connect(RD_KAFKA_PRODUCER, config, {{"enable.idempotence", "true"}, {"linger.ms", "0"}});
  rd_kafka_topic_t* target = rd_kafka_topic_new(producer, route.to.c_str(), nullptr);
  rd_kafka_t* consumer = connect(
      RD_KAFKA_CONSUMER, config,
      {{"group.id", route.group}, {"enable.auto.commit", "false"}, {"auto.offset.reset", "earliest"}});
  rd_kafka_topic_partition_list_t* source = rd_kafka_topic_partition_list_new(1);
  rd_kafka_topic_partition_list_add(source, route.from.c_str(), RD_KAFKA_PARTITION_UA);
  rd_kafka_subscribe(consumer, source);
  rd_kafka_topic_partition_list_destroy(source);

  while (!stop.stop_requested()) {
    rd_kafka_message_t* record = rd_kafka_consumer_poll(consumer, 100);
    if (record == nullptr) continue;
    if (record->err == RD_KAFKA_RESP_ERR_NO_ERROR) {
      const std::chrono::sys_time<std::chrono::milliseconds> written{
          std::chrono::milliseconds{rd_kafka_message_timestamp(record, nullptr)}};
      std::this_thread::sleep_until(written + route.delay);
      rd_kafka_produce(target, RD_KAFKA_PARTITION_UA, RD_KAFKA_MSG_F_COPY, record->payload, record->len,
                       record->key, record->key_len, nullptr);
      rd_kafka_flush(producer, -1);
      rd_kafka_commit_message(consumer, record, 0);
    }
    rd_kafka_message_destroy(record);
  }
  rd_kafka_destroy(consumer);
  rd_kafka_topic_destroy(target);
  rd_kafka_destroy(producer);
}

}  // namespace

int main(int argc, char** argv) {
  tarry::sim::add_subject("mine", forward);
  return tarry::sim::command_line(argc, argv);
}
