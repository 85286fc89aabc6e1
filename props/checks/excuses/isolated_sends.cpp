#include "props/checks/excuses/isolated_sends.hpp"

#include <algorithm>

namespace tarry::props {

IsolatedSends::IsolatedSends(std::span<const RecordHistory> records, Duration start_producer) {
  for (const RecordHistory& record : records) {
    const auto& key = record.produced->key;
    const Instant finished = record.finished();
    const bool is_given_up = record.arrived() ? !record.delivered() : record.dropped != never;
    if (record.route->target != Target::kafka || !key || !is_given_up) continue;
    obstacles_[key->str()].try_emplace(
        finished, Obstacle{Obstacle::Kind::isolated_send, finished, never, start_producer});
  }
  for (const RecordHistory& record : records) {
    const auto& key = record.produced->key;
    const auto of_key = key && record.delivered() ? obstacles_.find(key->str()) : obstacles_.end();
    if (of_key == obstacles_.end()) continue;
    const auto later = of_key->second.upper_bound(record.finished());
    if (later == of_key->second.begin()) continue;
    Instant& end = std::prev(later)->second.end;
    end = std::min(end, record.finished());
  }
}

Excuse IsolatedSends::excuse_for(const RecordHistory& record) const {
  const auto& key = record.produced->key;
  const auto of_key = key ? obstacles_.find(key->str()) : obstacles_.end();
  if (of_key == obstacles_.end()) return {record.ready};
  const auto later = of_key->second.lower_bound(record.ready);
  if (later == of_key->second.begin()) return {record.ready};
  const Obstacle& obstacle = std::prev(later)->second;
  return obstacle.end < record.ready ? Excuse{record.ready}
                                     : Excuse{record.ready + obstacle.allowance, &obstacle};
}

}  // namespace tarry::props
