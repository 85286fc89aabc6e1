#include "sim/cluster/logs/batch_store.hpp"

#include <fmt/core.h>
#include <librdkafka/rdkafka.h>
#include <librdkafka/rdkafka_mock.h>

#include <mutex>
#include <utility>

#include "sim/client/client.hpp"
#include "sim/cluster/connection.hpp"
#include "sim/protocol/batch.hpp"
#include "sim/protocol/messages/logs.hpp"

namespace tarry::sim {
namespace {

using protocol::Fetch;
using protocol::Produce;

constexpr std::size_t max_batches_per_partition = 64;
constexpr std::size_t max_bytes_per_partition = std::size_t{4} << 20U;
constexpr std::int32_t partitions_per_topic = 256;

std::string topic_of(BatchStore::Location location) {
  return std::to_string(location.partition / partitions_per_topic);
}

void require(bool success, std::string_view what) {
  if (!success) throw HarnessError{fmt::format("librdkafka's mock cluster could not {}", what)};
}

rd_kafka_mock_cluster_t* start_mock() {
  // The mock needs a client handle to belong to. That handle is never destroyed.
  client::Client handle = client::make_client(RD_KAFKA_PRODUCER, client::make_conf({{"log_level", "3"}}));
  rd_kafka_mock_cluster_t* mock = rd_kafka_mock_cluster_new(handle.release(), /*broker_cnt=*/1);
  require(mock != nullptr, "start");
  return mock;
}

/// Uses each request's oldest version, which the mocks of all supported librdkafkas serve alike.
template <typename Request>
typename Request::Response ask(Socket& mock, Request request) {
  mock.send(protocol::encode_request(std::move(request), Request::api.min, ""));
  auto response = protocol::decode_response<Request>(await_frame(mock, SIZE_MAX), Request::api.min);
  consume_frame(mock);
  return response;
}

}  // namespace

BatchStore::BatchStore()
    : mock_{start_mock()}, socket_{&Simulation::current().network().open(&this_process())} {
  const std::string address = rd_kafka_mock_cluster_bootstraps(mock_);
  socket_->connect(static_cast<Port>(std::stoi(address.substr(address.rfind(':') + 1))));
  Simulation::current().scheduler().spawn(this_process(), "batch store", [this] {
    for (;; Simulation::current().scheduler().wait(writer_)) flush();
  });
}

BatchStore::Location BatchStore::write(std::string batch) {
  const bool is_full = batches_in_partition_ == max_batches_per_partition ||
                       bytes_in_partition_ + batch.size() > max_bytes_per_partition;
  if (is_full) {
    next_ = {next_.partition + 1, 0};
    batches_in_partition_ = bytes_in_partition_ = 0;
  }
  const Location location = next_;
  next_.offset += protocol::Batch::decode(batch).count;
  ++batches_in_partition_;
  bytes_in_partition_ += batch.size();
  unwritten_.push_back({location, std::move(batch)});
  Simulation::current().scheduler().wake_all(writer_);
  return location;
}

void BatchStore::flush() {
  const std::lock_guard lock{socket_mutex_};
  for (; !unwritten_.empty(); unwritten_.pop_front()) {
    auto& [location, batch] = unwritten_.front();
    for (; topics_ <= location.partition / partitions_per_topic; ++topics_) {
      const std::string name = std::to_string(topics_);
      require(rd_kafka_mock_topic_create(mock_, name.c_str(), partitions_per_topic, 1) == 0,
              "create a topic");
    }
    Produce request{.topics = {{topic_of(location), {{location.partition % partitions_per_topic}}}}};
    request.topics[0].partitions[0].batches.bytes = std::move(batch);
    const std::int64_t offset = ask(*socket_, std::move(request)).topics.at(0).partitions.at(0).base_offset;
    require(offset == location.offset, "append a batch");
  }
}

std::vector<std::string> BatchStore::read(std::span<const Location> locations) {
  std::vector<std::string> batches;
  if (locations.empty()) return batches;
  const std::lock_guard lock{socket_mutex_};
  flush();
  // The mock returns one batch for each partition that a Fetch names, and lets it name a partition many
  // times.
  Fetch request;
  for (const Location location : locations) {
    if (std::string topic = topic_of(location); request.topics.empty() || request.topics.back().name != topic)
      request.topics.push_back({std::move(topic)});
    request.topics.back().partitions.push_back({location.partition % partitions_per_topic, location.offset});
  }
  batches.reserve(locations.size());
  for (auto& topic : ask(*socket_, std::move(request)).topics) {
    for (Fetch::Result& result : topic.partitions) {
      require(!result.batches.bytes.empty(), "return a batch");
      batches.push_back(std::move(result.batches.bytes));
    }
  }
  return batches;
}

}  // namespace tarry::sim
