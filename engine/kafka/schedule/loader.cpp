#include "engine/kafka/schedule/loader.hpp"

#include "engine/core/schedule/store_format.hpp"
#include "engine/kafka/message.hpp"
#include "engine/kafka/properties.hpp"
#include "engine/kafka/schedule/restorer.hpp"
#include "engine/os/clocks.hpp"

namespace tarry::kafka {
namespace {

// A jump costs a Fetch or two, as does reading so many.
constexpr std::int64_t longest_walk = 128;
constexpr Duration kept_open_for = std::chrono::seconds{30};

}  // namespace

Duration Loader::step(os::Desk<Request, Answer>& desk) {
  for (const core::Load& load : desk.take_requests()) take(load, desk.bell());
  const core::SteadyTime now = os::read_clocks().steady;
  if (!sweeps_.empty()) busy_at_ = now;
  if (now >= busy_at_ + kept_open_for) reader_.reset();
  if (!reader_) return until_rung;
  for (int taken = 0; taken < steps_in_a_row; ++taken) {
    const std::optional<Reader::Step> step = reader_->poll();
    if (!step) return kept_open_for;
    advance(*step, desk);
  }
  return Duration::zero();
}

void Loader::take(const core::Load& load, Doorbell& bell) {
  if (!reader_)
    reader_ = std::make_unique<Reader>(loader_conf(brief_.route, brief_.properties, brief_.prefetch_bytes),
                                       brief_.route.store, bell);
  const auto [found, is_new] = sweeps_.try_emplace(load.holding.shelf);
  Sweep& sweep = found->second;
  for (const core::Entry& entry : load.entries)
    sweep.wanted.insert_or_assign(entry.place, core::Loaded{load.holding, entry.rank, nullptr});
  if (is_new) reader_->start(found->first, sweep.next = sweep.wanted.begin()->first);
}

void Loader::advance(const Reader::Step& step, os::Desk<Request, Answer>& desk) {
  const auto found = sweeps_.find(step.partition);
  if (found == sweeps_.end() || step.next <= found->second.next) return;
  auto& [wanted, next] = found->second;
  auto ahead = wanted.lower_bound(std::exchange(next, step.next));
  for (; ahead != wanted.end() && ahead->first < next; ahead = wanted.erase(ahead)) {
    if (step.message != nullptr && ahead->first + 1 == next) fill(ahead->second, *step.message);
    desk.answer(std::move(ahead->second));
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
    if (message.payload == nullptr ||
        core::decode_key(key_of(message)) != core::StoreKey{loaded.holding.partition, loaded.rank})
      return;
    loaded.record = std::make_shared<const core::Record>(core::decode_record(loaded.rank, value_of(message)));
  } catch (const core::StoreError& error) {
    throw_unreadable(brief_.route, message, error);
  }
}

}  // namespace tarry::kafka
