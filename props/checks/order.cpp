// The `order` check has three rules.
//
// First deliveries and dead letters follow the route's ordering: no record arrives before a record that must
// precede it. HappensBefore says which records those are.
//
// A handler is not called for a record until the call for the previous record of the same ordered queue has
// returned.
//
// An ordered producer writes each key's records to the source in the order of the calls.

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "props/checks/checks.hpp"
#include "props/checks/happens_before.hpp"

namespace tarry::props {
namespace {

/// Numbers the records from 1, in the order in which they first arrived. A record that was dropped or never
/// arrived gets 0. It is left to other checks, and neither overtakes nor is overtaken.
std::vector<std::int64_t> delivery_ranks(const std::vector<RecordHistory>& records,
                                         const std::set<RecordId>& left_out) {
  std::vector<std::tuple<Instant, const Delivered*, std::size_t>> first_deliveries;
  for (std::size_t position = 0; position < records.size(); ++position) {
    const RecordHistory& record = records[position];
    if (!record.arrived() || record.first_delivery().t > record.dropped ||
        left_out.contains(record.produced->id))
      continue;
    // The records of one batch share a time. The address breaks the tie, because the history is one array.
    const Delivered& first = record.first_delivery();
    first_deliveries.emplace_back(first.appended.value_or(first.t), &first, position);
  }
  std::ranges::sort(first_deliveries);
  std::vector<std::int64_t> ranks(records.size());
  for (std::int64_t rank = 0; const auto& first : first_deliveries)
    ranks[std::get<std::size_t>(first)] = ++rank;
  return ranks;
}

/// A topic that is made anew knows no producer's sequence numbers. So it accepts the batch behind a refused
/// one, from a producer that has yet to notice the change. Returns the records of the refused batches.
std::set<RecordId> overtaken_in_new_topic(const Route& route, const HistoryIndex& index) {
  std::set<RecordId> ids;
  for (const TopicDeleted* topic : index.events.all<TopicDeleted>()) {
    if (std::ranges::count(route.target_topics, topic->topic) == 0) continue;
    for (const BatchOvertaken* batch : index.events.all<BatchOvertaken>()) {
      if (batch->topic == topic->topic && topic->until <= batch->t &&
          batch->refused <= topic->t + index.spec->timing.metadata_refresh)
        ids.insert(batch->ids.begin(), batch->ids.end());
    }
  }
  return ids;
}

/// Describes a chain in which each record must precede the next, but the last arrived before the first.
std::string describe_cycle(const std::vector<RecordHistory>& records, const std::vector<std::size_t>& chain) {
  const RecordHistory& overtaken = records[chain.front()];
  const RecordHistory& overtaker = records[chain.back()];
  std::string between;
  if (chain.size() > 2) between = fmt::format(", by way of {}", format_record(records[chain[1]]));
  if (chain.size() > 3) between += fmt::format(" and {} more", chain.size() - 3);
  return fmt::format("{} must precede {}{}, but was delivered after it. {}; {}", format_record(overtaken),
                     format_record(overtaker), between, format_timeline(overtaken),
                     format_timeline(overtaker));
}

/// Adds a violation if the call for `record` began before the call for the record `before` it had returned.
void check_no_overlap(const RecordHistory* before, const RecordHistory& record, CheckResult& result) {
  const Delivered& delivery = record.first_delivery();
  if (before == nullptr || before->first_delivery().t > delivery.t) return;
  if (delivery.started.value_or(never) >= before->first_delivery().t) return;
  result.add(delivery.t, &record, [&] {
    return fmt::format("the handler had {} and {} at once. {}; {}", format_record(*before),
                       format_record(record), format_timeline(*before), format_timeline(record));
  });
}

void check_schedule_call_overlaps(const HistoryIndex::RouteIndex& route_index, CheckResult& result) {
  for (const std::vector<std::size_t>& sequence :
       ordered_schedules(route_index.records, HappensBefore::Scope::source_partition)) {
    for (const RecordHistory* before = nullptr; const std::size_t position : sequence) {
      const RecordHistory& record = route_index.records[position];
      if (record.delivered()) check_no_overlap(std::exchange(before, &record), record, result);
    }
  }
}

void check_call_overlaps(const HistoryIndex::RouteIndex& route_index, CheckResult& result) {
  std::map<std::pair<std::pair<std::int32_t, Instant>, std::string_view>, const RecordHistory*> last;
  for (const RecordHistory& record : route_index.records) {
    const Produced& produced = *record.produced;
    const bool by_key = route_index.route->ordering == Ordering::key;
    if (!record.delivered() || (by_key && !produced.key)) continue;
    const std::string_view key = by_key && produced.key ? std::string_view{produced.key->str()} : "";
    check_no_overlap(std::exchange(last[{log_of(record), key}], &record), record, result);
  }
}

/// Checks that an ordered producer's records of one key were appended in the order of the calls.
void check_producer_order(const HistoryIndex::RouteIndex& route_index, CheckResult& result) {
  struct Call {
    const RecordHistory* record;
    std::uint64_t appended;
  };
  // By producer, key and record id, so that one key's calls are adjacent and in order.
  std::map<std::tuple<RecordId, std::string_view, RecordId>, Call> calls;
  for (const RecordHistory& record : route_index.records) {
    const Produced& produced = *record.produced;
    if (produced.send_order && produced.key)
      calls[{produced.send_order->producer, produced.key->str(), produced.id}] = {
          &record, produced.send_order->appended};
  }
  for (auto later = calls.begin(); later != calls.end() && std::next(later) != calls.end();) {
    const auto earlier = later++;
    const bool same_producer_and_key = std::get<0>(earlier->first) == std::get<0>(later->first) &&
                                       std::get<1>(earlier->first) == std::get<1>(later->first);
    if (!same_producer_and_key || earlier->second.appended < later->second.appended) continue;
    result.add(later->second.record->produced->t, later->second.record, [&] {
      return fmt::format("{} was sent before {}, but written after it",
                         format_record(*earlier->second.record), format_record(*later->second.record));
    });
  }
}

/// Adds a violation for each record that arrived before a record that must precede it.
void check_delivery_order(const HistoryIndex::RouteIndex& route_index, const HistoryIndex& index,
                          CheckResult& result) {
  const HappensBefore order{route_index.records, route_index.route->ordering,
                            HappensBefore::Scope::target_partition};
  const std::vector<std::int64_t> ranks =
      delivery_ranks(route_index.records, overtaken_in_new_topic(*route_index.route, index));
  const std::vector<std::size_t> last = order.heaviest_ancestors(ranks);

  std::vector<std::size_t> overtakers;
  for (std::size_t position = 0; position < ranks.size(); ++position) {
    if (ranks[position] != 0 && last[position] != position) overtakers.push_back(position);
  }
  // With the earliest first, CheckResult asks for only one example, so the graph is searched only once.
  std::ranges::sort(overtakers, {}, [&](std::size_t position) { return ranks[position]; });
  for (const std::size_t position : overtakers) {
    result.add(route_index.records[position].first_delivery().t, nullptr, [&] {
      const std::vector<std::size_t> chain = order.shortest_chain(last[position], position);
      for (const std::size_t link : chain) result.records.push_back(&route_index.records[link]);
      return describe_cycle(route_index.records, chain);
    });
  }
}

}  // namespace

CheckResult check_order(const HistoryIndex& index) {
  CheckResult result;
  for (const HistoryIndex::RouteIndex& route_index : index.routes) {
    const auto is_call = [](const RecordHistory& record) {
      return record.arrived() && record.first_delivery().started;
    };
    if (route_index.route->ordering != Ordering::none && std::ranges::any_of(route_index.records, is_call))
      (route_index.route->scheduled ? check_schedule_call_overlaps : check_call_overlaps)(route_index,
                                                                                          result);
    check_producer_order(route_index, result);
    check_delivery_order(route_index, index, result);
  }
  return result;
}

}  // namespace tarry::props
