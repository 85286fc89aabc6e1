#pragma once

#include <string>
#include <vector>

#include "sim/base/random.hpp"
#include "sim/cluster/conformance/test_members.hpp"

namespace tarry::sim {

/// One line for each operation: what was asked, and what the client saw.
using Transcript = std::vector<std::string>;

/// A random sequence of client operations on a topic, a group and a transactional id of its own. The same
/// seed gives the same operations on any cluster that gives the same answers. After an operation whose effect
/// comes later, such as a commit's markers, the sequence waits for that effect. Ids, brokers and times stay
/// out of the transcript.
///
/// random_sequence.cpp has the operations on logs and transactions, and random_sequence_groups.cpp those on
/// groups.
class RandomSequence {
 public:
  RandomSequence(TestCluster& cluster, Seed seed);

  Transcript run();

 private:
  std::int32_t below(std::int64_t bound) {
    return static_cast<std::int32_t>(random_.below(static_cast<std::uint64_t>(bound)));
  }
  bool one_in(int count) { return below(count) == 0; }
  template <typename T>
  T& any_of(std::vector<T>& elements) {
    return elements[random_.below(elements.size())];
  }
  /// Now and then it is one that does not exist.
  std::int32_t any_partition() { return one_in(20) ? partitions_ : below(partitions_); }
  void note(const std::string& operation, Error error, const std::string& seen = "");

  void keep_group_alive();
  void produce();
  void produce_idempotently();
  void fetch();
  void list_offset();
  void delete_records();
  void grow();
  void recreate();
  void init_producer();
  void transact();
  void end_transaction();

  /// A member, an outsider, or a member with something wrong.
  protocol::Committer any_committer();
  void commit();
  void fetch_offset();
  void change_classic_group();
  void complete_rebalance();
  void probe_classic_group();
  void change_consumer_group();
  void reconcile_consumers();

  Random random_;
  Random versions_;
  TestClient client_;
  Transcript transcript_;
  std::int64_t start_ms_ =
      now_ms() - 600'000;  ///< Records get timestamps from here on, well before any marker's.
  std::int32_t partitions_ = 1;
  protocol::ProducerId idempotent_{};
  std::map<std::int32_t, std::int32_t> sequences_;  ///< The idempotent producer's next, by partition.
  std::vector<TransactionalProducer> producers_;    ///< All but the last have been replaced.
  bool uses_consumer_protocol_;
  std::vector<ClassicMember> members_;  ///< The first is the leader.
  std::vector<ConsumerMember> consumers_;
  int members_made_ = 0;
};

}  // namespace tarry::sim
