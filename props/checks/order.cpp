#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "props/checks/checks.hpp"
#include "props/happens_before.hpp"

namespace tarry::props {
namespace {

/// Orders first deliveries, also those of one batch, which share a time. A record that was never
/// delivered is the loss check's business, and overtakes nothing and is overtaken by nothing.
std::vector<std::int64_t> delivery_ranks(const std::vector<Journey>& journeys) {
  std::vector<std::int64_t> ranks;
  ranks.reserve(journeys.size());
  for (const Journey& journey : journeys) {
    // The history is one array, so its order is that of the addresses.
    ranks.push_back(journey.delivered() ? std::bit_cast<std::intptr_t>(&journey.first_delivery()) : 0);
  }
  return ranks;
}

/// The chain of "must precede", closed into a cycle by "was delivered before".
std::string explain(const std::vector<Journey>& journeys, const std::vector<std::size_t>& chain) {
  const Journey& overtaken = journeys[chain.front()];
  const Journey& overtaker = journeys[chain.back()];
  std::string between;
  if (chain.size() > 2) between = fmt::format(", by way of {}", name_of(journeys[chain[1]]));
  if (chain.size() > 3) between += fmt::format(" and {} more", chain.size() - 3);
  return fmt::format("{} must precede {}{}, but was delivered after it. {}; {}", name_of(overtaken),
                     name_of(overtaker), between, story_of(overtaken), story_of(overtaker));
}

}  // namespace

Findings check_order(const Evidence& evidence) {
  Findings findings;
  for (const Evidence::OfRoute& of : evidence.routes) {
    const HappensBefore order{of.journeys, of.route->ordering, HappensBefore::Scope::target_partition};
    const std::vector<std::int64_t> ranks = delivery_ranks(of.journeys);
    const std::vector<std::size_t> last = order.heaviest_ancestors(ranks);

    std::vector<std::size_t> overtakers;
    for (std::size_t record = 0; record < ranks.size(); ++record) {
      if (of.journeys[record].delivered() && last[record] != record) overtakers.push_back(record);
    }
    // Earliest first, so that the graph is searched for one example only.
    std::ranges::sort(overtakers, {}, [&](std::size_t record) { return ranks[record]; });
    for (const std::size_t record : overtakers) {
      findings.add(of.journeys[record].first_delivery().t,
                   [&] { return explain(of.journeys, order.shortest_chain(last[record], record)); });
    }
  }
  return findings;
}

}  // namespace tarry::props
