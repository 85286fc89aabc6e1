#include "sim/cluster/conformance/random_sequence.hpp"

#include <fmt/format.h>

namespace tarry::sim {

using namespace protocol;

namespace {

constexpr int operations = 60;

/// An older version would silently leave out a field that the sequences use.
Version oldest_usable(const Api& api, bool uses_consumer_protocol) {
  const std::map<ApiKey, Version> oldest{
      {ListOffsets::api.key, 2},     {JoinGroup::api.key, 5},
      {SyncGroup::api.key, 3},       {Heartbeat::api.key, 3},
      {LeaveGroup::api.key, 3},      {InitProducerId::api.key, 3},
      {TxnOffsetCommit::api.key, 3}, {OffsetCommit::api.key, uses_consumer_protocol ? 8 : 7}};
  return oldest.contains(api.key) ? oldest.at(api.key) : api.min;
}

std::string describe(const Batch& batch) {
  std::string text = fmt::format(" [{}+{} epoch {} seq {}", batch.base_offset, batch.count,
                                 batch.producer.epoch, batch.base_sequence);
  if (batch.is_control())
    text += batch.records().at(0).key.value_or("").ends_with('\1') ? " commit" : " abort";
  return text + (batch.has_valid_checksum() ? "]" : " corrupt]");
}

}  // namespace

RandomSequence::RandomSequence(TestCluster& cluster, Seed seed)
    : random_{seed, "operations"},
      versions_{seed, "versions"},
      client_{cluster},
      uses_consumer_protocol_{one_in(3)} {
  // One version of each request for the whole sequence, since a request may have to be repeated on one
  // cluster only.
  client_.choose_version = [this](const Api& api) {
    const Version oldest = oldest_usable(api, uses_consumer_protocol_);
    const std::uint64_t choice = mix_bits(Random{versions_}.next() + static_cast<std::uint64_t>(api.key));
    return static_cast<Version>(
        oldest + static_cast<Version>(choice % static_cast<std::uint64_t>(api.max - oldest + 1)));
  };
}

Transcript RandomSequence::run() {
  keep_group_alive();
  client_.create_topic(partitions_ = 1 + below(2));
  idempotent_ = client_.ask(client_.any_broker(), InitProducerId{}).producer;
  await("a producer id", [this] {
    return idempotent_.id >= 0 ||
           (idempotent_ = client_.ask(client_.any_broker(), InitProducerId{}).producer).id >= 0;
  });
  const auto change_group = uses_consumer_protocol_ ? &RandomSequence::change_consumer_group
                                                    : &RandomSequence::change_classic_group;
  const std::vector<std::pair<void (RandomSequence::*)(), int>> weights{
      {&RandomSequence::produce, 8},
      {&RandomSequence::produce_idempotently, 10},
      {&RandomSequence::fetch, 16},
      {&RandomSequence::list_offset, 8},
      {&RandomSequence::delete_records, 1},
      {&RandomSequence::grow, 1},
      {&RandomSequence::recreate, 1},
      {&RandomSequence::init_producer, 4},
      {&RandomSequence::transact, 18},
      {&RandomSequence::end_transaction, 8},
      {&RandomSequence::commit, 8},
      {&RandomSequence::fetch_offset, 8},
      {change_group, 9}};
  for (int i = 0; i < operations; ++i) {
    auto chosen = weights.begin();
    for (int left = below(100); left >= chosen->second; ++chosen) left -= chosen->second;
    (this->*chosen->first)();
  }
  if (!producers_.empty()) producers_.back().init();
  client_.delete_topic();
  return transcript_;
}

// Kafka deletes an empty group that has no offsets, at a moment that the sequence could not foresee.
void RandomSequence::keep_group_alive() {
  const std::string topic = "conformance-shared";
  client_.ask(client_.any_broker(), CreateTopics{{{topic}}});
  const OffsetCommit commit{client_.name, {}, {{topic, {{0, 0}}}}};
  await("a first commit", [&] {
    return client_.ask(client_.group_coordinator(), commit).topics.at(0).partitions.at(0).error ==
           Error::none;
  });
}

void RandomSequence::note(const std::string& operation, Error error, const std::string& seen) {
  // Kafka verifies several producers' writes at once, and picks one of these two by the version of any of
  // them.
  if (error == Error::transaction_abortable) error = Error::invalid_txn_state;
  transcript_.push_back(fmt::format("{}: error {} {}", operation, static_cast<int>(error), seen));
}

void RandomSequence::produce() {
  const std::int32_t partition = any_partition();
  const std::size_t count = 1 + static_cast<std::size_t>(below(3));
  const auto result = client_.produce(
      {.keys = std::vector<Bytes>(count, "k"), .timestamp = start_ms_ + below(100), .partition = partition});
  note(fmt::format("produce {} to {}", count, partition), result.error,
       fmt::format("at {}, start {}", result.base_offset, result.log_start));
}

void RandomSequence::produce_idempotently() {
  const std::int32_t partition = below(partitions_);
  if (one_in(10)) {
    ++idempotent_.epoch;
    sequences_.clear();
  }
  ProducerId producer = idempotent_;
  if (one_in(8) && producer.epoch > 0) --producer.epoch;
  const std::int32_t sequence = std::max(sequences_[partition] + (one_in(3) ? 1 - below(8) : 0), 0);
  const auto result = client_.produce(
      {.producer = producer, .sequence = sequence, .timestamp = start_ms_, .partition = partition});
  if (result.error == Error::none && producer == idempotent_)
    sequences_[partition] = std::max(sequences_[partition], sequence + 1);
  note(fmt::format("produce sequence {} of epoch {} to {}", sequence, producer.epoch, partition),
       result.error, fmt::format("at {}", result.base_offset));
}

void RandomSequence::fetch() {
  const Fetch::Partition asked{any_partition(), below(8), one_in(3) ? below(400) : INT32_MAX};
  const auto isolation = static_cast<IsolationLevel>(below(2));
  const Fetch::Result result = client_.fetch(asked, isolation);
  std::string seen = fmt::format("from {} to {}, stable {}:", result.log_start, result.high_watermark,
                                 result.last_stable_offset);
  std::int64_t end = 0;
  for (const Batch& batch : batches_in(result)) {
    seen += describe(batch);
    end = batch.end_offset();
  }
  // Kafka may also list transactions that begin after the last batch.
  for (const auto& aborted : result.aborted.value_or(std::vector<Fetch::AbortedTransaction>{})) {
    if (aborted.first_offset < end) seen += fmt::format(" aborted from {}", aborted.first_offset);
  }
  note(fmt::format("fetch {} bytes of {} at {}, isolation {}", asked.max_bytes, asked.index, asked.offset,
                   static_cast<int>(isolation)),
       result.error, seen);
}

void RandomSequence::list_offset() {
  const std::int32_t partition = any_partition();
  const std::int64_t time = one_in(2) ? below(110) : -1 - below(2);
  const auto isolation = static_cast<IsolationLevel>(below(2));
  const auto result = client_.list_offset({partition, time < 0 ? time : start_ms_ + time}, isolation);
  note(fmt::format("list offset of {} for {}, isolation {}", partition, time, static_cast<int>(isolation)),
       result.error,
       fmt::format("offset {}, epoch {}, time {}", result.offset, result.leader_epoch,
                   std::clamp<std::int64_t>(result.timestamp - start_ms_, -1, 1000)));
}

void RandomSequence::delete_records() {
  const DeleteRecords::Partition asked{below(partitions_), below(6) - 1};
  const auto result = client_.ask(client_.leader(asked.index), DeleteRecords{{{client_.name, {asked}}}})
                          .topics.at(0)
                          .partitions.at(0);
  note(fmt::format("delete from {} before {}", asked.index, asked.before_offset), result.error,
       fmt::format("start {}", result.log_start));
}

void RandomSequence::grow() {
  const std::int32_t wanted = partitions_ + below(3);
  note(fmt::format("grow to {}", wanted), client_.grow_topic(wanted));
  partitions_ = wanted;
  reconcile_consumers();
}

void RandomSequence::recreate() {
  if (!producers_.empty()) producers_.back().init();
  note("delete the topic", client_.delete_topic());
  for (std::int32_t index = 0; index < partitions_; ++index)
    await("the offsets to go", [&] { return client_.committed(index).offset == -1; });
  note("create the topic", client_.create_topic(partitions_ = 1 + below(2)));
  sequences_.clear();
  for (ConsumerMember& consumer : consumers_) consumer.owned.clear();
  reconcile_consumers();
}

void RandomSequence::init_producer() {
  const bool keeps_id = !producers_.empty() && one_in(2);
  TransactionalProducer& producer = keeps_id ? any_of(producers_) : producers_.emplace_back(client_);
  const std::int16_t before = producer.producer.epoch;
  const Error error = producer.init(keeps_id);
  note(fmt::format("init from epoch {}", before), error, fmt::format("epoch {}", producer.producer.epoch));
}

void RandomSequence::transact() {
  if (producers_.empty()) init_producer();
  TransactionalProducer& producer = one_in(8) ? any_of(producers_) : producers_.back();
  const std::int32_t partition = below(partitions_);
  const std::string who = fmt::format("epoch {}, partition {}: ", producer.producer.epoch, partition);
  const bool adds_first = !one_in(6);
  if (one_in(3)) {
    if (adds_first) note(who + "add offsets", producer.add_offsets());
    const Committer committer = any_committer();
    note(who + "commit in the transaction", producer.commit_offset(committer, below(100), partition));
    return;
  }
  if (adds_first) note(who + "add partition", producer.add_partition(partition));
  const Produce::Result result = producer.write(partition, start_ms_ + below(100));
  note(who + "write", result.error, fmt::format("at {}", result.base_offset));
}

void RandomSequence::end_transaction() {
  if (producers_.empty()) return;
  TransactionalProducer& producer = one_in(8) ? any_of(producers_) : producers_.back();
  const bool commit = !one_in(3);
  note(fmt::format("epoch {}: {}", producer.producer.epoch, commit ? "commit" : "abort"),
       producer.end(commit));
}

}  // namespace tarry::sim
