#include "engine/service/route_loop.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "engine/base/target.hpp"
#include "engine/formats/schedule_headers.hpp"
#include "engine/kafka/properties.hpp"
#include "engine/os/clocks.hpp"
#include "engine/os/log.hpp"
#include "engine/service/schedule_workers.hpp"
#include "engine/service/targets.hpp"

namespace tarry::service {
namespace {

using namespace std::chrono_literals;

// Polling keeps the assignment, and a step of the wall clock wakes nobody.
constexpr Duration longest_sleep = 1s;
// librdkafka does not announce the end of a leave.
constexpr Duration longest_sleep_leaving = 20ms;
// Everything is committed by then. Without a goodbye the group only takes longer to notice.
constexpr Duration longest_leave = 5s;

// Between two looks at the clock and the sinks.
constexpr int records_in_a_row = 128;

core::RouteSettings make_policy(const Route& route, const Properties& properties, std::size_t hold_bytes) {
  const kafka::Timeouts timeouts = kafka::timeouts(properties);
  return {
      .delay = route.delay,
      .dispatch = {.ordering = route.ordering,
                   .retry = route.retry,
                   .on_give_up = route.on_give_up.value_or(GiveUp::block),
                   .concurrency = concurrency_of(route),
                   .transactional = route.guarantee == Guarantee::exactly_once},
      .fence = {.partition_for_key =
                    route.ordering == Ordering::key ? kafka::partition_for_key(route.partitioner) : nullptr,
                .settle = route.settle,
                .recount_interval = kafka::recount_interval(timeouts)},
      .pins_target_partitions = pins_target_partitions(route),

      .hold_bytes = hold_bytes,
      .cancel_sends_after = timeouts.session / 3,
      // Long enough for a join to end and for a silent request to time out.
      .give_up_after = timeouts.session + timeouts.request,
  };
}

}  // namespace

RouteLoop::RouteLoop(const Route& route, const Handler& handler, const Properties& properties,
                     std::size_t max_buffered, RouteMetrics& metrics)
    : name_{route.name},
      metrics_{&metrics},
      sinks_{make_sinks(route, handler, properties, [this] { wake_event_.signal(); })},
      store_writer_{make_store_writer(route, properties, [this] { wake_event_.signal(); })},
      transactions_{store_writer_ ? store_writer_.get()
                                  : dynamic_cast<kafka::TransactionalSink*>(sinks_.front().get())},
      source_{route, properties, max_buffered / (route.schedule == Schedule::none ? 2 : 4),
              [this] { wake_event_.signal(); }} {
  const core::RouteSettings policy = make_policy(route, properties, max_buffered / 2);
  if (route.schedule == Schedule::none) {
    auto forwarder = std::make_unique<core::FixedDelayPolicy>(policy);
    forwarder_ = forwarder.get();
    state_machine_ = std::move(forwarder);
    return;
  }
  const formats::HeaderFormat header_format = formats::header_format_of(route);
  auto scheduler = std::make_unique<core::SchedulePolicy>(policy, header_format, route.grace);
  schedule_workers_ = std::make_unique<ScheduleWorkers>(
      *scheduler, kafka::WorkerSettings{route, properties, max_buffered / 8}, header_format,
      [this] { wake_event_.signal(); });
  state_machine_ = std::move(scheduler);
}

RouteLoop::~RouteLoop() = default;

void RouteLoop::run() {
  for (;;) {
    const bool busy = step();
    if (phase_ == Phase::leaving && (source_.has_left() || now_.steady >= leave_by_)) return;
    if (!busy) wake_event_.sleep(time_to_sleep());
  }
}

void RouteLoop::stop() {
  stop_requested_ = true;
  wake_event_.signal();
}

bool RouteLoop::step() {
  now_ = os::read_clocks();
  if (const std::uint64_t joins = source_.joins(); std::exchange(joins_, joins) != joins) {
    state_machine_->rejoined();
  }
  if (phase_ == Phase::forwarding && stop_requested_) {
    phase_ = Phase::handing_over;
    source_.decline_assignments();
    state_machine_->stop(now_);
  }

  take_results();
  if (metrics_->wants_status(now_.steady)) {
    const auto end_of = [this](PartitionId id) { return source_.extent(id).end; };
    metrics_->update_status(state_machine_->standing(), end_of, member_ && phase_ == Phase::forwarding, now_);
  }
  // A Resume must be carried out before an update can take its partition away.
  act();

  if (forwarder_ != nullptr) forwarder_->target_has(sinks_.front()->partitions());
  for (int taken = 0;; ++taken) {
    std::optional<kafka::Source::Update> update =
        state_machine_->takes_records(now_) ? source_.poll(now_.steady) : std::nullopt;
    if (!update && taken == 0) return false;
    if (update) std::visit([this](auto& event) { on(event); }, *update);
    if (!update || !std::holds_alternative<kafka::Source::Fetched>(*update) ||
        state_machine_->has_urgent_action() || taken == records_in_a_row)
      break;
  }
  act();
  return true;
}

void RouteLoop::take_results() {
  for (const auto& sink : sinks_) {
    for (const core::Result& result : sink->poll(now_.steady))
      metrics_->note(result, state_machine_->finished(result, now_), now_);
  }
  if (store_writer_) store_writer_->poll(now_.steady);
  if (const auto outcome = transactions_ != nullptr ? transactions_->take_outcome() : std::nullopt)
    state_machine_->commit_finished(*outcome, now_, transactions_->store_offsets());
  if (schedule_workers_) schedule_workers_->report(now_);
}

void RouteLoop::act() {
  for (;;) {
    if (sinks_.front()->take_ordering_reset()) state_machine_->barrier();
    state_machine_->hold_commits(source_.joining(now_.steady));
    std::optional<core::Action> action = state_machine_->next_action(now_);
    if (!action) return;
    std::visit([this](auto& what) { perform(what); }, *action);
  }
}

Duration RouteLoop::time_to_sleep() const {
  const Now now = os::read_clocks();
  std::optional<Duration> wait = state_machine_->time_to_next_action(now);
  for (const auto& sink : sinks_) wait = sooner(wait, sink->time_to_poll(now.steady));
  const Duration limit = phase_ == Phase::leaving ? longest_sleep_leaving : longest_sleep;
  return std::min(limit, wait.value_or(limit));
}

void RouteLoop::on(kafka::Source::Fetched& fetched) {
  if (fetched.log_restarted) {
    const std::optional<Offset> from = state_machine_->rewound(fetched.partition, fetched.record.offset);
    if (from && *from < fetched.record.offset) source_.seek(fetched.partition, *from);
    if (from != fetched.record.offset) return;
  }
  if (fetched.expired.begin < fetched.expired.end) metrics_->note_expired(fetched.partition, fetched.expired);
  if (forwarder_ != nullptr && !trusted_timestamp(fetched.record, now_.wall))
    metrics_->note_odd_timestamp(fetched.partition, fetched.record);
  state_machine_->fetched(fetched.partition, std::move(fetched.record), fetched.log_end, now_);
}

void RouteLoop::on(kafka::Source::CaughtUp caught_up) {
  if (caught_up.expired.begin < caught_up.expired.end)
    metrics_->note_expired(caught_up.partition, caught_up.expired);
  state_machine_->caught_up(caught_up.partition, caught_up.end);
}

void RouteLoop::on(const kafka::Source::Assigned& assigned) {
  member_ = true;
  if (forwarder_ != nullptr) forwarder_->target_has(assigned.target_partitions);
  for (const auto& [id, start] : assigned.starts) state_machine_->assigned(id, start);
  if (!assigned.starts.empty()) log::info("{}: took {} partitions", name_, assigned.starts.size());
}

void RouteLoop::on(const kafka::Source::Revoked& revoked) {
  log::info("{}: handing over {} partitions", name_, revoked.partitions.size());
  state_machine_->revoked(revoked.partitions, now_);
}

void RouteLoop::on(const kafka::Source::Lost& lost) {
  log::warn("{}: lost {} partitions; their next owner takes up what is uncommitted", name_,
            lost.partitions.size());
  member_ = false;
  state_machine_->lost(lost.partitions);
}

void RouteLoop::perform(core::Send& send) {
  sinks::Sink& sink = send.given_up ? *sinks_.back() : *sinks_.front();
  sink.send(std::move(send), now_.steady);
}

void RouteLoop::perform(core::Commit& commit) {
  if (transactions_ != nullptr) {
    transactions_->commit(std::move(commit), source_.membership(now_.steady));
  } else {
    source_.commit(commit, now_.steady);
  }
}

void RouteLoop::perform(core::BackgroundRequest& background_request) {
  std::visit([this](auto& what) { schedule_workers_->run(std::move(what)); }, background_request);
}

void RouteLoop::perform(core::CancelSends /*cancel_sends*/) {
  for (const auto& sink : sinks_) sink->cancel_sends();
}

void RouteLoop::perform(core::Unassign release) {
  if (!release.clean && transactions_ != sinks_.front().get())
    log::warn("{}: the hand-over did not finish; records may be repeated", name_);
  source_.release(now_.steady);
  if (phase_ != Phase::handing_over) return;
  phase_ = Phase::leaving;
  leave_by_ = now_.steady + longest_leave;
  source_.leave();
}

}  // namespace tarry::service
