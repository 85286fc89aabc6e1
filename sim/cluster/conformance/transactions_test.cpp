#include <gmock/gmock.h>

#include "sim/cluster/conformance/raw_client.hpp"

namespace tarry::sim {
namespace {

using protocol::Api;
using protocol::Error;
using Out = protocol::Encoder;
using Words = std::vector<std::string>;

Error error_at(std::string_view reply, std::size_t from_the_end) {
  return protocol::Decoder{reply.substr(reply.size() - from_the_end)}.read<Error>();
}

/// A transactional producer. Like librdkafka, it asks again while the coordinator is busy.
class Writer {
 public:
  explicit Writer(TestCluster& site, std::int32_t timeout_ms = 60'000)
      : site_{&site},
        id_{site.topic},
        coordinator_{RawClient::at_coordinator(site, id_)},
        leader_{RawClient::at_leader(site)} {
    const Out request = Out{}
                            .no_tags()
                            .compact_string(id_)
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

  Error write() {
    const Error error =
        persist(Api::add_partitions_to_txn, head().count(1).string(site_->topic).count(1).write(0));
    return error != Error::none ? error : write_unannounced();
  }
  Error write_unannounced() { return leader_.produce({sequence_++, producer_, 10, id_}).error; }

  Error commit_offset(RawClient& member, std::int64_t offset) {
    persist(Api::add_offsets_to_txn, head().string(site_->group));
    Out out;
    out.no_tags().compact_string(id_).compact_string(site_->group).write(producer_.id).write(producer_.epoch);
    out.write(member.generation)
        .compact_string(member.member)
        .unsigned_varint(0)
        .compact_count(1)
        .compact_string(site_->topic);
    out.compact_count(1).write(0).write(offset).write(-1).compact_string("").no_tags().no_tags().no_tags();
    return error_at(member.ask(Api::txn_offset_commit, out), 5);
  }

  Error end(bool commit) { return persist(Api::end_txn, head().write<std::int8_t>(commit ? 1 : 0)); }

 private:
  Out head() { return Out{}.string(id_).write(producer_.id).write(producer_.epoch); }

  Error persist(Api api, const Out& body) {
    Error error{};
    eventually(
        [&] { return (error = error_at(coordinator_.ask(api, body), 2)) != Error::concurrent_transactions; });
    return error;
  }

  TestCluster* site_;
  std::string id_;
  RawClient coordinator_;
  RawClient leader_;
  protocol::ProducerId producer_;
  std::int32_t sequence_ = 0;
};

/// What a `read_committed` Fetch gives, once its stable offset has reached `stable`.
Words log_of(TestCluster& site, std::int64_t stable) {
  RawClient reader = RawClient::at_leader(site);
  protocol::FetchReply::Partition given;
  eventually([&] {
    reader.begin_fetch({}, 1 << 20, true);
    given = reader.end_fetch();
    return given.stable_offset.value_or(given.end_offset) >= stable;
  });
  Words words;
  for (const protocol::Batch& batch : batches_in(given.batches)) {
    const char* marker = batch.records(0).at(0).key.value_or("").ends_with('\1') ? "commit" : "abort";
    words.emplace_back(batch.is_marker() ? marker : "record");
  }
  for (const auto& [producer, first] : given.aborted)
    words.push_back("aborted from " + std::to_string(first));
  return words;
}

/// The group's offset, as a reader that requires a stable one is told it.
std::string stable_offset(TestCluster& site) {
  Out out;
  out.no_tags()
      .compact_string(site.group)
      .compact_count(1)
      .compact_string(site.topic)
      .compact_count(1)
      .write(0)
      .no_tags();
  protocol::Request request =
      protocol::Request::make(Api::offset_fetch, out.write<std::int8_t>(1).no_tags().finish());
  request.version = protocol::StableOffsetFetch::version;
  const protocol::Reply reply = RawClient::at_coordinator(site).ask(request);
  if (error_at(reply, 7) == Error::unstable_offset_commit) return "unstable";
  return std::to_string(
      protocol::Decoder{std::string_view{reply}.substr(reply.size() - 20)}.read<std::int64_t>());
}

std::string settled_offset(TestCluster& site) {
  eventually([&] { return stable_offset(site) != "unstable"; });
  return stable_offset(site);
}

TEST(Conformance, ReadersStopAtAnOpenTransactionAndThenSeeItsMarker) {
  const auto logs = [](TestCluster& site) {
    RawClient::at_leader(site).produce({});
    Writer writer{site};
    writer.write();
    RawClient::at_leader(site).produce({.sequence = 1});
    const Words open = log_of(site, 1);
    writer.end(true);
    return std::vector{open, log_of(site, 4)};
  };
  expect_like_kafka(BrokerFeature::transactions, logs,
                    {{"record"}, {"record", "record", "record", "commit"}});
}

TEST(Conformance, AnAbortedTransactionIsNamedToReaders) {
  const auto log = [](TestCluster& site) {
    Writer writer{site};
    for (const bool commit : {true, false}) {
      writer.write();
      writer.end(commit);
    }
    return log_of(site, 4);
  };
  expect_like_kafka(BrokerFeature::transactions, log,
                    {"record", "commit", "record", "abort", "aborted from 2"});
}

TEST(Conformance, ANewProducerAbortsAndFencesTheOld) {
  const auto log = [](TestCluster& site) {
    Writer old{site};
    old.write();
    const Writer successor{site};
    Words words = log_of(site, 2);
    words.emplace_back(old.write_unannounced() == Error::invalid_producer_epoch ? "cannot write" : "writes");
    words.emplace_back(old.end(true) == Error::invalid_producer_epoch ? "cannot commit" : "commits");
    return words;
  };
  expect_like_kafka(BrokerFeature::transactions, log,
                    {"record", "abort", "aborted from 0", "cannot write", "cannot commit"});
}

TEST(Conformance, ATransactionTimesOut) {
  const auto log = [](TestCluster& site) {
    Writer writer{site, 3000};
    writer.write();
    Words words = log_of(site, 2);
    words.emplace_back(writer.end(true) == Error::invalid_producer_epoch ? "cannot commit" : "commits");
    return words;
  };
  expect_like_kafka(BrokerFeature::transactions, log, {"record", "abort", "aborted from 0", "cannot commit"});
}

// The bare mock does not speak the versions that the next two need.

TEST(Conformance, OffsetsAreWithheldUntilTheirTransactionEndsAndKeptOnlyIfItCommits) {
  const auto offsets = [](TestCluster& site) {
    Writer writer{site};
    RawClient member = RawClient::at_coordinator(site);
    member.join_alone();
    member.commit(1);
    Words seen;
    for (const auto& [offset, commit] : {std::pair{2, false}, std::pair{3, true}}) {
      member.heartbeat();
      writer.commit_offset(member, offset);
      seen.push_back(stable_offset(site));
      writer.end(commit);
      seen.push_back(settled_offset(site));
    }
    member.commit(4);
    seen.push_back(stable_offset(site));
    return seen;
  };
  EXPECT_EQ(observed(offsets), (Words{"unstable", "1", "unstable", "3", "4"}));
}

TEST(Conformance, AZombieCannotCommitOffsetsAndACommitCanBeRepeatedButNotUndone) {
  const auto errors = [](TestCluster& site) {
    Writer writer{site};
    RawClient member = RawClient::at_coordinator(site);
    member.join_alone();
    --member.generation;
    const Error stale = writer.commit_offset(member, 1);
    member.member = "stranger";
    return std::vector{stale, writer.commit_offset(member, 1), writer.end(true), writer.end(true),
                       writer.end(false)};
  };
  EXPECT_THAT(observed(errors), testing::ElementsAre(Error::illegal_generation, Error::unknown_member_id,
                                                     Error::none, Error::none, Error::invalid_txn_state));
}

}  // namespace
}  // namespace tarry::sim
