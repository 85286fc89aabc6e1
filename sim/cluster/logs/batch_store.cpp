#include "sim/cluster/logs/batch_store.hpp"

#include <fmt/core.h>
#include <librdkafka/rdkafka.h>
#include <librdkafka/rdkafka_mock.h>

#include <algorithm>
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

constexpr std::size_t max_batches_per_partition = 16;
constexpr std::size_t max_bytes_per_partition = std::size_t{4} << 20U;
constexpr std::int32_t partitions_per_topic = 256;
// The unwritten batches go to the mock when they reach either of these.
constexpr std::size_t max_unwritten_batches = 32;
constexpr std::size_t max_unwritten_bytes = std::size_t{1} << 20U;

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

FiberScheduler& scheduler() { return Simulation::current().scheduler(); }

/// The list of the request's partitions that belongs to the location's topic.
auto& partitions_of(auto& request, BatchStore::Location location) {
  if (std::string topic = topic_of(location); request.topics.empty() || request.topics.back().name != topic)
    request.topics.push_back({std::move(topic)});
  return request.topics.back().partitions;
}

}  // namespace

BatchStore::BatchStore()
    : process_{&Simulation::current().add_process(Simulation::current().add_host("the mock cluster"))} {
  Fiber& starter = scheduler().spawn(*process_, "main", [this] { connect(); });
  while (starter.state != Fiber::State::finished) scheduler().wait(starter.joiners);
  FiberScheduler::freeze(*process_);
  scheduler().spawn(this_process(), "batch store", [this] {
    for (;;) {
      while (!is_due_to_flush()) scheduler().wait(writer_);
      flush();
    }
  });
}

void BatchStore::connect() {
  mock_ = start_mock();
  socket_ = &Simulation::current().network().open(process_);
  const std::string address = rd_kafka_mock_cluster_bootstraps(mock_);
  socket_->connect(static_cast<Port>(std::stoi(address.substr(address.rfind(':') + 1))));
}

// It uses each request's oldest version, which the mocks of all supported librdkafkas serve alike.
template <typename Request>
typename Request::Response BatchStore::ask(Request request) {
  scheduler().thaw(*process_);
  socket_->send(protocol::encode_request(std::move(request), Request::api.min, ""));
  auto response = protocol::decode_response<Request>(await_frame(*socket_, SIZE_MAX), Request::api.min);
  consume_frame(*socket_);
  FiberScheduler::freeze(*process_);
  return response;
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
  unwritten_bytes_ += batch.size();
  unwritten_.push_back({location, std::move(batch)});
  if (is_due_to_flush()) scheduler().wake_all(writer_);
  return location;
}

bool BatchStore::is_due_to_flush() const {
  return unwritten_.size() >= max_unwritten_batches || unwritten_bytes_ >= max_unwritten_bytes;
}

void BatchStore::create_topics_up_to(Location location) {
  scheduler().thaw(*process_);
  for (; topics_ <= location.partition / partitions_per_topic; ++topics_) {
    const std::string name = std::to_string(topics_);
    require(rd_kafka_mock_topic_create(mock_, name.c_str(), partitions_per_topic, 1) == 0, "create a topic");
  }
  FiberScheduler::freeze(*process_);
}

// The mock lets a request name a partition many times, with one batch each time.
void BatchStore::flush() {
  const std::lock_guard lock{mock_mutex_};
  std::vector<Unwritten> batches = std::exchange(unwritten_, {});
  unwritten_bytes_ = 0;
  create_topics_up_to(batches.back().location);
  Produce request;
  for (auto& [location, batch] : batches)
    partitions_of(request, location)
        .push_back({location.partition % partitions_per_topic, {std::move(batch)}});
  auto written = batches.begin();
  for (const auto& topic : ask(std::move(request)).topics) {
    for (const Produce::Result& result : topic.partitions)
      require(result.base_offset == (written++)->location.offset, "append a batch");
  }
  require(written == batches.end(), "append every batch");
}

std::vector<std::string> BatchStore::read(std::span<const Location> locations) {
  std::vector<std::string> batches(locations.size());
  Fetch request;
  for (auto batch = batches.begin(); const Location location : locations) {
    if (unwritten_.empty() || location < unwritten_.front().location) {
      partitions_of(request, location)
          .push_back({location.partition % partitions_per_topic, location.offset});
    } else {
      *batch = std::ranges::lower_bound(unwritten_, location, {}, &Unwritten::location)->batch;
    }
    ++batch;
  }
  if (request.topics.empty()) return batches;

  const std::lock_guard lock{mock_mutex_};
  auto missing = batches.begin();
  for (auto& topic : ask(std::move(request)).topics) {
    for (Fetch::Result& result : topic.partitions) {
      require(!result.batches.bytes.empty(), "return a batch");
      missing = std::find(missing, batches.end(), "");
      *missing = std::move(result.batches.bytes);
    }
  }
  return batches;
}

}  // namespace tarry::sim
