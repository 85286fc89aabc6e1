#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "sim/cluster/groups/assignors.hpp"
#include "sim/cluster/groups/membership.hpp"
#include "sim/cluster/groups/topic_pattern.hpp"
#include "sim/protocol/messages/consumer_group.hpp"
#include "sim/protocol/messages/group_admin.hpp"

namespace tarry::sim {

/// A group under the consumer protocol of KIP-848. Whenever its members or their topics change, the
/// coordinator raises the group's epoch and computes a target assignment. Each member then moves towards its
/// target in its own heartbeats: it first gives up partitions, and gets each new one when the last owner has
/// given that up.
class ConsumerGroup final : public Membership {
 public:
  using Heartbeat = protocol::ConsumerGroupHeartbeat;

  // Kafka's `group.consumer.session.timeout.ms` and `group.consumer.heartbeat.interval.ms`.
  static constexpr std::chrono::seconds session_timeout{45};
  static constexpr std::chrono::seconds heartbeat_interval{5};

  struct Outcome {
    Heartbeat::Response response;
    /// The member's partitions, if it is being told of them or has just given some up.
    std::optional<std::set<PartitionById>> assignment{};
  };

  explicit ConsumerGroup(Logs& logs) : logs_{&logs} {}

  /// The error for a request that no group could accept.
  static Error validate(const Caller& caller, const Heartbeat& request);
  /// `id` is the request's member id, or a new one if that is empty.
  Outcome heartbeat(const Caller& caller, const Heartbeat& request, const std::string& id);
  /// For an OffsetFetch that names a member.
  [[nodiscard]] Error check_epoch(const std::string& id, std::int32_t epoch) const;
  [[nodiscard]] protocol::ConsumerGroupDescribe::Group describe(const std::string& name) const;

  [[nodiscard]] Instant empty_since() const override { return members_.empty() ? emptied_at_ : never; }
  [[nodiscard]] std::string type() const override { return "consumer"; }
  [[nodiscard]] std::string protocol_type() const override { return "consumer"; }
  [[nodiscard]] std::string state() const override;
  [[nodiscard]] bool may_read(const std::string& topic) const override;
  Error admit_commit(const protocol::Committer& committer, const TopicPartition& partition,
                     bool in_transaction) override;
  [[nodiscard]] Instant next_deadline() const override;
  void expire() override;
  void move_coordinator(Instant loaded_at) override;
  bool rebalance() override;

 private:
  /// Each with the member's epoch when it got the partition.
  using OwnedPartitions = std::map<PartitionById, std::int32_t>;

  struct Member {
    protocol::NullableString instance{};
    std::string client_id{};
    Duration rebalance_timeout{};
    std::set<std::string> topics{};
    protocol::NullableString topic_regex{};
    TopicPattern pattern{};
    protocol::NullableString assignor{};
    std::int32_t epoch = 0;
    std::int32_t previous_epoch = -1;
    OwnedPartitions assigned{};
    OwnedPartitions revoking{};
    Instant session_ends = never;
    Instant must_revoke_by = never;

    [[nodiscard]] bool reads(const std::string& topic) const {
      return topics.contains(topic) || (pattern && pattern(topic));
    }
    [[nodiscard]] bool has_left() const { return epoch == Heartbeat::leaving_for_a_while; }
  };

  /// Finds or adds the member that sent a heartbeat.
  Error admit(const Heartbeat& request, const std::string& id);
  Error admit_joiner(const Heartbeat& request, const std::string& id);
  /// Returns whether the subscription has changed.
  static bool update(Member& member, const Caller& caller, const Heartbeat& request);
  [[nodiscard]] Subscriptions subscriptions() const;
  [[nodiscard]] std::string assignor() const;
  void update_target(bool subscription_changed);
  void reconcile(const std::string& id, Member& member, const Heartbeat& request);
  [[nodiscard]] bool is_owned(const PartitionById& partition) const;
  [[nodiscard]] const std::set<PartitionById>& target_of(const std::string& id) const;
  void remove(const std::string& id);

  Logs* logs_;
  std::map<std::string, Member> members_;
  std::int32_t epoch_ = 1;
  std::int32_t target_epoch_ = 1;
  TargetAssignment target_;
  Subscriptions subscriptions_;       ///< What the target was computed from.
  std::uint64_t topics_version_ = 0;  ///< When they were last compared with the topics.
  Instant emptied_at_{};
};

}  // namespace tarry::sim
