#include "sim/world/ledger.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "engine/core/metadata.hpp"
#include "engine/core/schedule/store_format.hpp"
#include "sim/runtime/simulation.hpp"
#include "sim/world/payload.hpp"
#include "sim/world/schedules.hpp"

namespace tarry::sim {
namespace {

Instant now() { return Simulation::current().now(); }

int instance_of(const Caller& caller) { return caller.process.host->instance; }

/// Only to tell apart two routes that have a topic in common, where nothing else on the wire does.
bool names_route(const Caller& caller, const Route& route) {
  constexpr std::string_view prefix = "tarry.";
  return caller.client_id.starts_with(prefix) && caller.client_id.substr(prefix.size()) == route.name;
}

bool writes_to(const Route& route, std::string_view topic) {
  return route.to == topic || route.dead_letter == topic || std::ranges::count(route.targets, topic) > 0;
}

}  // namespace

Ledger::Ledger(const Scenario& scenario, props::History& history)
    : scenario_{&scenario}, history_{&history}, copies_(count_records(scenario)), next_id_{copies_.size()} {
  for (const Route& route : scenario.config.routes) books_.push_back({&route, RouteAccount{gauge_}});
}

void Ledger::appended(const Caller& caller, const Append& append) {
  if (note_stored(append, true)) return;
  const std::string_view topic = append.produce.topic;
  for (const core::Record& record : append.produce.batch.records(append.offset)) {
    const Attribution attribution =
        instance_of(caller) != 0 ? attribute(caller, topic, record) : Attribution{};
    if (attribution.book != nullptr) {
      const bool dead = attribution.book->route->dead_letter == topic;
      note_delivery(attribution, record,
                    {.partition = append.produce.partition,
                     .instance = instance_of(caller),
                     .source = dead ? origin_of(record) : source_of(record),
                     .dead_letter = dead,
                     .appended = append.time},
                    topic);
    }
    note_arrival(caller, append, record);
  }
}

void Ledger::withheld(const Caller& caller, const Append& append) {
  if (note_stored(append, false) || instance_of(caller) == 0) return;
  for (const core::Record& record : append.produce.batch.records(append.offset)) {
    const auto [book, copy] = attribute(caller, append.produce.topic, record);
    if (copy != nullptr) book->account.promise(copy->partition, copy->offset);
  }
}

void Ledger::received(const Route& route, const core::Record& record, props::Delivered line) {
  Attribution attribution{book_of_group(route.group)};
  if (const std::vector<Copy>* copies = copies_of(record)) {
    for (const Copy& copy : *copies) {
      if (copy.book == attribution.book && (attribution.copy == nullptr || line.source == copy.source()))
        attribution.copy = &copy;
    }
  }
  note_delivery(attribution, record, std::move(line));
}

std::string Ledger::Copy::source() const {
  return fmt::format("{}/{}/{}", book->route->from, partition, offset);
}

void Ledger::note_delivery(const Attribution& attribution, const core::Record& record, props::Delivered line,
                           std::string_view topic) {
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

bool Ledger::note_stored(const Append& append, bool visible) {
  const wire::Produce& produce = append.produce;
  Book* book = book_of_store(produce.topic);
  if (book == nullptr) return false;
  const std::tuple batch{std::string{produce.topic}, produce.partition, append.offset};
  if (visible ? noted_early_.erase(batch) > 0 : !noted_early_.insert(batch).second) return true;
  for (const core::Record& record : produce.batch.records(append.offset)) {
    if (const std::optional<core::StoreKey> key = core::decode_key(record.key.value_or("")))
      book->account.note_stored(static_cast<std::int32_t>(key->partition), key->rank.offset.value,
                                record.value.has_value());
  }
  return true;
}

void Ledger::note_releases(Book& book, const wire::CommittedOffset& commit) {
  for (const std::int64_t offset : book.account.release(commit.partition, commit.offset)) {
    const props::RecordId id = book.account.id_at(commit.partition, offset);
    history_->emplace_back(props::Released{now(), id, book.route->name});
    const bool cancelled = victims_.contains(id);
    if (!cancelled && book.route->on_give_up != GiveUp::drop) continue;
    if (book.account.write_off(commit.partition, offset, offset + 1).empty()) continue;
    if (!cancelled) history_->emplace_back(props::Dropped{now(), id, book.route->name});
    last_activity_ = std::max(last_activity_, now());
  }
}

// A drop leaves no other trace at the brokers. The commit only makes the claim; the checks want a cause for
// it.
void Ledger::note_drops(Book& book, const wire::CommittedOffset& commit) {
  std::vector<core::OffsetRange> claimed = core::decode_checkpoint({commit.offset}, commit.metadata).finished;
  claimed.push_back({{book.account.committed(commit.partition)}, {commit.offset}});
  for (const auto& [begin, end] : claimed) {
    for (const props::RecordId id : book.account.write_off(commit.partition, begin.value, end.value)) {
      history_->emplace_back(props::Dropped{now(), id, book.route->name});
      last_activity_ = std::max(last_activity_, now());
    }
  }
}

const Workload* Ledger::ordered_workload_of(props::RecordId id) const {
  auto index = static_cast<std::int64_t>(id);
  for (const Workload& workload : scenario_->workloads) {
    if (index < workload.records) return workload.producer == ProducerKind::tarry ? &workload : nullptr;
    index -= workload.records;
  }
  return nullptr;
}

void Ledger::note_arrival(const Caller& caller, const Append& append, const core::Record& record) {
  const auto reads_it = [&](const Book& book) { return book.route->from == append.produce.topic; };
  const Instant timestamp =
      record.timestamp ? record.timestamp->time_since_epoch() - wall_clock_at_start : now();

  if (const auto victim = instance_of(caller) == 0 ? victim_of(record) : std::nullopt) {
    victims_.insert(*victim);
    if (!id_of(record)) return;
  }
  props::RecordId id = id_of(record).value_or(props::RecordId{});
  if (const Workload* workload = instance_of(caller) == 0 ? ordered_workload_of(id) : nullptr) {
    const Properties properties = properties_of(*workload, *scenario_);
    arrivals_.try_emplace(
        id, arrivals_.size(), timestamp,
        count_that_fits(record.key, append.produce.partition, append.partitions, properties));
  }
  if (std::ranges::none_of(books_, reads_it)) return;
  if (instance_of(caller) != 0) {
    id = props::RecordId{next_id_++};
    history_->emplace_back(props::Produced{
        .t = now(),
        .id = id,
        .topic = std::string{append.produce.topic},
        .partition = append.produce.partition,
        .partitions =
            count_that_fits(record.key, append.produce.partition, append.partitions, scenario_->config.kafka),
        .offset = record.offset.value,
        .key = record.key,
        .sent = timestamp - caller.process.host->wall_clock_offset,
        .timestamp = timestamp,
        .fingerprint = fingerprint_of(record),
    });
  }
  for (Book& book : books_) {
    if (!reads_it(book)) continue;
    book.account.append(append.produce.partition, record.offset.value, id, core::content_size(record));
    // It is to stay in the store.
    if (book.route->schedule != Schedule::none && book.route->on_give_up == GiveUp::block &&
        has_defect(record))
      book.account.deliver(append.produce.partition, record.offset.value);
    if (auto* copies = copies_of(record)) {
      copies->push_back({&book, id, append.produce.partition, record.offset.value});
    }
    last_activity_ =
        std::max({last_activity_, now(), props::delay_begins(timestamp, now()) + book.route->delay});
  }
}

Ledger::Attribution Ledger::attribute(const Caller& caller, std::string_view topic,
                                      const core::Record& record) {
  // Nearly always there is one candidate. The rest is for routes that branch and meet again.
  const auto likelihood = [&](const Copy& copy) {
    const Route& route = *copy.book->route;
    return std::tuple{names_route(caller, route), source_of(record) == copy.source(),
                      !copy.book->account.is_delivered(copy.partition, copy.offset)};
  };
  const Copy* best = nullptr;
  if (const std::vector<Copy>* copies = copies_of(record)) {
    for (const Copy& copy : *copies) {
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

const Route* Ledger::route_of(const Caller& caller, const wire::Produce& produce) {
  const Book* book = book_of_store(produce.topic);
  if (book == nullptr) book = attribute(caller, produce.topic, produce.batch.records(0).front()).book;
  return book != nullptr ? book->route : nullptr;
}

void Ledger::fetched(const Caller& caller, std::string_view topic, std::int32_t partition, std::int64_t begin,
                     std::int64_t end) {
  if (caller.client_id.ends_with(".lookout")) return;  // It keeps no record.
  Book* reader = nullptr;
  for (Book& book : books_) {
    if (book.route->from == topic && (reader == nullptr || names_route(caller, *book.route))) reader = &book;
  }
  if (reader == nullptr) return;
  reader->account.fetch(caller.process, partition, begin, end);
  history_->emplace_back(
      props::Fetched{now(), reader->route->name, partition, begin, end, instance_of(caller)});
}

void Ledger::committed(const Caller& caller, std::string_view group, const wire::CommittedOffset& offset) {
  Book* book = book_of_group(group);
  if (book == nullptr || book->route->from != offset.topic) return;
  if (book->route->schedule != Schedule::none) {
    note_releases(*book, offset);
  } else if (book->route->on_give_up == GiveUp::drop) {
    note_drops(*book, offset);
  }
  book->account.commit(offset.partition, offset.offset);
  history_->emplace_back(
      props::Committed{now(), book->route->name, offset.partition, offset.offset, instance_of(caller)});
}

void Ledger::assigned(const Caller& caller, std::string_view group,
                      const std::vector<std::int32_t>& partitions) {
  if (const Book* book = book_of_group(group))
    history_->emplace_back(props::Assigned{now(), book->route->name, instance_of(caller), partitions});
}

void Ledger::expelled(const Caller& caller, std::string_view group) {
  if (const Book* book = book_of_group(group)) {
    history_->emplace_back(props::InstanceChanged{now(), instance_of(caller),
                                                  props::InstanceChanged::To::expelled, book->route->name});
  }
}

bool Ledger::is_settled() const {
  return std::ranges::all_of(books_, [](const Book& book) { return book.account.is_settled(); });
}

std::vector<Ledger::Copy>* Ledger::copies_of(const core::Record& record) {
  const std::optional<props::RecordId> id = id_of(record);
  return id && static_cast<std::size_t>(*id) < copies_.size() ? &copies_[static_cast<std::size_t>(*id)]
                                                              : nullptr;
}

Ledger::Book* Ledger::book_of_store(std::string_view topic) {
  const auto found =
      std::ranges::find_if(books_, [&](const Book& book) { return book.route->store == topic; });
  return found == books_.end() ? nullptr : &*found;
}

Ledger::Book* Ledger::book_of_group(std::string_view group) {
  const auto found =
      std::ranges::find_if(books_, [&](const Book& book) { return book.route->group == group; });
  return found == books_.end() ? nullptr : &*found;
}

}  // namespace tarry::sim
