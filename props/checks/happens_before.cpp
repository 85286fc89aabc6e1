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

/// A topic and a partition.
using Destination = std::pair<int, std::int32_t>;

/// Where the record arrived, as far as that limits `partition` order. With a Kafka target, the dead-letter
/// topic counts as one more partition. With any other target, dead letters keep their place among the
/// deliveries.
Destination destination_of(const RecordHistory& record, HappensBefore::Scope scope) {
  if (scope == HappensBefore::Scope::source_partition || record.route->target != Target::kafka ||
      !record.arrived())
    return {};
  const Delivered& delivery = record.first_delivery();
  return delivery.dead_letter ? Destination{-1, 0}
                              : Destination{delivery.target_topic, delivery.partition.value_or(0)};
}

/// Collects the edges of the graph. An edge leads from a record to one that must follow it.
///
/// The first vertices are the records. Any further ones are helper vertices, which `link_by_time` adds.
class GraphBuilder {
 public:
  explicit GraphBuilder(std::span<const RecordHistory> records)
      : vertex_count{records.size()}, records_{records} {}

  void link_partitions(HappensBefore::Scope scope) {
    std::map<std::pair<std::pair<std::int32_t, Instant>, Destination>, Vertex> last;
    for (Vertex record = 0; record < records_.size(); ++record) {
      if (scope == HappensBefore::Scope::target_partition && !records_[record].arrived()) continue;
      const Destination target = destination_of(records_[record], scope);
      const auto [entry, first] = last.try_emplace({log_of(records_[record]), target}, record);
      if (!first) edges.emplace_back(std::exchange(entry->second, record), record);
    }
  }

  void link_keys() {
    std::map<Instant, std::unordered_map<std::string_view, std::size_t>> slots;  // By incarnation.
    std::vector<std::vector<Vertex>> by_key;
    for (Vertex record = 0; record < records_.size(); ++record) {
      const std::optional<InternedString>& key = produced_of(record).key;
      if (!key) continue;
      const auto [entry, first] =
          slots[records_[record].source_deleted].try_emplace(key->str(), by_key.size());
      if (first) by_key.emplace_back();
      by_key[entry->second].push_back(record);
    }
    for (const std::vector<Vertex>& of_key : by_key) link_key(of_key);
  }

  void link_schedules(HappensBefore::Scope scope) {
    for (const std::vector<Vertex>& sequence : ordered_schedules(records_, scope)) {
      for (std::size_t i = 1; i < sequence.size(); ++i) edges.emplace_back(sequence[i - 1], sequence[i]);
    }
  }

  std::vector<std::pair<Vertex, Vertex>> edges;
  std::size_t vertex_count;

 private:
  [[nodiscard]] const Produced& produced_of(Vertex record) const { return *records_[record].produced; }

  /// Links the records of one key. Within a partition, offset order decides. Records in different partitions,
  /// as after an expansion, are related by when they were sent and by an ordered producer's calls.
  void link_key(const std::vector<Vertex>& of_key) {
    for (std::size_t i = 1; i < of_key.size(); ++i) {
      if (produced_of(of_key[i - 1]).partition == produced_of(of_key[i]).partition) {
        edges.emplace_back(of_key[i - 1], of_key[i]);
      }
    }
    if (produced_of(of_key.front()).partition == produced_of(of_key.back()).partition) return;
    std::set<std::int32_t> counts;
    for (const Vertex record : of_key) counts.insert(produced_of(record).partitions);
    for (const std::int32_t count : counts) link_by_time(of_key, count);
    link_by_call(of_key);
  }

  /// Links an ordered producer's records in the order of the calls. Calls that the brokers appended out of
  /// order get no edge, because that edge could close a cycle. The `order` check reports those calls
  /// separately.
  void link_by_call(std::vector<Vertex> of_key) {
    std::ranges::sort(of_key, {}, [&](Vertex record) { return produced_of(record).id; });
    for (std::size_t i = 1; i < of_key.size(); ++i) {
      const std::optional<SendOrder>& earlier = produced_of(of_key[i - 1]).send_order;
      const std::optional<SendOrder>& later = produced_of(of_key[i]).send_order;
      if (earlier && later && earlier->producer == later->producer && earlier->appended < later->appended) {
        edges.emplace_back(of_key[i - 1], of_key[i]);
      }
    }
  }

