#include "engine/kafka/schedule/restorer.hpp"

#include <algorithm>

#include "engine/core/schedule/store_format.hpp"
#include "engine/kafka/message.hpp"
#include "engine/kafka/properties.hpp"
#include "engine/kafka/queries.hpp"
#include "engine/os/log.hpp"

namespace tarry::kafka {

Duration Restorer::step(os::Desk<Request, Answer>& desk) {
  for (const core::Restore& restore : desk.take_requests()) {
    for (const core::Holding& holding : restore.holdings) {
      Shelf& shelf = shelves_[holding.shelf];
      shelf.holders.insert_or_assign(holding.partition, core::Restored{holding, {}});
      shelf.end.reset();
    }
  }
  if (shelves_.empty()) {
    reader_.reset();
    return until_rung;
  }
  try {
    begin_reading(desk.bell());
  } catch (const QueryError& error) {
    log::warn("{}: {}", brief_.route.name, error.what());
  }

  const auto hand_in = [&](auto shelf) {
    for (auto& [partition, restored] : shelf->second.holders) desk.answer(std::move(restored));
    reader_->stop(shelf->first);
    return shelves_.erase(shelf);
  };
  for (auto shelf = shelves_.begin(); shelf != shelves_.end();)
    shelf = shelf->second.end == core::Offset{} ? hand_in(shelf) : std::next(shelf);
  for (int taken = 0; taken < steps_in_a_row && !shelves_.empty(); ++taken) {
    const std::optional<Reader::Step> step = reader_->poll();
    if (!step) return std::chrono::milliseconds{200};
    const auto shelf = shelves_.find(step->partition);
    if (shelf == shelves_.end() || !shelf->second.end) continue;
    if (step->message != nullptr) take_in(shelf->second, *step->message);
    if (step->next >= shelf->second.end) hand_in(shelf);
  }
  return Duration::zero();
}

void Restorer::begin_reading(Doorbell& bell) {
  const Route& route = brief_.route;
  std::vector<core::PartitionId> unread;
  for (const auto& [partition, shelf] : shelves_) {
    if (!shelf.end) unread.push_back(core::PartitionId{partition});
  }
  if (unread.empty()) return;
  if (!reader_)
    reader_ = std::make_unique<Reader>(restorer_conf(route, brief_.properties, brief_.prefetch_bytes),
                                       route.store, bell);
  if (!observer_) {
    // What the last owner committed may lie behind a transaction that is still open.
    observer_ = make_client(RD_KAFKA_CONSUMER, observer_conf(route, brief_.properties, "read_uncommitted"));
    await_brokers(*observer_, route.store);
  }
  discard_events(*observer_);
  for (const auto& [partition, end] : read_ends(*observer_, *list_of(route.store, unread))) {
    Shelf& shelf = shelves_.at(static_cast<std::int32_t>(partition));
    shelf.end = end;
    for (auto& [id, restored] : shelf.holders) restored.agenda = {};
    if (end > core::Offset{}) reader_->start(static_cast<std::int32_t>(partition), {});
  }
  observer_.reset();
}

void Restorer::take_in(Shelf& shelf, const rd_kafka_message_t& message) {
  try {
    const std::optional<core::StoreKey> key = core::decode_key(key_of(message));
    if (!key) {
      if (!std::exchange(met_stranger_, true))
        log::warn("{}: ignoring records in {} that Tarry did not write", brief_.route.name,
                  brief_.route.store);
      return;
    }
    const auto holder = shelf.holders.find(key->partition);
    if (holder == shelf.holders.end()) return;
    if (message.payload == nullptr) {
      holder->second.agenda.erase(key->rank);
      return;
    }
    core::Entry entry = core::decode_entry(key->rank, value_of(message), {message.offset});
    // If the route has been corrected since it found this unreadable, a cancel must find it by its true name.
    if (entry.rank.due == Timestamp{})
      entry.name = dialect_.read(core::decode_record(entry.rank, value_of(message))).name;
    holder->second.agenda.put(entry);
  } catch (const core::StoreError& error) {
    throw_unreadable(brief_.route, message, error);
  }
}

void throw_unreadable(const Route& route, const rd_kafka_message_t& message, const std::exception& cause) {
  throw std::runtime_error{
      fmt::format("cannot read {}/{}/{}: {}", route.store, message.partition, message.offset, cause.what())};
}

}  // namespace tarry::kafka
