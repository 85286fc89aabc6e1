// Conformance tests for transactions. test_cluster.hpp explains how they work.

#include "sim/cluster/conformance/conformance.hpp"

namespace tarry::sim {
namespace {

/// Describes each batch and aborted transaction that a `read_committed` Fetch returns.
std::vector<std::string> read_committed(TestClient& client) {
  const Fetch::Result result = client.fetch({}, IsolationLevel::read_committed);
  std::vector<std::string> words;
  for (const Batch& batch : batches_in(result)) {
    const char* marker = batch.records().at(0).key.value_or("").ends_with('\1') ? "commit" : "abort";
    words.emplace_back(batch.is_control() ? marker : "record");
  }
  for (const auto& aborted : result.aborted.value_or(std::vector<Fetch::AbortedTransaction>{}))
    words.push_back("aborted from " + std::to_string(aborted.first_offset));
  return words;
}

/// A producer that has written one record in an open transaction.
TransactionalProducer open_transaction(TestClient& client, Milliseconds timeout = 60s) {
  TransactionalProducer producer{client};
  producer.init(false, timeout);
  producer.add_partition();
  producer.write();
  return producer;
}

CONFORMANCE_TEST(ReadersStopAtAnOpenTransactionAndThenSeeItsMarker) {
  client.create_topic();
  client.produce({});
  TransactionalProducer producer = open_transaction(client);
  client.produce({});
  EXPECT_THAT(read_committed(client), ElementsAre("record"));
  EXPECT_EQ(client.list_offset({}, IsolationLevel::read_committed).offset, 1);
  producer.end(true);
  EXPECT_THAT(read_committed(client), ElementsAre("record", "record", "record", "commit"));
}

CONFORMANCE_TEST(ANewProducerAbortsAndFencesTheOld) {
  client.create_topic();
  TransactionalProducer old = open_transaction(client);
  TransactionalProducer{client}.init();
  EXPECT_THAT(read_committed(client), ElementsAre("record", "abort", "aborted from 0"));
  EXPECT_EQ(old.write().error, Error::invalid_producer_epoch);
  EXPECT_EQ(old.end(true), Error::producer_fenced);
}

CONFORMANCE_TEST(ATransactionTimesOut) {
  client.create_topic();
  TransactionalProducer producer = open_transaction(client, 3s);
  await("the abort", [&] { return !read_committed(client).empty(); });
  EXPECT_THAT(read_committed(client), ElementsAre("record", "abort", "aborted from 0"));
  EXPECT_EQ(producer.end(true), Error::producer_fenced);
}

CONFORMANCE_TEST(APartitionMustBeAddedBeforeItIsWritten) {
  client.create_topic();
  TransactionalProducer producer{client};
  producer.init();
  EXPECT_EQ(producer.write().error, Error::transaction_abortable);
  client.choose_version = [](const Api& api) { return api.min; };
  EXPECT_EQ(producer.write().error, Error::invalid_txn_state);
}

CONFORMANCE_TEST(OffsetsAreWithheldUntilTheirTransactionEndsAndKeptOnlyIfItCommits) {
  client.create_topic();
  TransactionalProducer producer{client};
  producer.init();
  client.commit({}, 1);
  for (const bool commit : {false, true}) {
    producer.add_offsets();
    producer.commit_offset({}, 2);
    EXPECT_EQ(client.committed(0, /*require_stable=*/true).error, Error::unstable_offset_commit);
    EXPECT_EQ(client.committed().offset, 1);
    producer.end(commit);
    EXPECT_EQ(client.committed(0, /*require_stable=*/true).offset, commit ? 2 : 1);
  }
}

CONFORMANCE_TEST(AZombieCannotCommitOffsetsAndACommitCanBeRepeatedButNotUndone) {
  client.create_topic();
  TransactionalProducer producer{client};
  producer.init();
  ClassicMember member{client};
  member.join_alone();
  producer.add_offsets();
  EXPECT_EQ(producer.commit_offset({member.generation - 1, member.member}, 1), Error::illegal_generation);
  // This is what librdkafka sends once its session has expired.
  EXPECT_EQ(producer.commit_offset({member.generation, ""}, 1), Error::unknown_member_id);
  EXPECT_EQ(producer.end(true), Error::none);
  EXPECT_EQ(producer.end(true), Error::none);
  EXPECT_EQ(producer.end(false), Error::invalid_txn_state);
}

}  // namespace
}  // namespace tarry::sim
