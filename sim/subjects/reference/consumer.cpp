#include "sim/subjects/reference/consumer.hpp"

#include <algorithm>
#include <span>
#include <string_view>
#include <thread>
#include <utility>

namespace tarry::reference {
namespace {

using namespace std::chrono;
using shared::one_partition;
using shared::WallTime;

constexpr std::size_t max_queued_records = 100;  // For each partition. The rest wait in Kafka.
constexpr milliseconds poll_timeout = 100ms;
constexpr const char* refresh_property = "topic.metadata.refresh.interval.ms";

milliseconds refresh_interval_of(const Properties& properties) {
  const auto found = properties.find(refresh_property);
  return found == properties.end() ? 5min : milliseconds{std::stoll(found->second)};
}

Properties consumer_properties(const Properties& properties, const Route& route) {
  return shared::with_overrides(properties,
                                {
                                    {"group.id", route.group},
                                    {"enable.auto.commit", "false"},
                                    {"auto.offset.reset", "earliest"},
                                    {"isolation.level", "read_committed"},
                                    // Nothing polls while a send waits out an outage of the target.
                                    {"max.poll.interval.ms", "600000"},
                                    {refresh_property, "-1"},  // See `look_for_new_partitions`.
                                });
}

/// Whether a request failed because the coordinator was away, and not because the group refused it.
bool missed_coordinator(rd_kafka_resp_err_t error) {
  return error == RD_KAFKA_RESP_ERR__WAIT_COORD || error == RD_KAFKA_RESP_ERR__TRANSPORT ||
         error == RD_KAFKA_RESP_ERR__TIMED_OUT || error == RD_KAFKA_RESP_ERR__TIMED_OUT_QUEUE ||
         error == RD_KAFKA_RESP_ERR_NOT_COORDINATOR || error == RD_KAFKA_RESP_ERR_COORDINATOR_NOT_AVAILABLE ||
         error == RD_KAFKA_RESP_ERR_COORDINATOR_LOAD_IN_PROGRESS;
}

/// Left to itself, librdkafka can take an offset that an open transaction hides for a missing one, and then
/// reads the partition from its beginning.
void read_start_offsets(rd_kafka_t& client, rd_kafka_topic_partition_list_t& partitions) {
  const std::span elements{partitions.elems, static_cast<std::size_t>(partitions.cnt)};
  const auto is_hidden = [](const auto& each) {
    return each.err == RD_KAFKA_RESP_ERR_UNSTABLE_OFFSET_COMMIT;
  };
  for (;; std::this_thread::sleep_for(poll_timeout)) {
    for (auto& each : elements) each.err = RD_KAFKA_RESP_ERR_NO_ERROR;
    const rd_kafka_resp_err_t error = rd_kafka_committed(&client, &partitions, /*timeout_ms=*/15'000);
    if (!missed_coordinator(error) && error != RD_KAFKA_RESP_ERR_UNSTABLE_OFFSET_COMMIT &&
        std::ranges::none_of(elements, is_hidden))
      break;
  }
  for (auto& each : elements) {
    if (each.offset < 0) each.offset = RD_KAFKA_OFFSET_STORED;
  }
}

}  // namespace

Consumer::Consumer(const Properties& properties, const Route& route)
    : topic_{route.from},
      delay_{route.delay},
      refresh_interval_{refresh_interval_of(properties)},
      client_{shared::make_client(RD_KAFKA_CONSUMER, consumer_properties(properties, route),
                                  [this](rd_kafka_conf_t* conf) {
                                    rd_kafka_conf_set_opaque(conf, this);
                                    rd_kafka_conf_set_rebalance_cb(conf, on_rebalance);
                                  })} {
  rd_kafka_poll_set_consumer(client());
  subscribe();
}

Consumer::~Consumer() { rd_kafka_consumer_close(client()); }

Batch Consumer::poll_due(std::size_t limit) {
  commit();
  look_for_new_partitions();
  const WallTime now = floor<Duration>(system_clock::now());
  const Queue* next = next_queue();
  const WallTime next_due = next == nullptr ? WallTime::max() : due_time(*next);
  read(ceil<milliseconds>(std::clamp<WallTime>(next_due, now, now + poll_timeout) - now));

  Batch batch;
  while (batch.size() < limit) {
    Queue* queue = next_queue();
    if (queue == nullptr || due_time(*queue) > floor<Duration>(system_clock::now())) break;
    batch.push_back(std::move(queue->records.front()));
    queue->records.pop_front();
    if (queue->records.empty()) set_paused(batch.back()->partition, false);
  }
  return batch;
}

void Consumer::mark_finished(const rd_kafka_message_t& record) {
  uncommitted_[record.partition] = record.offset + 1;
}

void Consumer::commit() {
  while (!uncommitted_.empty()) {
    const rd_kafka_resp_err_t error = rd_kafka_commit(client(), to_list(uncommitted_).get(), /*async=*/0);
    // A consumer that was expelled may be a member again by the next try, and would undo a later owner's
    // commit.
    if (error == RD_KAFKA_RESP_ERR_NO_ERROR || error == RD_KAFKA_RESP_ERR_UNKNOWN_MEMBER_ID ||
        rd_kafka_assignment_lost(client()) != 0)
      uncommitted_.clear();
    if (!missed_coordinator(error)) return;
    std::this_thread::sleep_for(poll_timeout);
  }
}

shared::PartitionList Consumer::offsets_after(const Batch& batch) const {
  Offsets offsets;
  for (const Message& record : batch) offsets[record->partition] = record->offset + 1;
  return to_list(offsets);
}

std::string Consumer::member_id() const {
  char* id = rd_kafka_memberid(client());
  std::string copy = id == nullptr ? "" : id;
  rd_kafka_mem_free(client(), id);
  return copy;
}

void Consumer::subscribe() {
  rd_kafka_subscribe(client(), one_partition(topic_, RD_KAFKA_PARTITION_UA).get());
}

void Consumer::on_rebalance(rd_kafka_t* client, rd_kafka_resp_err_t event,
                            rd_kafka_topic_partition_list_t* partitions, void* self) {
  const bool assigned = event == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS;
  if (assigned) {
    read_start_offsets(*client, *partitions);
  } else {
    static_cast<Consumer*>(self)->revoke(*partitions);
  }
  const char* protocol = rd_kafka_rebalance_protocol(client);  // Null once the consumer has left its group.
  if (protocol == nullptr || std::string_view{protocol} != "COOPERATIVE") {
    rd_kafka_assign(client, assigned ? partitions : nullptr);
  } else if (rd_kafka_error_t* error = assigned ? rd_kafka_incremental_assign(client, partitions)
                                                : rd_kafka_incremental_unassign(client, partitions)) {
    rd_kafka_error_destroy(error);
  }
}

void Consumer::revoke(const rd_kafka_topic_partition_list_t& partitions) {
  commit();
  for (const auto& each : std::span{partitions.elems, static_cast<std::size_t>(partitions.cnt)}) {
    set_paused(each.partition, false);  // A pause would outlast the assignment.
    queues_.erase(each.partition);
    uncommitted_.erase(each.partition);
  }
}

// When librdkafka sees the source grow, it joins again without waiting for a revocation. Left to its own
// timer, it would give partitions away while a send waits out an outage.
void Consumer::look_for_new_partitions() {
  if (refresh_interval_ <= 0ms || steady_clock::now() < refresh_at_) return;
  refresh_at_ = steady_clock::now() + refresh_interval_;
  const rd_kafka_metadata_t* metadata = nullptr;
  if (rd_kafka_metadata(client(), /*all_topics=*/1, nullptr, &metadata, /*timeout_ms=*/0) ==
      RD_KAFKA_RESP_ERR_NO_ERROR)
    rd_kafka_metadata_destroy(metadata);
}

void Consumer::read(milliseconds timeout) {
  while (
      Message record{rd_kafka_consumer_poll(client(), static_cast<int>(std::exchange(timeout, 0ms).count())),
                     rd_kafka_message_destroy}) {
    // librdkafka stops asking for the committed offsets after three tries, and then never reads the
    // partitions.
    if (record->rkt == nullptr && missed_coordinator(record->err)) {
      rd_kafka_unsubscribe(client());
      subscribe();
    }
    if (record->err != RD_KAFKA_RESP_ERR_NO_ERROR) continue;  // It retries the rest by itself.
    const std::int32_t partition = record->partition;
    Queue& queue = queues_[partition];
    // A late answer to an earlier search for the first offset makes librdkafka go back there once more.
    if (record->offset < queue.next_offset) continue;
    queue.next_offset = record->offset + 1;
    queue.records.push_back(std::move(record));
    if (queue.records.size() >= max_queued_records) set_paused(partition, true);
  }
}

void Consumer::set_paused(std::int32_t partition, bool paused) {
  // Before librdkafka 2.4.0, resuming a partition that is not paused rewinds it.
  if (std::exchange(queues_[partition].paused, paused) == paused) return;
  (paused ? rd_kafka_pause_partitions : rd_kafka_resume_partitions)(client(),
                                                                    one_partition(topic_, partition).get());
}

WallTime Consumer::due_time(const Queue& queue) const {
  return queue.records.empty() ? WallTime::max() : shared::timestamp_of(*queue.records.front()) + delay_;
}

Consumer::Queue* Consumer::next_queue() {
  const auto next =
      std::ranges::min_element(queues_, {}, [this](const auto& each) { return due_time(each.second); });
  return next == queues_.end() ? nullptr : &next->second;
}

shared::PartitionList Consumer::to_list(const Offsets& offsets) const {
  shared::PartitionList list{rd_kafka_topic_partition_list_new(0), rd_kafka_topic_partition_list_destroy};
  for (const auto& [partition, offset] : offsets)
    rd_kafka_topic_partition_list_add(list.get(), topic_.c_str(), partition)->offset = offset;
  return list;
}

}  // namespace tarry::reference
