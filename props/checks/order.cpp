#include <fmt/core.h>

#include <algorithm>

#include <map>
#include <tuple>
#include <utility>

#include "props/checks/checks.hpp"
#include "props/checks/happens_before.hpp"

namespace tarry::props {
namespace {

/// Orders first deliveries, also those of one batch, which share a time. A record that was dropped or never
/// arrived is other checks' business, and overtakes nothing and is overtaken by nothing.
std::vector<std::int64_t> delivery_ranks(const std::vector<RecordHistory>& journeys) {
  std::vector<std::tuple<Instant, const Delivered*, std::size_t>> firsts;
  for (std::size_t record = 0; record < journeys.size(); ++record) {
    const RecordHistory& journey = journeys[record];
    if (!journey.arrived() || journey.first_delivery().t > journey.dropped) continue;
    // The history is one array, so its order is that of the addresses.
    const Delivered& first = journey.first_delivery();
    firsts.emplace_back(first.appended.value_or(first.t), &first, record);
  }
  std::ranges::sort(firsts);
  std::vector<std::int64_t> ranks(journeys.size());
  for (std::int64_t rank = 0; const auto& first : firsts) ranks[std::get<std::size_t>(first)] = ++rank;
  return ranks;
}

/// The chain of "must precede", closed into a cycle by "was delivered before".
std::string explain(const std::vector<RecordHistory>& journeys, const std::vector<std::size_t>& chain) {
  const RecordHistory& overtaken = journeys[chain.front()];
  const RecordHistory& overtaker = journeys[chain.back()];
  std::string between;
  if (chain.size() > 2) between = fmt::format(", by way of {}", format_record(journeys[chain[1]]));
  if (chain.size() > 3) between += fmt::format(" and {} more", chain.size() - 3);
  return fmt::format("{} must precede {}{}, but was delivered after it. {}; {}", format_record(overtaken),
                     format_record(overtaker), between, format_timeline(overtaken),
                     format_timeline(overtaker));
}

/// A handler is not called for a record until its call for the one before has returned.
void check_turn(const RecordHistory* before, const RecordHistory& journey, CheckResult& findings) {
  const Delivered& delivery = journey.first_delivery();
  if (before == nullptr || before->first_delivery().t > delivery.t) return;
  if (delivery.started.value_or(never) >= before->first_delivery().t) return;
  findings.add(delivery.t, &journey, [&] {
    return fmt::format("the handler had {} and {} at once. {}; {}", format_record(*before),
                       format_record(journey), format_timeline(*before), format_timeline(journey));
  });
}

void check_scheduled_turns(const HistoryIndex::RouteIndex& of, CheckResult& findings) {
  for (const std::vector<std::size_t>& lane : ordered_schedules(of.records)) {
    for (const RecordHistory* before = nullptr; const std::size_t record : lane) {
      const RecordHistory& journey = of.records[record];
      if (journey.delivered()) check_turn(std::exchange(before, &journey), journey, findings);
    }
  }
}

void check_turns(const HistoryIndex::RouteIndex& of, CheckResult& findings) {
  std::map<std::pair<std::int32_t, std::string_view>, const RecordHistory*> last;
  for (const RecordHistory& journey : of.records) {
    const Produced& record = *journey.produced;
    const bool by_key = of.route->ordering == Ordering::key;
    if (!journey.delivered() || (by_key && !record.key)) continue;
    const std::string_view lane = by_key && record.key ? std::string_view{*record.key} : "";
    check_turn(std::exchange(last[{record.partition, lane}], &journey), journey, findings);
  }
}

/// An ordered producer's records of one key are appended in the order of its calls.
void check_calls(const HistoryIndex::RouteIndex& of, CheckResult& findings) {
  std::map<std::tuple<RecordId, std::string_view, RecordId>, std::pair<const RecordHistory*, std::uint64_t>>
      calls;
  for (const RecordHistory& journey : of.records) {
    const Produced& record = *journey.produced;
    if (record.send_order && record.key)
      calls[{record.send_order->producer, *record.key, record.id}] = {&journey, record.send_order->appended};
  }
  for (auto later = calls.begin(); later != calls.end() && std::next(later) != calls.end();) {
    const auto earlier = later++;
    const bool same_lane = std::get<0>(earlier->first) == std::get<0>(later->first) &&
                           std::get<1>(earlier->first) == std::get<1>(later->first);
    if (!same_lane || earlier->second.second < later->second.second) continue;
    findings.add(later->second.first->produced->t, later->second.first, [&] {
      return fmt::format("{} was sent before {}, but written after it", format_record(*earlier->second.first),
                         format_record(*later->second.first));
    });
  }
}

}  // namespace

CheckResult check_order(const HistoryIndex& evidence) {
  CheckResult findings;
  for (const HistoryIndex::RouteIndex& of : evidence.routes) {
    if (of.route->ordering != Ordering::none)
      (of.route->scheduled ? check_scheduled_turns : check_turns)(of, findings);
    check_calls(of, findings);
    const HappensBefore order{of.records, of.route->ordering, HappensBefore::Scope::target_partition};
    const std::vector<std::int64_t> ranks = delivery_ranks(of.records);
    const std::vector<std::size_t> last = order.heaviest_ancestors(ranks);

    std::vector<std::size_t> overtakers;
    for (std::size_t record = 0; record < ranks.size(); ++record) {
      if (ranks[record] != 0 && last[record] != record) overtakers.push_back(record);
    }
    // Earliest first, so that the graph is searched for one example only.
    std::ranges::sort(overtakers, {}, [&](std::size_t record) { return ranks[record]; });
    for (const std::size_t record : overtakers) {
      findings.add(of.records[record].first_delivery().t, nullptr, [&] {
        const std::vector<std::size_t> chain = order.shortest_chain(last[record], record);
        for (const std::size_t link : chain) findings.records.push_back(&of.records[link]);
        return explain(of.records, chain);
      });
    }
  }
  return findings;
}

}  // namespace tarry::props
