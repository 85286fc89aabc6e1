// Drives the route state machine with random events, and compares its actions with a very simple model. The
// model is a log of records, each of which is unsent, in flight or done.

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <array>

#include "engine/core/route/route_state_machine.hpp"
#include "engine/formats/commit_metadata.hpp"
#include "engine/testing/invariant_checks.hpp"

namespace tarry::core {
namespace {

using namespace std::chrono_literals;

constexpr PartitionId only{0};
constexpr Duration delay = 1s;

class Model {
 public:
  Model(Ordering ordering, std::optional<std::size_t> concurrency, std::size_t memory_budget)
      : ordering_{ordering},
        concurrency_{concurrency},
        route_{{.delay = delay,
                .dispatch = {.ordering = ordering, .concurrency = concurrency},
                .memory_budget = memory_budget,
                .revocation = {.cancel_sends_after = 1s, .abandon_after = 24h}}} {
    route_.handle(PartitionsAssigned{{{only, std::nullopt}}}, now_);
  }

  void step(unsigned choice, unsigned detail) {
    switch (choice % 8) {
      case 0:
      case 1:
        write(detail);
        break;
      case 2:
        advance((detail % 1000) * 1ms);
        break;
      case 3:
      case 4:
        acknowledge(detail);
        break;
      case 5:
        fail_all(detail % 2 == 0 ? SendOutcome::requeued : SendOutcome::batch_failed);
        break;
      case 6:
        finish_commit(detail % 3 == 0 ? CommitOutcome::failed : CommitOutcome::stored);
        break;
      default:
        route_.handle(PartitionsRevoked{{only}}, now_);
        revoking_ = true;
    }
    run();
  }

  /// With no more failures, everything must end up done and committed.
  void settle() {
    for (std::size_t round = 0; round < (2 * log_.size()) + 10; ++round) {
      advance(10s);
      finish_commit(CommitOutcome::stored);
      while (!in_flight_.empty()) acknowledge(0);
      run();
    }
    RC_ASSERT(std::ranges::all_of(log_, [](const Entry& entry) { return entry.state == State::done; }));
    if (!log_.empty()) RC_ASSERT(committed_.offset > log_.back().record.offset);
  }

  void operator()(const Send& send) {
    const auto entry = find(send.id);
    RC_ASSERT(!revoking_);
    RC_ASSERT(entry->state == State::unsent);
    RC_ASSERT(now_.wall >= entry->due);
    RC_ASSERT(std::none_of(log_.begin(), entry, [&](const Entry& earlier) {
      const bool one_at_a_time = send.isolated || concurrency_;
      return (earlier.state == State::unsent || (one_at_a_time && earlier.state != State::done)) &&
             precedes(earlier, *entry);
    }));
    RC_ASSERT(in_flight_.size() < concurrency_.value_or(SIZE_MAX));
    entry->state = State::in_flight;
    in_flight_.push_back(send.id);
  }

  void operator()(const Commit& commit) {
    RC_ASSERT(!committing_);
    const Checkpoint& checkpoint = committing_.emplace(commit.checkpoints.at(only));
    RC_ASSERT(checkpoint.offset >= committed_.offset);
    for (const Entry& entry : log_) RC_ASSERT(covers(checkpoint, entry) == (entry.state == State::done));
  }

  void operator()(CancelSends /*cancel_sends*/) { fail_all(SendOutcome::requeued); }
  void operator()(const auto& /*action*/) { RC_FAIL("an action for a feature that this route does not use"); }
  void operator()(Pause /*pause*/) { RC_ASSERT(!std::exchange(paused_, true)); }
  void operator()(Resume /*resume*/) { RC_ASSERT(std::exchange(paused_, false)); }

  /// The partition is assigned again at once, with a checkpoint that has been through the commit metadata.
  void operator()(Unassign unassign) {
    RC_ASSERT(unassign.clean && in_flight_.empty());
    const Checkpoint decoded =
        formats::decode_checkpoint(committed_.offset, formats::encode_metadata(committed_));
    route_.handle(PartitionsAssigned{{{only, decoded}}}, now_);
    paused_ = revoking_ = false;
    fetched_ = static_cast<std::size_t>(std::ranges::count_if(
        log_, [&](const Entry& entry) { return entry.record.offset < committed_.offset; }));
  }

