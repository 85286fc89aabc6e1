// The operations of a RandomSequence on its group.

#include <fmt/format.h>

#include "sim/cluster/conformance/random_sequence.hpp"

namespace tarry::sim {

using namespace protocol;

Committer RandomSequence::any_committer() {
  const std::size_t count = members_.size() + consumers_.size();
  Committer committer;
  std::string who = "an outsider";
  if (count > 0 && !one_in(6)) {
    const std::size_t index = random_.below(count);
    committer = uses_consumer_protocol_ ? static_cast<Committer&>(consumers_[index]) : members_[index];
    who = fmt::format("member {}", index);
  }
  if (one_in(8)) {
    committer.generation += 2;
    who += " with a wrong generation";
  } else if (one_in(8)) {
    committer.member = "stranger";
    who += " with a wrong id";
  }
  transcript_.push_back("as " + who);
  return committer;
}

void RandomSequence::commit() {
  const Committer committer = any_committer();
  const std::int32_t partition = any_partition();
  const std::string metadata(one_in(10) ? 5000 : random_.below(3), 'm');
  const std::int64_t offset = below(100);
  note(fmt::format("commit {} to {} with {} bytes", offset, partition, metadata.size()),
       client_.commit(committer, offset, metadata, partition));
}

void RandomSequence::fetch_offset() {
  const std::int32_t partition = any_partition();
  const bool require_stable = one_in(2);
  const OffsetFetch::Offset offset = client_.committed(partition, require_stable);
  note(fmt::format("fetch offset of {}, stable {}", partition, require_stable), offset.error,
       fmt::format("{} {:?}", offset.offset, offset.metadata.value_or("null")));
}

void RandomSequence::probe_classic_group() {
  for (int probes = below(3); probes > 0; --probes) {
    if (one_in(2)) {
      commit();
      continue;
    }
    const auto [generation, member, instance] = any_committer();
    note("heartbeat",
         client_.ask(client_.group_coordinator(), Heartbeat{client_.name, generation, member, instance})
             .error);
  }
  const DescribeGroups::Group group = client_.describe_group();
  note("describe", group.error,
       fmt::format("{} {:?} with {}", group.state, group.protocol, group.members.size()));
}

void RandomSequence::change_classic_group() {
  const int choice = members_.empty() ? 0 : below(5);
  const auto index = static_cast<std::size_t>(members_.empty() ? 0 : below(std::ssize(members_)));
  // Kafka does not say who leads next, so a leader leaves only if there is no choice.
  if (choice == 4 && (index > 0 || members_.size() <= 2)) {
    note(fmt::format("member {} leaves", index), members_[index].leave());
    members_.erase(members_.begin() + static_cast<std::ptrdiff_t>(index));
    if (!members_.empty()) complete_rebalance();
    probe_classic_group();
    return;
  }

  const bool is_new = choice < 2;
  if (is_new)
    members_.emplace_back(client_,
                          one_in(2) ? NullableString{std::to_string(++members_made_)} : std::nullopt);
  ClassicMember& member = is_new ? members_.back() : members_[index];
  const bool restarts = choice == 2 && member.instance;
  if (restarts) member.member.clear();
  transcript_.push_back(is_new ? fmt::format("a member joins, static {}", member.instance.has_value())
                               : fmt::format("member {} {}", index, restarts ? "restarts" : "joins again"));
  member.begin_join();
  const auto is_stable = [this] { return client_.describe_group().state == "Stable"; };
  await("the JoinGroup to arrive",
        [&] { return member.pending_join->is_answered() || (members_.size() > 1 && !is_stable()); });
  if (!is_stable()) {
    complete_rebalance();
  } else {
    const JoinGroup::Response response = member.end_join();
    note("joined at once", response.error,
         fmt::format("generation {}, leads {}, skips {}, sees {}", response.generation,
                     response.leader == member.member, response.skip_assignment, response.members.size()));
    const SyncGroup::Response synced = member.sync();
    note("sync", synced.error, synced.assignment.bytes.empty() ? "nothing" : "an assignment");
  }
  probe_classic_group();
}

void RandomSequence::complete_rebalance() {
  const auto is_joining = [](const ClassicMember& member) { return member.pending_join != nullptr; };
  if (!std::ranges::all_of(members_, is_joining)) probe_classic_group();
  for (ClassicMember& member : members_) {
    if (!is_joining(member)) member.begin_join();
  }
  std::vector<std::string> ids;
  for (ClassicMember& member : members_) {
    const JoinGroup::Response response = member.end_join();
    note("joined", response.error,
         fmt::format("generation {}, leads {}, sees {}", response.generation,
                     response.leader == member.member, response.members.size()));
    ids.push_back(member.member);
  }
  probe_classic_group();
  for (ClassicMember& member : members_) {
    const SyncGroup::Response synced = member.sync(std::exchange(ids, {}));
    note("sync", synced.error, synced.assignment.bytes == member.member ? "its own" : "another's");
  }
}

void RandomSequence::change_consumer_group() {
  const int choice = consumers_.empty() ? 0 : below(5);
  const std::string new_id = fmt::format("member-{}", ++members_made_);
  if (choice < 2) {
    consumers_.emplace_back(client_, new_id, one_in(2) ? NullableString{new_id} : std::nullopt);
    note("a consumer joins", consumers_.back().heartbeat());
    reconcile_consumers();
    return;
  }
  const auto chosen = consumers_.begin() + below(std::ssize(consumers_));
  if (choice == 2 && chosen->instance) {
    ConsumerMember twin{client_, new_id, chosen->instance};
    note("a twin joins", twin.heartbeat());
    note("a static consumer stops", chosen->leave(ConsumerGroupHeartbeat::leaving_for_a_while));
    const Error error = twin.heartbeat();
    note("the twin joins", error, twin.owned == chosen->owned ? "with the same partitions" : "with others");
    note("the old one sends a heartbeat", std::exchange(*chosen, twin).heartbeat());
  } else if (choice == 3) {
    ConsumerMember confused = *chosen;
    confused.generation += 2;
    note("a heartbeat from a later epoch", confused.heartbeat());
  } else {
    note("a consumer leaves", chosen->leave());
    note("it sends another heartbeat", chosen->heartbeat());
    consumers_.erase(chosen);
  }
  reconcile_consumers();
}

// Which member gets which partition is the assignor's choice, so only the shares are compared.
void RandomSequence::reconcile_consumers() {
  if (consumers_.empty()) return;
  std::vector<ConsumerMember*> members;
  members.reserve(consumers_.size());
  for (ConsumerMember& consumer : consumers_) members.push_back(&consumer);
  reconcile(members, static_cast<std::size_t>(partitions_));
  std::multiset<std::size_t> shares;
  std::set<std::int32_t> owned;
  for (const ConsumerMember& consumer : consumers_) {
    shares.insert(consumer.owned.size());
    owned.insert(consumer.owned.begin(), consumer.owned.end());
  }
  transcript_.push_back(fmt::format("shares of {} cover {}", fmt::join(shares, ","), fmt::join(owned, ",")));
}

}  // namespace tarry::sim
