#include "engine/kafka/schedule/lookout.hpp"

#include "engine/kafka/message.hpp"
#include "engine/kafka/partitioner.hpp"
#include "engine/kafka/properties.hpp"

namespace tarry::kafka {

Lookout::Lookout(Brief brief, core::Dialect dialect)
    : brief_{std::move(brief)}, dialect_{std::move(dialect)}, home_of_{home_of(brief_.route.partitioner)} {}

Duration Lookout::step(os::Desk<Request, Answer>& desk) {
  if (const std::vector<core::Look> looks = desk.take_requests(); !looks.empty())
    begin(looks.back(), desk.bell());
  if (!reader_ || desk.has_news()) return until_rung;

  core::Sighted sighted{tour_};
  for (int taken = 0; taken < steps_in_a_row; ++taken) {
    const std::optional<Reader::Step> step = reader_->poll();
    if (!step) break;
    note(*step, sighted);
  }
  for (const Reader::Step& step : reader_->past_markers()) note(step, sighted);
  if (!sighted.positions.empty()) desk.answer(std::move(sighted));
  return until_rung;
}

void Lookout::begin(const core::Look& look, Doorbell& bell) {
  tour_ = look.tour;
  // A new client knows of the new partitions at once.
  if (std::exchange(partitions_, static_cast<std::int32_t>(look.from.size())) != partitions_) reader_.reset();
  if (partitions_ == 0) return;
  if (!reader_)
    reader_ = std::make_unique<Reader>(lookout_conf(brief_.route, brief_.properties, brief_.prefetch_bytes),
                                       brief_.route.from, bell);
  for (std::int32_t partition = 0; const core::Offset from : look.from) reader_->start(partition++, from);
}

void Lookout::note(const Reader::Step& step, core::Sighted& sighted) const {
  const core::PartitionId partition{step.partition};
  sighted.positions[partition] = step.next;
  if (step.message == nullptr) return;
  const core::Record record = to_record(*step.message);
  const core::Reading reading = dialect_.read(record);
  if (reading.name == core::nameless) return;
  sighted.sightings.push_back({reading.name, partition, core::stamp_in(record), reading.cancels,
                               home_of_ && record.key ? home_of_(*record.key, partitions_) : std::nullopt});
}

}  // namespace tarry::kafka
