#include "sim/recorder/history_recorder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "engine/formats/commit_metadata.hpp"
#include "engine/formats/store_record.hpp"
#include "sim/runtime/simulation.hpp"
#include "sim/workload/payload.hpp"
#include "sim/workload/schedules.hpp"

namespace tarry::sim {
namespace {

Instant now() { return Simulation::current().now(); }

int instance_of(const ClientInfo& client_info) { return client_info.process.host->instance; }

/// Only to tell apart two routes that have a topic in common, where nothing else on the wire does.
bool names_route(const ClientInfo& client_info, const Route& route) {
  constexpr std::string_view prefix = "tarry.";
  return client_info.client_id.starts_with(prefix) &&
         client_info.client_id.substr(prefix.size()) == route.name;
}

bool writes_to(const Route& route, std::string_view topic) {
  return route.to == topic || route.dead_letter == topic || std::ranges::count(route.targets, topic) > 0;
}

}  // namespace

HistoryRecorder::HistoryRecorder(const Scenario& scenario, props::History& history)
    : scenario_{&scenario}, history_{&history}, copies_(count_records(scenario)), next_id_{copies_.size()} {
  for (const Route& route : scenario.config.routes) books_.push_back({&route, RouteProgress{gauge_}});
}

void HistoryRecorder::appended(const ClientInfo& client_info, const Append& append) {
  if (note_stored(append, true)) return;
  const std::string_view topic = append.produce.topic;
  for (const Record& record : append.produce.batch.records(append.offset)) {
    const Attribution attribution =
        instance_of(client_info) != 0 ? attribute(client_info, topic, record) : Attribution{};
    if (attribution.book != nullptr) {
      const bool dead = attribution.book->route->dead_letter == topic;
      note_delivery(attribution, record,
                    {.partition = append.produce.partition,
                     .instance = instance_of(client_info),
                     .source = dead ? origin_of(record) : source_of(record),
                     .dead_letter = dead,
                     .appended = append.time},
                    topic);
    }
    note_arrival(client_info, append, record);
  }
}

void HistoryRecorder::withheld(const ClientInfo& client_info, const Append& append) {
  if (note_stored(append, false) || instance_of(client_info) == 0) return;
  for (const Record& record : append.produce.batch.records(append.offset)) {
    const auto [book, copy] = attribute(client_info, append.produce.topic, record);
    if (copy != nullptr) book->account.promise(copy->partition, copy->offset);
  }
}

void HistoryRecorder::received(const Route& route, const Record& record, props::Delivered line) {
  Attribution attribution{book_of_group(route.group)};
  if (const std::vector<SourcePosition>* copies = copies_of(record)) {
    for (const SourcePosition& copy : *copies) {
      if (copy.book == attribution.book && (attribution.copy == nullptr || line.source == copy.source()))
        attribution.copy = &copy;
    }
  }
  note_delivery(attribution, record, std::move(line));
}

std::string HistoryRecorder::SourcePosition::source() const {
  return fmt::format("{}/{}/{}", book->route->from, partition, offset);
}

void HistoryRecorder::note_delivery(const Attribution& attribution, const Record& record,
                                    props::Delivered line, std::string_view topic) {
  const auto [book, copy] = attribution;
  line.t = now();
  line.id = copy != nullptr ? copy->id : id_of(record);
  line.route = book->route->name;
  inspect(line, *book->route, record, topic);
  history_->emplace_back(std::move(line));
  if (copy != nullptr && book->account.deliver(copy->partition, copy->offset)) {
    last_activity_ = std::max(last_activity_, now());
  }
}

bool HistoryRecorder::note_stored(const Append& append, bool visible) {
  const protocol::Produce& produce = append.produce;
  Book* book = book_of_store(produce.topic);
  if (book == nullptr) return false;
  const std::tuple batch{std::string{produce.topic}, produce.partition, append.offset};
  if (visible ? noted_early_.erase(batch) > 0 : !noted_early_.insert(batch).second) return true;
  for (const Record& record : produce.batch.records(append.offset)) {
    if (const std::optional<formats::StoreKey> key = formats::decode_key(record.key.value_or("")))
      book->account.note_stored(static_cast<std::int32_t>(key->partition), key->schedule_key.offset.value,
                                record.value.has_value());
  }
  return true;
}

void HistoryRecorder::note_releases(Book& book, const protocol::CommittedOffset& commit) {
  for (const std::int64_t offset : book.account.release(commit.partition, commit.offset)) {
    const props::RecordId id = book.account.id_at(commit.partition, offset);
    history_->emplace_back(props::Released{now(), id, book.route->name});
    const bool cancelled = victims_.contains(id);
    if (!cancelled && book.route->on_give_up != GiveUp::drop) continue;
    if (book.account.mark_dropped(commit.partition, offset, offset + 1).empty()) continue;
    if (!cancelled) history_->emplace_back(props::Dropped{now(), id, book.route->name});
    last_activity_ = std::max(last_activity_, now());
  }
}

// A drop leaves no other trace at the brokers. The commit only makes the claim; the checks want a cause for
// it.
void HistoryRecorder::note_drops(Book& book, const protocol::CommittedOffset& commit) {
  std::vector<OffsetRange> claimed = formats::decode_checkpoint({commit.offset}, commit.metadata).finished;
  claimed.push_back({{book.account.committed(commit.partition)}, {commit.offset}});
  for (const auto& [begin, end] : claimed) {
    for (const props::RecordId id : book.account.mark_dropped(commit.partition, begin.value, end.value)) {
      history_->emplace_back(props::Dropped{now(), id, book.route->name});
      last_activity_ = std::max(last_activity_, now());
    }
  }
}

void HistoryRecorder::note_arrival(const ClientInfo& client_info, const Append& append,
                                   const Record& record) {
  const auto reads_it = [&](const Book& book) { return book.route->from == append.produce.topic; };
  const Instant timestamp =
      record.timestamp ? record.timestamp->time_since_epoch() - wall_clock_at_start : now();

  if (const auto victim = instance_of(client_info) == 0 ? cancel_target_of(record) : std::nullopt) {
    victims_.insert(*victim);
    if (!id_of(record)) return;
  }
  props::RecordId id = id_of(record).value_or(props::RecordId{});
  if (instance_of(client_info) == 0)
    ordered_appends_.add(id, record.key, timestamp, append.produce.partition, append.partition_count);
  if (std::ranges::none_of(books_, reads_it)) return;
  if (instance_of(client_info) != 0) {
    id = props::RecordId{next_id_++};
    history_->emplace_back(props::Produced{
        .t = now(),
        .id = id,
        .topic = std::string{append.produce.topic},
        .partition = append.produce.partition,
        .partitions = count_that_fits(record.key, append.produce.partition, append.partition_count,
                                      scenario_->config.kafka),
        .offset = record.offset,
        .key = record.key,
        .sent = timestamp - client_info.process.host->wall_clock_offset,
        .timestamp = timestamp,
        .fingerprint = fingerprint_of(record),
    });
  }
  for (Book& book : books_) {
    if (!reads_it(book)) continue;
    book.account.append(append.produce.partition, record.offset, id, record.size());
    // It is to stay in the store.
    if (book.route->schedule != Schedule::none && book.route->on_give_up == GiveUp::block &&
        has_defect(record))
      book.account.deliver(append.produce.partition, record.offset);
    if (auto* copies = copies_of(record)) {
      copies->push_back({&book, id, append.produce.partition, record.offset});
    }
    last_activity_ =
        std::max({last_activity_, now(), props::delay_start(timestamp, now()) + book.route->delay});
  }
}

HistoryRecorder::Attribution HistoryRecorder::attribute(const ClientInfo& client_info, std::string_view topic,
                                                        const Record& record) {
  // Nearly always there is one candidate. The rest is for routes that branch and meet again.
  const auto likelihood = [&](const SourcePosition& copy) {
    const Route& route = *copy.book->route;
    return std::tuple{names_route(client_info, route), source_of(record) == copy.source(),
                      !copy.book->account.is_delivered(copy.partition, copy.offset)};
  };
  const SourcePosition* best = nullptr;
  if (const std::vector<SourcePosition>* copies = copies_of(record)) {
    for (const SourcePosition& copy : *copies) {
      if (writes_to(*copy.book->route, topic) && (best == nullptr || likelihood(copy) > likelihood(*best))) {
        best = &copy;
      }
    }
  }
  if (best != nullptr) return {best->book, best};
  const auto any =
      std::ranges::find_if(books_, [&](const Book& book) { return writes_to(*book.route, topic); });
  return {any == books_.end() ? nullptr : &*any, nullptr};
}

const Route* HistoryRecorder::route_of(const ClientInfo& client_info, const protocol::Produce& produce) {
  const Book* book = book_of_store(produce.topic);
  if (book == nullptr) book = attribute(client_info, produce.topic, produce.batch.records(0).front()).book;
  return book != nullptr ? book->route : nullptr;
}

void HistoryRecorder::fetched(const ClientInfo& client_info, std::string_view topic, std::int32_t partition,
                              std::int64_t begin, std::int64_t end) {
  if (client_info.client_id.ends_with(".lookout")) return;  // It keeps no record.
  Book* reader = nullptr;
  for (Book& book : books_) {
    if (book.route->from == topic && (reader == nullptr || names_route(client_info, *book.route)))
      reader = &book;
  }
  if (reader == nullptr) return;
  reader->account.fetch(client_info.process, partition, begin, end);
  history_->emplace_back(
      props::Fetched{now(), reader->route->name, partition, begin, end, instance_of(client_info)});
}

void HistoryRecorder::committed(const ClientInfo& client_info, std::string_view group,
                                const protocol::CommittedOffset& offset) {
  Book* book = book_of_group(group);
  if (book == nullptr || book->route->from != offset.topic) return;
  if (book->route->schedule != Schedule::none) {
    note_releases(*book, offset);
  } else if (book->route->on_give_up == GiveUp::drop) {
    note_drops(*book, offset);
  }
  book->account.commit(offset.partition, offset.offset);
  history_->emplace_back(
      props::Committed{now(), book->route->name, offset.partition, offset.offset, instance_of(client_info)});
}

void HistoryRecorder::assigned(const ClientInfo& client_info, std::string_view group,
                               const std::vector<std::int32_t>& partitions) {
  if (const Book* book = book_of_group(group))
    history_->emplace_back(props::Assigned{now(), book->route->name, instance_of(client_info), partitions});
}

void HistoryRecorder::expelled(const ClientInfo& client_info, std::string_view group) {
  if (const Book* book = book_of_group(group)) {
    history_->emplace_back(props::InstanceChanged{
        now(), instance_of(client_info), props::InstanceChanged::State::expelled, book->route->name});
  }
}

bool HistoryRecorder::is_settled() const {
  return std::ranges::all_of(books_, [](const Book& book) { return book.account.is_settled(); });
}

std::vector<HistoryRecorder::SourcePosition>* HistoryRecorder::copies_of(const Record& record) {
  const std::optional<props::RecordId> id = id_of(record);
  return id && static_cast<std::size_t>(*id) < copies_.size() ? &copies_[static_cast<std::size_t>(*id)]
                                                              : nullptr;
}

HistoryRecorder::Book* HistoryRecorder::book_of_store(std::string_view topic) {
  const auto found =
      std::ranges::find_if(books_, [&](const Book& book) { return book.route->store == topic; });
  return found == books_.end() ? nullptr : &*found;
}

HistoryRecorder::Book* HistoryRecorder::book_of_group(std::string_view group) {
  const auto found =
      std::ranges::find_if(books_, [&](const Book& book) { return book.route->group == group; });
  return found == books_.end() ? nullptr : &*found;
}

}  // namespace tarry::sim
