#include "sim/cluster/mock_cluster.hpp"

#include <fmt/core.h>
#include <librdkafka/rdkafka.h>
#include <librdkafka/rdkafka_mock.h>

#include <sstream>

#include "sim/client/client.hpp"
#include "sim/protocol/protocol.hpp"

namespace tarry::sim {
namespace {

void require(rd_kafka_resp_err_t error) {
  if (error == RD_KAFKA_RESP_ERR_NO_ERROR) return;
  throw HarnessError{fmt::format("the mock cluster refused a command: {}", rd_kafka_err2str(error))};
}

rd_kafka_mock_cluster_t* start(int brokers) {
  // The mock needs a client handle to belong to. That handle is never destroyed.
  client::Client handle = client::make_client(RD_KAFKA_PRODUCER, client::make_conf({{"log_level", "3"}}));
  rd_kafka_mock_cluster_t* cluster = rd_kafka_mock_cluster_new(handle.release(), brokers);
  if (cluster == nullptr) throw HarnessError{"the mock cluster did not start"};
  return cluster;
}

}  // namespace

MockCluster::MockCluster(int brokers)
    : cluster_{start(brokers)}, bootstrap_servers_{rd_kafka_mock_cluster_bootstraps(cluster_)} {
  std::istringstream addresses{bootstrap_servers_};
  for (std::string address; std::getline(addresses, address, ',');) {
    ports_.push_back(static_cast<Port>(std::stoi(address.substr(address.rfind(':') + 1))));
  }
  for (const auto& [api, version] : protocol::pinned_versions) {
    require(rd_kafka_mock_set_apiversion(cluster_, static_cast<std::int16_t>(api), 0, version));
  }
  // Turn off client telemetry (KIP-714), because it reports real CPU time, which differs from run to run. A
  // mock that is too old to offer telemetry refuses these calls, so their results are ignored.
  for (const std::int16_t telemetry_api : {std::int16_t{71}, std::int16_t{72}}) {
    rd_kafka_mock_set_apiversion(cluster_, telemetry_api, -1, -1);
  }
}

void MockCluster::create_topic(const std::string& name, std::int32_t partitions) {
  require(rd_kafka_mock_topic_create(cluster_, name.c_str(), partitions, 1));
}

void MockCluster::set_leader(const std::string& topic, std::int32_t partition, BrokerId broker) {
  require(rd_kafka_mock_partition_set_leader(cluster_, topic.c_str(), partition,
                                             static_cast<std::int32_t>(broker)));
}

void MockCluster::set_coordinator(const std::string& group, BrokerId broker) {
  require(rd_kafka_mock_coordinator_set(cluster_, "group", group.c_str(), static_cast<std::int32_t>(broker)));
}

}  // namespace tarry::sim