 private:
  enum class State : std::uint8_t { unsent, in_flight, done };

  struct Entry {
    Record record;
    WallTime due;
    State state = State::unsent;
  };

  static bool covers(const Checkpoint& checkpoint, const Entry& entry) {
    const Offset offset = entry.record.offset;
    return offset < checkpoint.offset ||
           std::ranges::any_of(
               checkpoint.finished,
               [&](OffsetRange range) { return range.begin <= offset && offset < range.end; });
  }

  [[nodiscard]] bool precedes(const Entry& earlier, const Entry& later) const {
    return ordering_ == Ordering::partition ||
           (ordering_ == Ordering::key && later.record.key && earlier.record.key == later.record.key);
  }

  std::vector<Entry>::iterator find(const SendId& send_id) {
    return std::ranges::find(log_, send_id.offset, [](const Entry& entry) { return entry.record.offset; });
  }

  void advance(Duration length) { now_ = {now_.wall + length, now_.steady + length}; }

  void write(unsigned detail) {
    const std::array<Bytes, 3> keys{"a", "b", std::nullopt};
    const Offset offset =
        (log_.empty() ? Offset{} : log_.back().record.offset + 1) + (detail % 5 == 0 ? 3 : 0);
    const WallTime timestamp = now_.wall - ((detail % 7) * 300ms);
    log_.push_back({{.offset = offset, .timestamp = timestamp, .key = keys.at(detail % keys.size())},
                    timestamp + delay});
  }

  void acknowledge(unsigned which) {
    if (in_flight_.empty()) return;
    const SendId send_id = in_flight_[which % in_flight_.size()];
    std::erase(in_flight_, send_id);
    find(send_id)->state = State::done;
    route_.handle(SendResult{send_id, SendOutcome::accepted}, now_);
  }

  void fail_all(SendOutcome outcome) {
    for (const SendId& send_id : std::exchange(in_flight_, {})) {
      find(send_id)->state = State::unsent;
      route_.handle(SendResult{send_id, concurrency_ ? SendOutcome::failed : outcome}, now_);
    }
  }

  void finish_commit(CommitOutcome outcome) {
    if (!committing_) return;
    if (outcome == CommitOutcome::stored) committed_ = *committing_;
    committing_.reset();
    route_.handle(CommitFinished{outcome}, now_);
  }

  void run() {
    for (;;) {
      while (const std::optional<Action> action = route_.next_action(now_)) std::visit(*this, *action);
      RC_ASSERT(route_.time_to_next_action(now_).value_or(1s) > 0s);  // Or its loop would spin.
      if (paused_ || fetched_ == log_.size()) return;
      route_.handle(RecordFetched{only, pack(log_[fetched_++].record)}, now_);
    }
  }

  Ordering ordering_;
  std::optional<std::size_t> concurrency_;
  InvariantChecks invariant_checks_;
  RouteStateMachine route_;
  Now now_{};
  std::vector<Entry> log_;
  std::size_t fetched_ = 0;
  std::vector<SendId> in_flight_;
  Checkpoint committed_{};
  std::optional<Checkpoint> committing_;
  bool paused_ = false;
  bool revoking_ = false;
};

RC_GTEST_PROP(CoreModel, AgreesOnEverySendAndCommit,
              (const std::vector<std::pair<unsigned, unsigned>>& steps)) {
  Model model{*rc::gen::element(Ordering::key, Ordering::partition, Ordering::none),
              *rc::gen::element<std::optional<std::size_t>>(std::nullopt, 1, 3),
              *rc::gen::element<std::size_t>(1 << 20, 1500, 1)};
  for (const auto& [choice, detail] : steps) model.step(choice, detail);
  model.settle();
}

}  // namespace
}  // namespace tarry::core
