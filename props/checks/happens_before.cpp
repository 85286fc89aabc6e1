#include "props/checks/happens_before.hpp"

#include <algorithm>
#include <boost/graph/breadth_first_search.hpp>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/topological_sort.hpp>
#include <boost/range/iterator_range.hpp>
#include <map>
#include <numeric>
#include <ranges>
#include <set>
#include <unordered_map>
#include <utility>

namespace tarry::props {
namespace {

using Vertex = std::size_t;
constexpr Vertex no_vertex = SIZE_MAX;

/// The records are the first vertices. Those after them stand for moments.
class Builder {
 public:
  explicit Builder(std::span<const RecordHistory> journeys)
      : vertices{journeys.size()}, journeys_{journeys} {}

  void link_partitions(HappensBefore::Scope scope) {
    std::map<std::pair<std::int32_t, std::int32_t>, Vertex> last;
    for (Vertex record = 0; record < journeys_.size(); ++record) {
      std::int32_t target = 0;
      if (scope == HappensBefore::Scope::target_partition) {
        if (!journeys_[record].arrived()) continue;
        const Delivered& delivery = journeys_[record].first_delivery();
        // A handler's dead letters keep their place among its calls. A topic's are a target of their own.
        if (journeys_[record].route->kafka_target)
          target = delivery.dead_letter ? -1 : delivery.partition.value_or(0);
      }
      const auto [entry, first] = last.try_emplace({at(record).partition, target}, record);
      if (!first) edges.emplace_back(std::exchange(entry->second, record), record);
    }
  }

  void link_keys() {
    std::unordered_map<std::string_view, std::size_t> index;
    std::vector<std::vector<Vertex>> by_key;
    for (Vertex record = 0; record < journeys_.size(); ++record) {
      const std::optional<std::string>& key = at(record).key;
      if (!key) continue;
      const auto [entry, first] = index.try_emplace(*key, by_key.size());
      if (first) by_key.emplace_back();
      by_key[entry->second].push_back(record);
    }
    for (const std::vector<Vertex>& records : by_key) link_key(records);
  }

  void link_schedules() {
    for (const std::vector<Vertex>& lane : ordered_schedules(journeys_)) {
      for (std::size_t i = 1; i < lane.size(); ++i) edges.emplace_back(lane[i - 1], lane[i]);
    }
  }

  std::vector<std::pair<Vertex, Vertex>> edges;
  std::size_t vertices;

 private:
  [[nodiscard]] const Produced& at(Vertex record) const { return *journeys_[record].produced; }

  void link_key(const std::vector<Vertex>& records) {
    for (std::size_t i = 1; i < records.size(); ++i) {
      if (at(records[i - 1]).partition == at(records[i]).partition) {
        edges.emplace_back(records[i - 1], records[i]);
      }
    }
    if (at(records.front()).partition == at(records.back()).partition) return;
    std::set<std::int32_t> counts;
    for (const Vertex record : records) counts.insert(at(record).partitions);
    for (const std::int32_t count : counts) link_by_time(records, count);
    link_by_call(records);
  }

  /// Calls that the brokers appended out of order are reported apart, since an edge for them could close a
  /// cycle.
  void link_by_call(std::vector<Vertex> records) {
    std::ranges::sort(records, {}, [&](Vertex record) { return at(record).id; });
    for (std::size_t i = 1; i < records.size(); ++i) {
      const std::optional<SendOrder>& earlier = at(records[i - 1]).send_order;
      const std::optional<SendOrder>& later = at(records[i]).send_order;
      if (earlier && later && earlier->producer == later->producer && earlier->appended < later->appended) {
        edges.emplace_back(records[i - 1], records[i]);
      }
    }
  }

