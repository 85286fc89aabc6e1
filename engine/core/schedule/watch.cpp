#include "engine/core/schedule/watch.hpp"

#include <algorithm>
#include <ranges>

#include "engine/core/probe.hpp"

namespace tarry::core {
namespace {

// A smaller count comes from a broker that lags or, if it lasts, from a topic that was made anew.
constexpr Duration longest_lag = std::chrono::minutes{1};

}  // namespace

bool supersedes(const Sighting& sighting, PartitionId partition, Timestamp stamp) {
  if (sighting.partition == partition) return false;  // There, offsets decide.
  if (sighting.stamp != stamp) return sighting.stamp > stamp;
  // Within one millisecond, a producer is taken to have moved on from the old partitions to the new.
  return sighting.home == sighting.partition || (sighting.cancels && sighting.home != partition);
}

void Watch::adopt(const std::optional<Bookmarks>& stored) {
  if (stored && bookmarks_.since == 0) {
    bookmarks_ = *stored;
  } else if (stored) {
    std::vector<Offset>& positions = bookmarks_.positions;
    bookmarks_.since = std::min(bookmarks_.since, stored->since);
    positions.resize(std::min(positions.size(), stored->positions.size()));
    for (std::size_t i = 0; i < positions.size(); ++i)
      positions[i] = std::min(positions[i], stored->positions[i]);
  }
  if (is_up()) begin_tour();
}

bool Watch::sounded(const Sounding& sounding, SteadyTime begun) {
  if (sounding.partitions < partitions_ && begun < counted_at_ + longest_lag) return false;
  counted_at_ = begun;
  if (bookmarks_.since == 0 || sounding.partitions < std::max(bookmarks_.since, partitions_))
    bookmarks_ = {
        std::min(bookmarks_.since == 0 ? sounding.partitions : bookmarks_.since, sounding.partitions)};
  if (std::exchange(partitions_, sounding.partitions) != partitions_) {
    grown_at_ = begun;
    last_ends_.reset();
    begin_tour();
  }
  // This count shows that the topic had not grown when those ends were found.
  if (!is_up() && last_ends_) bookmarks_.positions = *last_ends_;
  if (std::ssize(sounding.ends) != partitions_) return true;

  const auto ends = sounding.ends | std::views::values;
  last_ends_.emplace(ends.begin(), ends.end());
  if (is_up()) {
    pursuit_.add({ends.begin(), ends.end()}, begun);
    pursue();
  }
  return true;
}

bool Watch::sighted(const Sighted& sighted) {
  if (sighted.tour != tour_) return false;
  for (const Sighting& sighting : sighted.sightings) {
    Sighting& kept = fresh_.try_emplace({sighting.name, sighting.partition}, sighting).first->second;
    if (std::tie(sighting.stamp, sighting.cancels) > std::tie(kept.stamp, kept.cancels)) kept = sighting;
  }
  for (const auto& [partition, position] : sighted.positions)
    positions_.at(static_cast<std::size_t>(partition)) = position;
  pursue();
  return true;
}

void Watch::intake_passed(SteadyTime vouched, SteadyTime now) {
  if (round_) {
    if (vouched <= round_->closed_at) return;
    // Until then they stay, for the first owner of a new partition to begin from.
    if (round_->settled) bookmarks_.positions = std::move(round_->positions);
    settled_ = round_->settled;
  }
  round_ = {std::exchange(fresh_, {}), positions_, now, pursuit_.vouched() >= grown_at_ + settle_};
}

void Watch::stand_down() {
  count(Probe::watch_ended);
  bookmarks_.since = partitions_;
  begin_tour();
}

void Watch::reset() {
  bookmarks_ = {};
  partitions_ = 0;
  last_ends_.reset();
  begin_tour();
}

std::optional<Look> Watch::take_order() {
  if (!std::exchange(has_order_, false)) return std::nullopt;
  return Look{tour_, positions_};
}

bool Watch::has_superseded(const Entry& entry, PartitionId partition) const {
  const auto any_in = [&](const Sightings& sightings) {
    for (auto kept = sightings.lower_bound({entry.name, {}});
         kept != sightings.end() && kept->first.first == entry.name; ++kept) {
      if (supersedes(kept->second, partition, entry.rank.stamp)) return true;
    }
    return false;
  };
  return any_in(fresh_) || (round_ && any_in(round_->sightings));
}

std::vector<Sighting> Watch::kept() const {
  std::vector<Sighting> all;
  std::ranges::copy(fresh_ | std::views::values, std::back_inserter(all));
  if (round_) std::ranges::copy(round_->sightings | std::views::values, std::back_inserter(all));
  return all;
}

void Watch::begin_tour() {
  ++tour_;
  has_order_ = has_order_ || is_up() || !positions_.empty();
  settled_ = false;
  positions_ = bookmarks_.positions;
  positions_.resize(is_up() ? static_cast<std::size_t>(partitions_) : 0);
  pursuit_ = {};
  fresh_.clear();
  round_.reset();
}

void Watch::pursue() {
  pursuit_.advance([this](const std::vector<Offset>& ends) {
    return std::ranges::equal(positions_, ends, std::greater_equal{});
  });
}

}  // namespace tarry::core
