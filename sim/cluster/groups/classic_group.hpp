#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/cluster/groups/membership.hpp"
#include "sim/protocol/messages/classic_group.hpp"
#include "sim/protocol/messages/group_admin.hpp"
#include "sim/runtime/promise.hpp"

namespace tarry::sim {

/// A group under the classic protocol. A rebalance has two phases:
///
///     stable or empty -> preparing: members send JoinGroup -> completing: they wait for the leader's
///     SyncGroup -> stable
///
/// The first phase ends as soon as every member has joined, or else at the rebalance timeout. A group that
/// was empty waits a few seconds for more members. classic_group_join.cpp has that phase.
class ClassicGroup final : public Membership {
 public:
  using JoinGroup = protocol::JoinGroup;
  using SyncGroup = protocol::SyncGroup;

  /// `new_id` is the id to issue, if the request has none.
  Promise<JoinGroup::Response> join(const Caller& caller, const JoinGroup& request,
                                    const std::string& new_id);
  Promise<SyncGroup::Response> sync(const SyncGroup& request);
  Error heartbeat(const protocol::Heartbeat& request);
  Error leave(const protocol::LeaveGroup::Member& leaver);
  [[nodiscard]] protocol::DescribeGroups::Group describe(const std::string& name) const;

  [[nodiscard]] Instant empty_since() const override { return state_ == State::empty ? emptied_at_ : never; }
  [[nodiscard]] std::string type() const override { return "classic"; }
  [[nodiscard]] std::string protocol_type() const override { return protocol_type_; }
  [[nodiscard]] std::string state() const override;
  [[nodiscard]] bool may_read(const std::string& topic) const override;
  Error admit_commit(const protocol::Committer& committer, const TopicPartition& partition,
                     bool in_transaction) override;
  [[nodiscard]] Instant next_deadline() const override;
  void expire() override;
  void move_coordinator(Instant loaded_at) override;
  bool rebalance() override;

 private:
  enum class State : std::uint8_t { empty, preparing, completing, stable };

  struct Member {
    protocol::NullableString instance{};
    std::string client_id{};
    Duration session_timeout{};
    Duration rebalance_timeout{};
    std::vector<JoinGroup::Protocol> protocols{};
    protocol::Blob assignment{};
    Instant session_ends{};
    bool owes_sync = false;
    /// The answers that the member is waiting for. Its session cannot end meanwhile.
    std::optional<Promise<JoinGroup::Response>> join{};
    std::optional<Promise<SyncGroup::Response>> sync{};

    [[nodiscard]] const JoinGroup::Protocol* find_protocol(const std::string& name) const;
    [[nodiscard]] Instant deadline() const { return join || sync ? never : session_ends; }
    void restart_session() { session_ends = Brokers::now() + session_timeout; }
    /// These do nothing if the member is not waiting for that answer.
    void answer(JoinGroup::Response response);
    void answer(SyncGroup::Response response);
  };

  using Members = std::map<std::string, Member>;

  /// What Kafka writes to its log, and so all that the next coordinator knows.
  struct Generation {
    std::int32_t id = 0;
    std::string protocol{};
    std::string leader{};
    Members members{};
  };

  /// The wait of a group that was empty.
  struct InitialDelay {
    Instant ends_by;
    bool has_new_member = false;
  };

  /// `unknown_member_id` or `fenced_instance_id` unless this is a current member.
  [[nodiscard]] Error check_member(const std::string& id, const protocol::NullableString& instance) const;
  [[nodiscard]] Error check_generation(const protocol::Committer& member) const;
  /// Empty if no member has that instance id.
  [[nodiscard]] std::string static_member(const protocol::NullableString& instance) const;
  [[nodiscard]] Duration rebalance_timeout() const;
  void remove(const std::string& id);
  void store_generation();
  [[nodiscard]] SyncGroup::Response assignment_of(const Member& member) const;

  // classic_group_join.cpp
  [[nodiscard]] bool accepts_protocols(const JoinGroup& request) const;
  [[nodiscard]] bool all_support(const std::string& protocol) const;
  [[nodiscard]] std::string choose_protocol() const;
  [[nodiscard]] JoinGroup::Response generation_for(const std::string& id) const;
  Promise<JoinGroup::Response> join_again(const Caller& caller, const JoinGroup& request);
  Promise<JoinGroup::Response> replace_static_member(const Caller& caller, const JoinGroup& request,
                                                     const std::string& new_id);
  /// Adds or updates the member, and has it wait for the next generation.
  Promise<JoinGroup::Response> await_generation(const Caller& caller, const JoinGroup& request,
                                                const std::string& id);
  Member& update_member(const Caller& caller, const JoinGroup& request, const std::string& id);
  /// Starts a rebalance or, if one is being prepared, sees whether it still waits for anyone.
  void on_members_changed();
  void on_join_deadline();
  void form_generation();

  State state_ = State::empty;
  std::string protocol_type_;
  Generation current_;
  Generation stored_;
  std::map<std::string, Instant> issued_ids_;  ///< For members that have yet to join with them, until when.
  std::optional<InitialDelay> initial_delay_;
  Instant phase_deadline_ =
      never;  ///< For the JoinGroups while preparing, and afterwards for the SyncGroups.
  Instant emptied_at_{};
};

}  // namespace tarry::sim