  /// Links each record whose producer knew of `count` partitions to every one that was acknowledged before
  /// it was sent, by a producer that knew of no more. Edges for those pairs would be quadratic, so they go
  /// through a chain of moments: a record enters at its acknowledgement, and is reached from its sending.
  void link_by_time(const std::vector<Vertex>& records, std::int32_t count) {
    std::vector<std::tuple<Instant, bool, Vertex>> moments;  // On a tie, the sending comes first.
    for (const Vertex record : records) {
      if (at(record).partitions == count) moments.emplace_back(at(record).sent, false, record);
      if (at(record).partitions <= count) moments.emplace_back(at(record).t, true, record);
    }
    std::ranges::sort(moments);
    Vertex latest = no_vertex;
    for (const auto& [time, is_acknowledgement, record] : moments) {
      const Vertex next = is_acknowledgement ? vertices++ : record;
      if (latest != no_vertex) edges.emplace_back(latest, next);
      if (!is_acknowledgement) continue;
      edges.emplace_back(record, next);
      latest = next;
    }
  }

  std::span<const RecordHistory> journeys_;
};

}  // namespace

std::vector<std::vector<std::size_t>> ordered_schedules(std::span<const RecordHistory> journeys) {
  std::map<std::pair<std::int32_t, std::optional<std::string_view>>, std::size_t> index;
  std::vector<std::vector<std::size_t>> lanes;
  for (std::size_t record = 0; record < journeys.size(); ++record) {
    if (!journeys[record].is_ordered()) continue;
    const Produced& produced = *journeys[record].produced;
    const auto [entry, first] = index.try_emplace({produced.partition, produced.key}, lanes.size());
    if (first) lanes.emplace_back();
    lanes[entry->second].push_back(record);
  }
  for (std::vector<std::size_t>& lane : lanes)
    std::ranges::stable_sort(lane, {}, [&](std::size_t record) { return journeys[record].due; });
  return lanes;
}

struct HappensBefore::Graph {
  boost::compressed_sparse_row_graph<> links;
};

HappensBefore::HappensBefore(std::span<const RecordHistory> journeys, Ordering ordering, Scope scope)
    : records_{journeys.size()} {
  Builder builder{journeys};
  if (!journeys.empty() && journeys.front().route->scheduled) {
    if (ordering != Ordering::none) builder.link_schedules();
  } else if (ordering == Ordering::partition) {
    builder.link_partitions(scope);
  } else if (ordering == Ordering::key) {
    builder.link_keys();
  }
  graph_ = std::make_unique<Graph>(Graph{
      {boost::edges_are_unsorted_multi_pass, builder.edges.begin(), builder.edges.end(), builder.vertices}});
}

HappensBefore::~HappensBefore() = default;

std::vector<std::size_t> HappensBefore::heaviest_ancestors(std::span<const std::int64_t> weights) const {
  const auto& links = graph_->links;
  std::vector<Vertex> last_first;
  std::vector<boost::default_color_type> colours(num_vertices(links));
  boost::topological_sort(links, std::back_inserter(last_first), boost::color_map(colours.data()));

  std::vector<Vertex> heaviest(num_vertices(links), no_vertex);
  std::iota(heaviest.begin(), heaviest.begin() + static_cast<std::ptrdiff_t>(records_), 0);
  for (const Vertex from : last_first | std::views::reverse) {
    for (const Vertex to : boost::make_iterator_range(adjacent_vertices(from, links))) {
      if (heaviest[to] == no_vertex || weights[heaviest[from]] > weights[heaviest[to]]) {
        heaviest[to] = heaviest[from];
      }
    }
  }
  heaviest.resize(records_);
  return heaviest;
}

std::vector<std::size_t> HappensBefore::shortest_chain(std::size_t from, std::size_t to) const {
  const auto& links = graph_->links;
  std::vector<Vertex> before(num_vertices(links), no_vertex);
  std::vector<boost::default_color_type> colours(num_vertices(links));
  const auto visitor =
      boost::make_bfs_visitor(boost::record_predecessors(before.data(), boost::on_tree_edge{}));
  boost::breadth_first_search(links, from, boost::visitor(visitor).color_map(colours.data()));

  std::vector<std::size_t> chain;
  if (before[to] == no_vertex) return chain;
  for (Vertex vertex = to; vertex != no_vertex; vertex = before[vertex]) {
    if (vertex < records_) chain.push_back(vertex);
  }
  std::ranges::reverse(chain);
  return chain;
}

}  // namespace tarry::props
