#include "engine/kafka/store/assigned_consumer.hpp"

#include <utility>

#include "engine/kafka/queries.hpp"
#include "engine/os/clocks.hpp"

namespace tarry::kafka {
namespace {

Client make_consumer(Conf conf, FetchTuner& fetch_tuner, std::optional<Duration> idle_wait) {
  fetch_tuner.attach(*conf, idle_wait);
  rd_kafka_conf_set_events(conf.get(), RD_KAFKA_EVENT_ERROR);
  Client client = make_client(RD_KAFKA_CONSUMER, std::move(conf));
  rd_kafka_poll_set_consumer(client.get());
  return client;
}

}  // namespace

AssignedConsumer::AssignedConsumer(Conf conf, std::string topic, WakeFn& wake,
                                   std::optional<Duration> idle_wait)
    : topic_{std::move(topic)},
      client_{make_consumer(std::move(conf), fetch_tuner_, idle_wait)},
      event_queue_{Queue{rd_kafka_queue_get_consumer(client_.get())}, wake} {
  await_brokers(*client_, topic_);
}

AssignedConsumer::~AssignedConsumer() { rd_kafka_assign(client_.get(), nullptr); }

void AssignedConsumer::start(std::int32_t partition, Offset from) {
  stop(partition);
  const PartitionList list = list_of(partition, from);
  if (from == Offset{}) elements(*list).front().offset = RD_KAFKA_OFFSET_BEGINNING;
  require(Error{rd_kafka_incremental_assign(client_.get(), list.get())}, "read a partition");
  positions_[partition].reset();
}

void AssignedConsumer::skip_to(std::int32_t partition, Offset to) {
  const Error ignored{rd_kafka_seek_partitions(client_.get(), list_of(partition, to).get(), 0)};
}

void AssignedConsumer::stop(std::int32_t partition) {
  if (positions_.erase(partition) == 0) return;
  require(Error{rd_kafka_incremental_unassign(client_.get(), list_of(partition, {}).get())},
          "stop reading a partition");
}

std::optional<AssignedConsumer::Progress> AssignedConsumer::poll() {
  while ((event_ = event_queue_.poll())) {
    if (rd_kafka_event_type(event_.get()) == RD_KAFKA_EVENT_FETCH) {
      const rd_kafka_message_t* message = rd_kafka_event_message_next(event_.get());
      fetch_tuner_.on_polled(*client_, *event_queue_.get(), *message);
      const auto position = positions_.find(message->partition);
      if (position == positions_.end()) continue;
      position->second = Offset{message->offset + 1};
      return Progress{message->partition, {message->offset + 1}, message};
    }
    if (rd_kafka_event_error(event_.get()) != RD_KAFKA_RESP_ERR__PARTITION_EOF) {
      handle_error_event(*event_, topic_);
    } else if (const TopicPartition end{rd_kafka_event_topic_partition(event_.get())};
               end && positions_.contains(end->partition)) {
      return Progress{end->partition, {end->offset}, nullptr};
    }
  }
  fetch_tuner_.on_drained(*client_, positions_.size(), /*has_paused_partitions=*/false,
                          os::read_clocks().steady);
  return std::nullopt;
}

std::vector<AssignedConsumer::Progress> AssignedConsumer::skip_transaction_markers() {
  std::vector<Progress> advanced;
  for (auto& [partition, position] : positions_) {
    if (!position) continue;
    const Offset next = position_of(*client_, topic_, partition);
    if (next <= *position) continue;
    position = next;
    advanced.push_back({partition, next, nullptr});
  }
  return advanced;
}

PartitionList AssignedConsumer::list_of(std::int32_t partition, Offset offset) const {
  PartitionList list = make_partition_list();
  rd_kafka_topic_partition_list_add(list.get(), topic_.c_str(), partition)->offset = offset.value;
  return list;
}

}  // namespace tarry::kafka
