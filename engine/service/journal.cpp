#include "engine/service/journal.hpp"

#include <spdlog/spdlog.h>

#include "engine/config/text.hpp"
#include "engine/kafka/partitioner.hpp"
#include "engine/sinks/labels.hpp"

namespace tarry::service {

void Journal::note(const core::Result& result, core::Fate fate, core::SteadyTime now) {
  using core::Fate;
  if (fate == Fate::delivered) ++delivered_;
  if (fate == Fate::dead_lettered) ++dead_lettered_;
  if (fate != Fate::retried && fate != Fate::given_up && fate != Fate::dropped) return;

  ++failed_attempts_;
  const std::string id = sinks::source_id(route_.from, result.ticket);
  const std::string reason = config::quote(result.reason, 300);
  if (fate == Fate::dropped) {
    spdlog::error("{}: dropped {} ({} so far): {}", route_.name, id, ++dropped_, reason);
  } else if (fate == Fate::given_up && route_.on_give_up == GiveUp::dead_letter) {
    spdlog::error("{}: gave up on {}, which goes to {}: {}", route_.name, id, route_.dead_letter, reason);
  } else if (fate == Fate::given_up) {
    spdlog::error("{}: {} is blocked, with all that must follow it: {}", route_.name, id, reason);
  } else if (now >= quiet_until_) {
    quiet_until_ = now + std::chrono::seconds{1};
    spdlog::warn("{}: {} failed and will be tried again ({} failures so far): {}", route_.name, id,
                 failed_attempts_.load(), reason);
  }
}

void Journal::note(const core::Misplaced& misplaced) const {
  const bool is_murmur2 = route_.partitioner == KeyHash::murmur2;
  const core::HomeOf other = kafka::home_of(is_murmur2 ? KeyHash::crc32 : KeyHash::murmur2);
  const bool fits_other =
      other(misplaced.record->key.value_or(""), misplaced.partitions) == misplaced.ticket.partition;
  const char* own_name = is_murmur2 ? "murmur2" : "crc32";
  const char* other_name = is_murmur2 ? "crc32" : "murmur2";
  spdlog::warn(
      "{}: {} is not where {} puts its key among {} partitions (at least {} such records so far). {}. Until "
      "then, key order across a growth of the topic is not assured",
      route_.name, sinks::source_id(route_.from, misplaced.ticket), own_name, misplaced.partitions,
      misplaced.so_far,
      fits_other
          ? fmt::format(R"(It is where {0} puts it: if the producers use that, set partitioner = "{0}")",
                        other_name)
          : "Either `partitioner` is wrong, or `settle` is too short, or the topic grew before this "
            "route first ran and that backlog must drain");
}

}  // namespace tarry::service
