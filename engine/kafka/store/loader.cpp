#include "engine/kafka/store/loader.hpp"

#include "engine/formats/store_record.hpp"
#include "engine/kafka/message.hpp"
#include "engine/kafka/properties.hpp"
#include "engine/kafka/store/bad_store_record.hpp"
#include "engine/os/clocks.hpp"

namespace tarry::kafka {
namespace {

// A seek costs a Fetch or two, which is about the cost of reading this many records.
constexpr std::int64_t max_gap_to_read = 128;
constexpr Duration idle_consumer_timeout = std::chrono::seconds{30};

}  // namespace

Duration Loader::step(os::WorkerQueues<Request, Reply>& queues) {
  for (const core::Load& load : queues.take_requests()) add_request(load, queues.wake_job());
  const SteadyTime now = os::read_clocks().steady;
  if (!cursors_.empty()) last_busy_at_ = now;
  if (now >= last_busy_at_ + idle_consumer_timeout) consumer_.reset();
  if (!consumer_) return until_woken;
  for (int taken = 0; taken < max_polls_per_step; ++taken) {
    const std::optional<AssignedConsumer::Progress> progress = consumer_->poll();
    if (!progress) return idle_consumer_timeout;
    advance(*progress, queues);
  }
  return Duration::zero();
}

void Loader::add_request(const core::Load& load, WakeFn& wake) {
  if (!consumer_)
    consumer_ = std::make_unique<AssignedConsumer>(
        loader_conf(settings_.route, settings_.properties, settings_.prefetch_bytes), settings_.route.store,
        wake);
  const auto [found, is_new] = cursors_.try_emplace(load.store_assignment.store_partition);
  Cursor& cursor = found->second;
  for (const ScheduleEntry& entry : load.entries)
    cursor.wanted.insert_or_assign(entry.store_offset,
                                   core::Loaded{load.store_assignment, entry.key, nullptr});
  if (is_new) consumer_->start(found->first, cursor.next = cursor.wanted.begin()->first);
}

void Loader::advance(const AssignedConsumer::Progress& progress, os::WorkerQueues<Request, Reply>& queues) {
  const auto found = cursors_.find(progress.partition);
  if (found == cursors_.end() || progress.next <= found->second.next) return;
  auto& [wanted, next] = found->second;
  auto ahead = wanted.lower_bound(std::exchange(next, progress.next));
  // A wanted offset that the consumer has passed without a record is no longer in the store.
  for (; ahead != wanted.end() && ahead->first < next; ahead = wanted.erase(ahead)) {
    if (progress.message != nullptr && ahead->first + 1 == next)
      decode_into(ahead->second, *progress.message);
    queues.add_reply(std::move(ahead->second));
  }
  if (wanted.empty()) {
    consumer_->stop(progress.partition);
    cursors_.erase(found);
  } else if (ahead == wanted.end()) {
    consumer_->start(progress.partition, next = wanted.begin()->first);
  } else if (ahead->first - next > max_gap_to_read) {
    consumer_->skip_to(progress.partition, next = ahead->first);
  }
}

void Loader::decode_into(core::Loaded& loaded, const rd_kafka_message_t& message) const {
  try {
    if (message.payload == nullptr || formats::decode_store_key(key_of(message)) !=
                                          formats::StoreKey{loaded.store_assignment.partition, loaded.key})
      return;
    loaded.record = pack(formats::decode_store_record(loaded.key, value_of(message)));
  } catch (const formats::StoreError& error) {
    log_bad_store_record(settings_.route, message, error);
  }
}

}  // namespace tarry::kafka
