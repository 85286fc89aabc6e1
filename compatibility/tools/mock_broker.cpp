// A Kafka broker for the tests that run real programs: librdkafka's mock, on loopback.
//
// It puts one record, already an hour old, in the topic "delay-30m". It then prints its address and a port
// that is free, and after that "KEY VALUE" for each record that reaches "orders-expired", until it is killed.

#include <librdkafka/rdkafka.h>
#include <librdkafka/rdkafka_mock.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>

namespace {

void require(bool succeeded, const char* step) {
  if (succeeded) return;
  std::fprintf(stderr, "the mock broker could not %s\n", step);
  std::_Exit(EXIT_FAILURE);
}

/// The clients live as long as the process. With no brokers named, one can only host the mock.
rd_kafka_t* make_client(rd_kafka_type_t type, const char* brokers) {
  rd_kafka_conf_t* conf = rd_kafka_conf_new();
  rd_kafka_conf_set(conf, "log_level", "3", nullptr, 0);
  rd_kafka_conf_set(conf, "bootstrap.servers", brokers, nullptr, 0);
  if (type == RD_KAFKA_CONSUMER) rd_kafka_conf_set(conf, "fetch.wait.max.ms", "50", nullptr, 0);
  rd_kafka_t* client = rd_kafka_new(type, conf, nullptr, 0);
  require(client != nullptr, "make a client");
  return client;
}

void write_old_record(const char* brokers) {
  using namespace std::chrono;
  rd_kafka_t* producer = make_client(RD_KAFKA_PRODUCER, brokers);
  const auto written = floor<milliseconds>(system_clock::now() - 1h).time_since_epoch().count();
  std::string key = "order-17";
  std::string value = "unpaid";
  const rd_kafka_resp_err_t error =
      rd_kafka_producev(producer, RD_KAFKA_VTYPE_TOPIC, "delay-30m", RD_KAFKA_VTYPE_KEY, key.data(),
                        key.size(), RD_KAFKA_VTYPE_VALUE, value.data(), value.size(),
                        RD_KAFKA_VTYPE_TIMESTAMP, written, RD_KAFKA_VTYPE_END);
  require(error == RD_KAFKA_RESP_ERR_NO_ERROR && rd_kafka_flush(producer, 60'000) == error, "write a record");
}

int free_port() {
  const int probe = socket(AF_INET, SOCK_STREAM, 0);
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  require(probe >= 0 && bind(probe, generic, size) == 0 && getsockname(probe, generic, &size) == 0,
          "find a port");
  close(probe);
  return ntohs(address.sin_port);
}

}  // namespace

int main() {
  rd_kafka_mock_cluster_t* mock = rd_kafka_mock_cluster_new(make_client(RD_KAFKA_PRODUCER, ""), 1);
  require(mock != nullptr, "start");
  for (const char* topic : {"delay-30m", "orders-expired"}) rd_kafka_mock_topic_create(mock, topic, 1, 1);
  const char* brokers = rd_kafka_mock_cluster_bootstraps(mock);
  write_old_record(brokers);

  rd_kafka_topic_t* target =
      rd_kafka_topic_new(make_client(RD_KAFKA_CONSUMER, brokers), "orders-expired", nullptr);
  require(rd_kafka_consume_start(target, 0, 0) == 0, "read the target");
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  std::printf("%s %d\n", brokers, free_port());
  while (true) {
    rd_kafka_message_t* record = rd_kafka_consume(target, 0, 1000);
    if (record == nullptr) continue;
    if (record->err == RD_KAFKA_RESP_ERR_NO_ERROR) {
      std::printf("%.*s %.*s\n", static_cast<int>(record->key_len), static_cast<const char*>(record->key),
                  static_cast<int>(record->len), static_cast<const char*>(record->payload));
    }
    rd_kafka_message_destroy(record);
  }
}
