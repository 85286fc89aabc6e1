#include "engine/service/route_loop.hpp"

#include <algorithm>
#include <thread>
#include <utility>

#include "engine/base/overloaded.hpp"
#include "engine/base/target.hpp"
#include "engine/core/delay/expansion_gate.hpp"
#include "engine/formats/schedule_headers.hpp"
#include "engine/kafka/properties.hpp"
#include "engine/os/clocks.hpp"
#include "engine/os/log.hpp"
#include "engine/service/schedule_workers.hpp"
#include "engine/service/sink_factory.hpp"

namespace tarry::service {
namespace {

using namespace std::chrono_literals;

// The consumer must keep polling to keep its assignment, and a step of the wall clock wakes no thread.
constexpr Duration max_sleep = 1s;
// librdkafka sends no event when the consumer has left its group.
constexpr Duration max_sleep_while_leaving = 20ms;
// Everything is committed by then. Without a LeaveGroup request, the group only takes longer to notice.
constexpr Duration leave_timeout = 5s;
// After this many records or bytes, the loop sends what is due, reads the clock and polls the sinks again.
constexpr int max_records_in_a_row = 128;
constexpr std::size_t max_bytes_in_a_row = std::size_t{256} << 10U;

std::size_t share_of_memory(const Config& config) { return config.max_buffered / config.routes.size(); }

core::RouteSettings make_settings(const Route& route, const Properties& properties,
                                  std::size_t memory_budget) {
  const kafka::Timeouts timeouts = kafka::timeouts(properties);
  std::optional<core::ScheduleSettings> schedule;
  if (route.schedule != Schedule::none)
    schedule = {formats::header_format_of(route), route.grace,
                route.partitioner == KeyHash::automatic && route.schedule != Schedule::spring};
  return {
      .delay = route.delay,
      .schedule = std::move(schedule),
      .dispatch = {.ordering = route.ordering,
                   .retry = route.retry,
                   .on_give_up = route.on_give_up.value_or(GiveUp::block),
                   .concurrency = concurrency_of(route),
                   .transactional = route.guarantee == Guarantee::exactly_once,
                   .enqueued_when_due = route.schedule != Schedule::none},
      .expansion = {.partitioners = kafka::possible_partitioners(route),
                    .settle = route.settle,
                    .recount_interval = kafka::recount_interval(timeouts),
                    .counts_often_when_idle = route.delay < core::ExpansionGate::time_to_count},
      .pins_target_partitions = pins_target_partitions(route),
      .memory_budget = memory_budget,
      .revocation = {.cancel_sends_after = timeouts.session / 3,
                     // Long enough for a join to end, and for a request without an answer to time out.
                     .abandon_after = timeouts.session + timeouts.request},
      .rate = route.rate,
      .reads_commands = true,
      .has_dead_letter_topic = !route.dead_letter.empty(),
  };
}

}  // namespace

// Half of the route's memory is for the state machine's records, and the other half for what librdkafka
// prefetches.
RouteLoop::RouteLoop(const Route& route, const Handler& handler, const Config& config, RouteMetrics& metrics,
                     kafka::KnownTopics& known_topics)
    : route_{route},
      metrics_{&metrics},
      state_machine_{make_settings(route, config.kafka, share_of_memory(config) / 2)},
      sinks_{make_sinks(route, handler, config, [this] { wake_event_.signal(); })},
      store_writer_{make_store_writer(route, config.kafka, [this] { wake_event_.signal(); })},
      transactions_{store_writer_ ? store_writer_.get()
                                  : dynamic_cast<kafka::TransactionalSink*>(sinks_.front().get())},
      source_{route,
              config,
              share_of_memory(config) / (route.schedule == Schedule::none ? 2 : 4),
              state_machine_.record_pool(),
              known_topics,
              [this] { wake_event_.signal(); }} {
  if (route.schedule == Schedule::none) return;
  schedule_workers_ = std::make_unique<ScheduleWorkers>(
      kafka::WorkerSettings{route, config.kafka, share_of_memory(config) / 8, config.routes.size()},
      formats::header_format_of(route), [this] { wake_event_.signal(); });
}

RouteLoop::~RouteLoop() = default;

RouteLoop::Ending RouteLoop::run() {
  try {
    for (;;) {
      const bool busy = step();
      if (phase_ == Phase::leaving_group && (source_.has_left() || now_.steady >= leave_by_)) break;
      if (busy) continue;
      for (const auto& sink : sinks_) sink->flush(now_.steady);
      wake_event_.sleep(time_to_sleep());
    }
  } catch (const kafka::FencedByItself& error) {
    log::warn("{}: replacing its Kafka clients: {}", route_.name, error.what());
    if (!is_member_ && !stop_requested_)
      std::this_thread::sleep_for(max_sleep);  // The next may be refused too.
  }
  return stop_requested_ ? Ending::stopped : Ending::needs_new_consumer;
}

void RouteLoop::stop() {
  stop_requested_ = true;
  wake_event_.signal();
}

bool RouteLoop::step() {
  now_ = os::read_clocks();
  if (const std::uint64_t joins = source_.join_count(); std::exchange(join_count_, joins) != joins) {
    if (std::optional<core::Event> revoked = source_.revoke_if_rejoined(now_.steady)) {
      log_source_event(*revoked);
      state_machine_.handle(std::move(*revoked), now_);
    }
    state_machine_.handle(core::JoinStarted{}, now_);
  }
  for (const std::string& topic : source_.take_targets_made_anew()) replace_producers_of(topic);
  if (phase_ == Phase::forwarding && (stop_requested_ || source_.reason_to_replace())) {
    if (!stop_requested_) {
      log::warn("{}: replacing its Kafka clients: {}", route_.name, source_.reason_to_replace().value_or(""));
      // Every partition waits for the new clients, so a failing send gets no time to recover.
      for (const auto& sink : sinks_) sink->cancel_sends();
    }
    phase_ = Phase::revoking_all;
    source_.decline_assignments();
    state_machine_.handle(core::StopRequested{}, now_);
  }

  take_results();
  if (metrics_->wants_status(now_.steady)) update_metrics();
  // A Resume must be carried out before an event from the source can take its partition away.
  perform_actions();

  if (const std::int32_t count = sinks_.front()->partitions();
      std::exchange(target_partitions_, count) != count) {
    state_machine_.handle(core::TargetPartitionsCounted{count}, now_);
  }
  if (!take_source_events()) return false;
  perform_actions();
  return true;
}

// The other producers are left alone, because a new one takes several round trips to start.
void RouteLoop::replace_producers_of(const std::string& topic) {
  if (topic == route_.store && store_writer_) return store_writer_->replace_producers();
  if (topic == route_.dead_letter) sinks_.back()->replace_producers();
  if (topic == route_.store || std::ranges::count(delivery_topics_of(route_), topic) > 0)
    sinks_.front()->replace_producers();
}

void RouteLoop::update_metrics() {
  std::vector<core::PartitionStatus> partitions = state_machine_.status();
  // A partition whose checkpoint is hidden has no known lag. It counts as stalled if that lasts.
  for (const PartitionId id : source_.unread_partitions())
    partitions.push_back({.partition = id,
                          .needed_from = all_offsets.end,
                          .next = {},
                          .due = WallTime{},
                          .buffered_bytes = 0});
  const auto end_of = [this](PartitionId id) { return std::max(source_.watermarks(id).end, Offset{}); };
  const bool is_ready = is_member_ && phase_ == Phase::forwarding && state_machine_.has_read_commands();
  metrics_->update_status(partitions, end_of, {is_ready, state_machine_.is_paused()}, now_);
}

void RouteLoop::take_results() {
  for (core::CommandsRead& commands : source_.take_commands())
    state_machine_.handle(std::move(commands), now_);
  for (const auto& sink : sinks_) {
    for (const core::SendResult& result : sink->poll(now_.steady)) {
      metrics_->on_send_result(result, state_machine_.handle(result, now_), now_);
    }
  }
  metrics_->publish_deliveries();
  if (store_writer_) store_writer_->poll(now_.steady);
  if (const auto outcome = transactions_ != nullptr ? transactions_->take_outcome() : std::nullopt) {
    state_machine_.handle(core::Event{*outcome}, now_);
  }
  if (schedule_workers_) schedule_workers_->deliver_replies(state_machine_, now_);
}

// Takes a run of records, up to and including any other event. Returns false if there was no event at all.
bool RouteLoop::take_source_events() {
  std::size_t bytes = 0;
  for (int taken = 0;; ++taken) {
    if (!state_machine_.allows_polling(now_)) return taken > 0;
    std::optional<core::Event> event = source_.poll(now_.steady);
    if (!event) return taken > 0;
    const auto* fetched = std::get_if<core::RecordFetched>(&*event);
    if (fetched != nullptr) bytes += memory_footprint(*fetched->record);
    const bool ends_run = fetched == nullptr || taken == max_records_in_a_row || bytes >= max_bytes_in_a_row;
    log_source_event(*event);
    state_machine_.handle(std::move(*event), now_);
    if (ends_run || state_machine_.has_urgent_action()) return true;
  }
}

void RouteLoop::log_source_event(const core::Event& event) {
  std::visit(Overloaded{
                 [&](const core::RecordFetched& fetched) {
                   metrics_->on_expired(fetched.partition, fetched.expired);
                   if (!schedule_workers_ && !trusted_timestamp(fetched.record->timestamp(), now_.wall)) {
                     metrics_->on_untrusted_timestamp(fetched.partition, *fetched.record);
                   }
                 },
                 [&](const core::PositionAdvanced& advanced) {
                   metrics_->on_expired(advanced.partition, advanced.expired);
                 },
                 [&](const core::PartitionsAssigned& assigned) {
                   is_member_ = true;
                   const std::size_t count = assigned.checkpoints.size();
                   if (count > 0) log::info("{}: took {} partitions", route_.name, count);
                 },
                 [&](const core::PartitionsRevoked& revoked) {
                   log::info("{}: handing over {} partitions", route_.name, revoked.partitions.size());
                 },
                 [&](const core::PartitionsLost& lost) {
                   is_member_ = false;
                   log::warn("{}: lost {} partitions; their next owner takes up what is uncommitted",
                             route_.name, lost.partitions.size());
                 },
                 [](const auto& /*not_logged*/) {},
             },
             event);
}

void RouteLoop::perform_actions() {
  for (;;) {
    if (std::optional<core::PartitionsReassigned> reassigned = source_.take_reassigned())
      state_machine_.handle(std::move(*reassigned), now_);
    // Other threads change these two at any moment, and each affects the very next action.
    if (sinks_.front()->take_ordering_reset()) state_machine_.handle(core::OrderingReset{}, now_);
    if (const bool rebalancing = source_.is_rebalancing(now_.steady);
        std::exchange(rebalancing_, rebalancing) != rebalancing) {
      state_machine_.handle(core::RebalanceStatus{rebalancing}, now_);
    }
    std::optional<core::Action> action = state_machine_.next_action(now_);
    if (!action) return;
    std::visit([this](auto& each) { perform(each); }, *action);
  }
}

Duration RouteLoop::time_to_sleep() const {
  const Now now = os::read_clocks();
  std::optional<Duration> wait = state_machine_.time_to_next_action(now);
  for (const auto& sink : sinks_) wait = sooner(wait, sink->time_to_poll(now.steady));
  const Duration limit = phase_ == Phase::leaving_group ? max_sleep_while_leaving : max_sleep;
  return std::min(limit, wait.value_or(limit));
}

void RouteLoop::perform(core::Send& send) {
  sinks::Sink& sink = send.dead_letter_reason ? *sinks_.back() : *sinks_.front();
  sink.send(std::move(send), now_.steady);
}

void RouteLoop::perform(core::Commit& commit) {
  source_.identify_log(commit);
  if (transactions_ != nullptr) {
    transactions_->commit(std::move(commit), source_.membership(now_.steady));
  } else {
    source_.commit(commit, now_.steady);
  }
}

void RouteLoop::perform(core::BackgroundRequest& request) {
  std::visit([this](auto& each) { schedule_workers_->start(std::move(each)); }, request);
}

void RouteLoop::perform(core::CancelSends cancel_sends) {
  if (cancel_sends.only_dead_letters) return sinks_.back()->cancel_sends();
  for (const auto& sink : sinks_) sink->cancel_sends();
}

void RouteLoop::perform(core::Unassign unassign) {
  const bool is_exactly_once = transactions_ == sinks_.front().get();
  if (!unassign.clean && !is_exactly_once) {
    log::warn("{}: the hand-over did not finish; records may be repeated", route_.name);
  }
  source_.unassign_revoked(now_.steady);
  if (phase_ != Phase::revoking_all) return;
  phase_ = Phase::leaving_group;
  leave_by_ = now_.steady + leave_timeout;
  source_.leave();
}

}  // namespace tarry::service