  /// Makes a record A precede a record B if A was acknowledged before B was sent, B's producer knew of
  /// `count` partitions, and A's producer knew of no more than that. The last condition exempts stale
  /// producers.
  ///
  /// An edge for each such pair would take quadratic space. So each acknowledgement gets a helper vertex, and
  /// the helpers are chained in order of time. A links to the helper for its acknowledgement, and B is linked
  /// from the last helper before B was sent.
  void link_by_time(const std::vector<Vertex>& of_key, std::int32_t count) {
    std::vector<std::tuple<Instant, bool, Vertex>>
        moments;  // On a tie, a send sorts before an acknowledgement.
    for (const Vertex record : of_key) {
      if (produced_of(record).partitions == count)
        moments.emplace_back(produced_of(record).sent, false, record);
      if (produced_of(record).partitions <= count) moments.emplace_back(produced_of(record).t, true, record);
    }
    std::ranges::sort(moments);
    Vertex latest = no_vertex;
    for (const auto& [time, is_acknowledgement, record] : moments) {
      const Vertex next = is_acknowledgement ? vertex_count++ : record;
      if (latest != no_vertex) edges.emplace_back(latest, next);
      if (!is_acknowledgement) continue;
      edges.emplace_back(record, next);
      latest = next;
    }
  }

  std::span<const RecordHistory> records_;
};

}  // namespace

std::vector<std::vector<std::size_t>> ordered_schedules(std::span<const RecordHistory> records,
                                                        HappensBefore::Scope scope) {
  std::map<std::tuple<std::pair<std::int32_t, Instant>, std::optional<std::string_view>, Destination>,
           std::size_t>
      slots;
  std::vector<std::vector<std::size_t>> sequences;
  for (std::size_t record = 0; record < records.size(); ++record) {
    if (!records[record].is_ordered()) continue;
    const Produced& produced = *records[record].produced;
    const auto [entry, first] =
        records[record].route->ordering == Ordering::partition
            ? slots.try_emplace(
                  {log_of(records[record]), std::nullopt, destination_of(records[record], scope)},
                  sequences.size())
            : slots.try_emplace(
                  {log_of(records[record]),
                   produced.key ? std::optional<std::string_view>{produced.key->str()} : std::nullopt,
                   {}},
                  sequences.size());
    if (first) sequences.emplace_back();
    sequences[entry->second].push_back(record);
  }
  for (std::vector<std::size_t>& sequence : sequences)
    std::ranges::stable_sort(sequence, {}, [&](std::size_t record) { return records[record].due; });
  return sequences;
}

struct HappensBefore::Graph {
  boost::compressed_sparse_row_graph<> links;
};

HappensBefore::HappensBefore(std::span<const RecordHistory> records, Ordering ordering, Scope scope)
    : record_count_{records.size()} {
  GraphBuilder builder{records};
  if (!records.empty() && records.front().route->scheduled) {
    if (ordering != Ordering::none) builder.link_schedules(scope);
  } else if (ordering == Ordering::partition) {
    builder.link_partitions(scope);
  } else if (ordering == Ordering::key) {
    builder.link_keys();
  }
  graph_ = std::make_unique<Graph>(Graph{{boost::edges_are_unsorted_multi_pass, builder.edges.begin(),
                                          builder.edges.end(), builder.vertex_count}});
}

HappensBefore::~HappensBefore() = default;

std::vector<std::size_t> HappensBefore::heaviest_ancestors(std::span<const std::int64_t> weights) const {
  const auto& links = graph_->links;
  std::vector<Vertex> reverse_order;
  std::vector<boost::default_color_type> colours(num_vertices(links));
  boost::topological_sort(links, std::back_inserter(reverse_order), boost::color_map(colours.data()));

  std::vector<Vertex> heaviest(num_vertices(links), no_vertex);
  std::iota(heaviest.begin(), heaviest.begin() + static_cast<std::ptrdiff_t>(record_count_), 0);
  for (const Vertex from : reverse_order | std::views::reverse) {
    for (const Vertex to : boost::make_iterator_range(adjacent_vertices(from, links))) {
      if (heaviest[to] == no_vertex || weights[heaviest[from]] > weights[heaviest[to]]) {
        heaviest[to] = heaviest[from];
      }
    }
  }
  heaviest.resize(record_count_);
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
    if (vertex < record_count_) chain.push_back(vertex);
  }
  std::ranges::reverse(chain);
  return chain;
}

}  // namespace tarry::props
