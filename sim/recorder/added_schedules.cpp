#include "sim/recorder/added_schedules.hpp"

#include <algorithm>
#include <utility>

#include "sim/workload/payload.hpp"

namespace tarry::sim {

AddedSchedules::AddedSchedules(const Scenario& scenario) {
  if (std::ranges::count(scenario.faults, "command", &Fault::kind) == 0) return;
  for (const Route& route : scenario.config.routes) {
    if (route.schedule != Schedule::none) formats_.emplace(route.from, route.schedule);
  }
}

std::optional<props::RecordId> AddedSchedules::on_added(std::string_view topic, const Record& record,
                                                        props::RecordId id) {
  const std::optional<Name> name = name_of(topic, record);
  return name ? std::exchange(latest_[*name], {id, /*is_added=*/true}).id : std::nullopt;
}

std::optional<props::RecordId> AddedSchedules::on_workload_record(std::string_view topic,
                                                                  const Record& record) {
  const std::optional<Name> name = name_of(topic, record);
  if (!name) return std::nullopt;
  const Latest earlier = std::exchange(latest_[*name], {id_of(record)});
  return earlier.is_added ? earlier.id : std::nullopt;
}

std::optional<AddedSchedules::Name> AddedSchedules::name_of(std::string_view topic,
                                                            const Record& record) const {
  const auto format = formats_.find(topic);
  if (format == formats_.end() || format->second == Schedule::spring) return std::nullopt;
  Bytes id = format->second == Schedule::etf1 ? record.key : last_header(record, "tarry-cancel");
  if (!id && format->second == Schedule::tarry) id = last_header(record, "tarry-id");
  return id ? std::optional{Name{topic, record.key, *id}} : std::nullopt;
}

}  // namespace tarry::sim
