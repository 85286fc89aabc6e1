#include "sim/world/ledger.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "sim/runtime/simulation.hpp"
#include "sim/world/payload.hpp"

namespace tarry::sim {
namespace {

Instant now() { return Simulation::current().now(); }

int instance_of(const Caller& caller) { return caller.process.host->instance; }

/// Only to tell apart two routes that have a topic in common, where nothing else on the wire does.
bool names_route(const Caller& caller, const Route& route) {
  constexpr std::string_view prefix = "tarry.";
  return caller.client_id.starts_with(prefix) && caller.client_id.substr(prefix.size()) == route.name;
}

}  // namespace

Ledger::Ledger(const std::vector<Route>& routes, std::size_t workload_records, props::History& history)
    : history_{&history}, copies_(workload_records), next_id_{workload_records} {
  for (const Route& route : routes) books_.push_back({&route, RouteAccount{gauge_}});
}

void Ledger::appended(const Caller& caller, const Append& append) {
  for (const core::Record& record : append.produce.batch.records(append.offset)) {
    if (instance_of(caller) != 0) note_delivery(caller, append, record);
    note_arrival(caller, append, record);
  }
}

void Ledger::note_delivery(const Caller& caller, const Append& append, const core::Record& record) {
  const auto [book, copy] = attribute(caller, append.produce.topic, record);
  if (book == nullptr) return;
  history_->emplace_back(props::Delivered{
      .t = now(),
      .id = copy != nullptr ? copy->id : id_of(record),
      .route = book->route->name,
      .partition = append.produce.partition,
      .instance = instance_of(caller),
      .fingerprint = fingerprint_of(record),
      .source = source_of(record),
  });
  if (copy != nullptr && book->account.deliver(copy->partition, copy->offset)) {
    last_activity_ = std::max(last_activity_, now());
  }
}

void Ledger::note_arrival(const Caller& caller, const Append& append, const core::Record& record) {
  const auto reads_it = [&](const Book& book) { return book.route->from == append.produce.topic; };
  if (std::ranges::none_of(books_, reads_it)) return;
  const Instant timestamp =
      record.timestamp ? record.timestamp->time_since_epoch() - wall_clock_at_start : now();

  props::RecordId id = id_of(record).value_or(props::RecordId{});
  if (instance_of(caller) != 0) {
    id = props::RecordId{next_id_++};
    history_->emplace_back(props::Produced{
        .t = now(),
        .id = id,
        .topic = std::string{append.produce.topic},
        .partition = append.produce.partition,
        .partitions = append.partitions,
        .offset = record.offset.value,
        .key = record.key,
        .sent = timestamp - caller.process.host->wall_clock_offset,
        .timestamp = timestamp,
        .fingerprint = fingerprint_of(record),
    });
  }
  for (Book& book : books_) {
    if (!reads_it(book)) continue;
    book.account.append(append.produce.partition, core::content_size(record));
    if (auto* copies = copies_of(record)) {
      copies->push_back({&book, id, append.produce.partition, record.offset.value});
    }
    last_activity_ = std::max({last_activity_, now(), timestamp + book.route->delay});
  }
}

Ledger::Attribution Ledger::attribute(const Caller& caller, std::string_view topic,
                                      const core::Record& record) {
  // Nearly always there is one candidate. The rest is for routes that branch and meet again.
  const auto likelihood = [&](const Copy& copy) {
    const Route& route = *copy.book->route;
    return std::tuple{names_route(caller, route),
                      source_of(record) == fmt::format("{}/{}/{}", route.from, copy.partition, copy.offset),
                      !copy.book->account.is_delivered(copy.partition, copy.offset)};
  };
  const Copy* best = nullptr;
  if (const std::vector<Copy>* copies = copies_of(record)) {
    for (const Copy& copy : *copies) {
      if (copy.book->route->to == topic && (best == nullptr || likelihood(copy) > likelihood(*best))) {
        best = &copy;
      }
    }
  }
  if (best != nullptr) return {best->book, best};
  const auto any = std::ranges::find_if(books_, [&](const Book& book) { return book.route->to == topic; });
  return {any == books_.end() ? nullptr : &*any, nullptr};
}

const Route* Ledger::route_of(const Caller& caller, const wire::Produce& produce) {
  const Book* book = attribute(caller, produce.topic, produce.batch.records(0).front()).book;
  return book != nullptr ? book->route : nullptr;
}

void Ledger::fetched(const Caller& caller, std::string_view topic, std::int32_t partition, std::int64_t begin,
                     std::int64_t end) {
  Book* reader = nullptr;
  for (Book& book : books_) {
    if (book.route->from == topic && (reader == nullptr || names_route(caller, *book.route))) reader = &book;
  }
  if (reader != nullptr) reader->account.fetch(caller.process, partition, begin, end);
}

void Ledger::committed(const Caller& caller, std::string_view group, const wire::CommittedOffset& offset) {
  Book* book = book_of_group(group);
  if (book == nullptr || book->route->from != offset.topic) return;
  book->account.commit(offset.partition, offset.offset);
  history_->emplace_back(
      props::Committed{now(), book->route->name, offset.partition, offset.offset, instance_of(caller)});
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

Ledger::Book* Ledger::book_of_group(std::string_view group) {
  const auto found =
      std::ranges::find_if(books_, [&](const Book& book) { return book.route->group == group; });
  return found == books_.end() ? nullptr : &*found;
}

}  // namespace tarry::sim
