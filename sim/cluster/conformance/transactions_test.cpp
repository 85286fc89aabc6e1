// Conformance tests for transactions. test_cluster.hpp explains how they work.

#include <gmock/gmock.h>

#include "sim/cluster/conformance/raw_client.hpp"

namespace tarry::sim {
namespace {

using protocol::Api;
using protocol::Encoder;
using protocol::Error;
using Words = std::vector<std::string>;

/// Reads the error code that starts `from_the_end` bytes before the end of the reply.
Error error_at(std::string_view reply, std::size_t from_the_end) {
  return protocol::Decoder{reply.substr(reply.size() - from_the_end)}.read<Error>();
}

/// A transactional producer. Like librdkafka, it retries while the coordinator is busy. All producers in a
/// test have the same transactional id, so a new one fences the one before.
class TransactionalProducer {
 public:
  explicit TransactionalProducer(TestCluster& cluster, std::int32_t timeout_ms = 60'000)
      : cluster_{&cluster},
        transactional_id_{cluster.topic},
        coordinator_{RawClient::at_coordinator(cluster, transactional_id_)},
        leader_{RawClient::at_leader(cluster)} {
    const Encoder request = Encoder{}
                                .no_tags()
                                .compact_string(transactional_id_)
                                .write(timeout_ms)
                                .write<std::int64_t>(-1)
                                .write<std::int16_t>(-1)
                                .no_tags();
    protocol::Reply reply;
    eventually([&] {
      return error_at(reply = coordinator_.ask(Api::init_producer_id, request), 13) == Error::none;
    });
    protocol::Decoder in{std::string_view{reply}.substr(reply.size() - 11)};
    producer_ = {in.read<std::int64_t>(), in.read<std::int16_t>()};
  }

  /// Adds the partition to the transaction, and writes one record to it.
  Error write() {
    const Error error = ask_until_not_busy(
        Api::add_partitions_to_txn, request_prefix().count(1).string(cluster_->topic).count(1).write(0));
    return error != Error::none ? error : write_without_adding_partition();
  }
  Error write_without_adding_partition() {
    return leader_.produce({sequence_++, producer_, 10, transactional_id_}).error;
  }

  Error commit_offset(RawClient& member, std::int64_t offset) {
    ask_until_not_busy(Api::add_offsets_to_txn, request_prefix().string(cluster_->group));
    Encoder out;
    out.no_tags()
        .compact_string(transactional_id_)
        .compact_string(cluster_->group)
        .write(producer_.id)
        .write(producer_.epoch);
    out.write(member.generation)
        .compact_string(member.member)
        .unsigned_varint(0)
        .compact_count(1)
        .compact_string(cluster_->topic);
    out.compact_count(1).write(0).write(offset).write(-1).compact_string("").no_tags().no_tags().no_tags();
    return error_at(member.ask(Api::txn_offset_commit, out), 5);
  }

  Error end(bool commit) {
    return ask_until_not_busy(Api::end_txn, request_prefix().write<std::int8_t>(commit ? 1 : 0));
  }

 private:
  Encoder request_prefix() {
    return Encoder{}.string(transactional_id_).write(producer_.id).write(producer_.epoch);
  }

  Error ask_until_not_busy(Api api, const Encoder& body) {
    Error error{};
    eventually(
        [&] { return (error = error_at(coordinator_.ask(api, body), 2)) != Error::concurrent_transactions; });
    return error;
  }

  TestCluster* cluster_;
  std::string transactional_id_;
  RawClient coordinator_;
  RawClient leader_;
  protocol::ProducerId producer_;
  std::int32_t sequence_ = 0;
};

/// Describes each batch and aborted transaction that a `read_committed` Fetch returns, once the last stable
/// offset has reached `stable`.
Words read_committed_log(TestCluster& cluster, std::int64_t stable) {
  RawClient reader = RawClient::at_leader(cluster);
  protocol::FetchReply::Partition returned;
  eventually([&] {
    reader.begin_fetch({}, 1 << 20, true);
    returned = reader.end_fetch();
    return returned.stable_offset.value_or(returned.end_offset) >= stable;
  });
  Words words;
  for (const protocol::Batch& batch : batches_in(returned.batches)) {
    const char* marker = batch.records(0).at(0).key.value_or("").ends_with('\1') ? "commit" : "abort";
    words.emplace_back(batch.is_control() ? marker : "record");
  }
  for (const auto& [producer_id, first] : returned.aborted)
    words.push_back("aborted from " + std::to_string(first));
  return words;
}

/// The group's committed offset as a consumer that requires stable offsets sees it, or "unstable".
std::string stable_offset(TestCluster& cluster) {
  Encoder out;
  out.no_tags()
      .compact_string(cluster.group)
      .compact_count(1)
      .compact_string(cluster.topic)
      .compact_count(1)
      .write(0)
      .no_tags();
  protocol::Request request =
      protocol::Request::make(Api::offset_fetch, out.write<std::int8_t>(1).no_tags().finish());
  request.version = protocol::StableOffsetFetch::version;
  const protocol::Reply reply = RawClient::at_coordinator(cluster).ask(request);
  if (error_at(reply, 7) == Error::unstable_offset_commit) return "unstable";
  return std::to_string(
      protocol::Decoder{std::string_view{reply}.substr(reply.size() - 20)}.read<std::int64_t>());
}

std::string await_stable_offset(TestCluster& cluster) {
  eventually([&] { return stable_offset(cluster) != "unstable"; });
  return stable_offset(cluster);
}

TEST(Conformance, ReadersStopAtAnOpenTransactionAndThenSeeItsMarker) {
  const auto logs = [](TestCluster& cluster) {
    RawClient::at_leader(cluster).produce({});
    TransactionalProducer producer{cluster};
    producer.write();
    RawClient::at_leader(cluster).produce({.sequence = 1});
    const Words open = read_committed_log(cluster, 1);
    producer.end(true);
    return std::vector{open, read_committed_log(cluster, 4)};
  };
  expect_like_kafka(BrokerFeature::transactions, logs,
                    {{"record"}, {"record", "record", "record", "commit"}});
}

TEST(Conformance, AFetchListsAbortedTransactions) {
  const auto log = [](TestCluster& cluster) {
    TransactionalProducer producer{cluster};
    for (const bool commit : {true, false}) {
      producer.write();
      producer.end(commit);
    }
    return read_committed_log(cluster, 4);
  };
  expect_like_kafka(BrokerFeature::transactions, log,
                    {"record", "commit", "record", "abort", "aborted from 2"});
}

TEST(Conformance, ANewProducerAbortsAndFencesTheOld) {
  const auto log = [](TestCluster& cluster) {
    TransactionalProducer old{cluster};
    old.write();
    const TransactionalProducer successor{cluster};
    Words words = read_committed_log(cluster, 2);
    words.emplace_back(old.write_without_adding_partition() == Error::invalid_producer_epoch ? "cannot write"
                                                                                             : "writes");
    words.emplace_back(old.end(true) == Error::invalid_producer_epoch ? "cannot commit" : "commits");
    return words;
  };
  expect_like_kafka(BrokerFeature::transactions, log,
                    {"record", "abort", "aborted from 0", "cannot write", "cannot commit"});
}

TEST(Conformance, ATransactionTimesOut) {
  const auto log = [](TestCluster& cluster) {
    TransactionalProducer producer{cluster, 3000};
    producer.write();
    Words words = read_committed_log(cluster, 2);
    words.emplace_back(producer.end(true) == Error::invalid_producer_epoch ? "cannot commit" : "commits");
    return words;
  };
  expect_like_kafka(BrokerFeature::transactions, log, {"record", "abort", "aborted from 0", "cannot commit"});
}

// The next two tests are not run without the feature, because the bare mock lacks the request versions that
// they use.

TEST(Conformance, OffsetsAreWithheldUntilTheirTransactionEndsAndKeptOnlyIfItCommits) {
  const auto offsets = [](TestCluster& cluster) {
    TransactionalProducer producer{cluster};
    RawClient member = RawClient::at_coordinator(cluster);
    member.join_alone();
    member.commit(1);
    Words seen;
    for (const auto& [offset, commit] : {std::pair{2, false}, std::pair{3, true}}) {
      member.heartbeat();
      producer.commit_offset(member, offset);
      seen.push_back(stable_offset(cluster));
      producer.end(commit);
      seen.push_back(await_stable_offset(cluster));
    }
    member.commit(4);
    seen.push_back(stable_offset(cluster));
    return seen;
  };
  EXPECT_EQ(observe(offsets), (Words{"unstable", "1", "unstable", "3", "4"}));
}

TEST(Conformance, AZombieCannotCommitOffsetsAndACommitCanBeRepeatedButNotUndone) {
  const auto errors = [](TestCluster& cluster) {
    TransactionalProducer producer{cluster};
    RawClient member = RawClient::at_coordinator(cluster);
    member.join_alone();
    --member.generation;
    const Error stale = producer.commit_offset(member, 1);
    member.member = "";  // What librdkafka sends once its session has expired.
    const Error nameless = producer.commit_offset(member, 1);
    member.member = "stranger";
    return std::vector{stale,
                       nameless,
                       producer.commit_offset(member, 1),
                       producer.end(true),
                       producer.end(true),
                       producer.end(false)};
  };
  EXPECT_THAT(observe(errors), testing::ElementsAre(Error::illegal_generation, Error::unknown_member_id,
                                                    Error::unknown_member_id, Error::none, Error::none,
                                                    Error::invalid_txn_state));
}

}  // namespace
}  // namespace tarry::sim
