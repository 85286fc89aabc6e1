#include "engine/kafka/store/loader.hpp"

#include "engine/formats/store_record.hpp"
#include "engine/kafka/message.hpp"
#include "engine/kafka/properties.hpp"
#include "engine/kafka/store/restorer.hpp"
#include "engine/os/clocks.hpp"

namespace tarry::kafka {
namespace {

// A jump costs a Fetch or two, as does reading so many.
constexpr std::int64_t longest_walk = 128;
constexpr Duration kept_open_for = std::chrono::seconds{30};

}  // namespace

Duration Loader::step(os::WorkerQueues<Request, Answer>& queues) {
  for (const core::Load& load : queues.take_requests()) take(load, queues.bell());
  const SteadyTime now = os::read_clocks().steady;
  if (!sweeps_.empty()) busy_at_ = now;
  if (now >= busy_at_ + kept_open_for) reader_.reset();
  if (!reader_) return until_woken;
  for (int taken = 0; taken < steps_in_a_row; ++taken) {
    const std::optional<AssignedConsumer::Step> step = reader_->poll();
    if (!step) return kept_open_for;
    advance(*step, queues);
  }
  return Duration::zero();
}

void Loader::take(const core::Load& load, WakeFn& bell) {
  if (!reader_)
    reader_ = std::make_unique<AssignedConsumer>(
        loader_conf(settings_.route, settings_.properties, settings_.prefetch_bytes), settings_.route.store,
        bell);
  const auto [found, is_new] = sweeps_.try_emplace(load.store_assignment.store_partition);
  Sweep& sweep = found->second;
  for (const ScheduleEntry& entry : load.entries)
    sweep.wanted.insert_or_assign(entry.store_offset,
                                  core::Loaded{load.store_assignment, entry.key, nullptr});
  if (is_new) reader_->start(found->first, sweep.next = sweep.wanted.begin()->first);
}

void Loader::advance(const AssignedConsumer::Step& step, os::WorkerQueues<Request, Answer>& queues) {
  const auto found = sweeps_.find(step.partition);
  if (found == sweeps_.end() || step.next <= found->second.next) return;
  auto& [wanted, next] = found->second;
  auto ahead = wanted.lower_bound(std::exchange(next, step.next));
  for (; ahead != wanted.end() && ahead->first < next; ahead = wanted.erase(ahead)) {
    if (step.message != nullptr && ahead->first + 1 == next) fill(ahead->second, *step.message);
    queues.answer(std::move(ahead->second));
  }
  if (wanted.empty()) {
    reader_->stop(step.partition);
    sweeps_.erase(found);
  } else if (ahead == wanted.end()) {
    reader_->start(step.partition, next = wanted.begin()->first);
  } else if (ahead->first - next > longest_walk) {
    reader_->skip_to(step.partition, next = ahead->first);
  }
}

void Loader::fill(core::Loaded& loaded, const rd_kafka_message_t& message) const {
  try {
    if (message.payload == nullptr || formats::decode_key(key_of(message)) !=
                                          formats::StoreKey{loaded.store_assignment.partition, loaded.key})
      return;
    loaded.record = std::make_shared<const Record>(formats::decode_record(loaded.key, value_of(message)));
  } catch (const formats::StoreError& error) {
    throw_unreadable(settings_.route, message, error);
  }
}

}  // namespace tarry::kafka
