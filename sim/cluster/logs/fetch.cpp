// A Fetch is held until it has `min_bytes` to return, or an error, or its wait is over. It gets as many whole
// batches as fit its limits, and exceeds them only for the very first batch. The brokers create no fetch
// sessions, which Kafka is also free not to do.

#include "sim/cluster/logs/requests.hpp"

namespace tarry::sim {
namespace {

using protocol::Fetch;

class FetchHandler {
 public:
  FetchHandler(Logs& logs, const Caller& caller, const Fetch& request)
      : logs_{&logs}, caller_{&caller}, request_{&request} {}

  Fetch::Response answer() {
    const Instant deadline = Brokers::now() + request_->max_wait;
    while (!is_ready() && logs_->await_change(caller_->broker, deadline)) {
    }
    std::size_t partitions = 0;
    for (const Topic& topic : request_->topics) partitions += topic.partitions.size();
    shares_.reserve(partitions);
    Fetch::Response response{
        answer_each(request_->topics, std::bind_front(&FetchHandler::choose_batches, this))};
    if (!entries_.empty()) fill_in_batches(response);
    return response;
  }

 private:
  using Topic = protocol::TopicOf<Fetch::Partition, Fetch::first_version_by_id>;

  /// What one partition of the response is to get.
  struct Share {
    std::size_t batches = 0;
    std::string topic{};
    std::int64_t begin = 0;
  };

  [[nodiscard]] Logs::Lookup look_up(const Topic& topic, const Fetch::Partition& asked) const {
    const bool by_id = caller_->version >= Fetch::first_version_by_id;
    LogTopic* found = by_id ? logs_->find(topic.id) : logs_->find(topic.name);
    if (by_id && found == nullptr) return {Error::unknown_topic_id};
    const Logs::Lookup place =
        Logs::at_leader(found, asked.index, caller_->broker, asked.current_leader_epoch);
    if (place.error != Error::none) return place;
    const PartitionLog& log = place.partition->log;
    return asked.offset < log.start_offset() || asked.offset > log.end_offset()
               ? Logs::Lookup{Error::offset_out_of_range}
               : place;
  }

  [[nodiscard]] bool is_ready() const {
    std::int64_t bytes = 0;
    for (const Topic& topic : request_->topics) {
      for (const Fetch::Partition& asked : topic.partitions) {
        const Logs::Lookup place = look_up(topic, asked);
        if (place.error != Error::none) return true;
        const PartitionLog& log = place.partition->log;
        const std::int64_t limit = bytes + std::max(asked.max_bytes, 1);
        for (const PartitionLog::Entry& entry :
             log.entries(asked.offset, log.readable_end(request_->isolation))) {
          bytes += entry.bytes;
          if (bytes >= request_->min_bytes) return true;
          if (bytes >= limit) break;
        }
      }
    }
    return request_->topics.empty() || request_->min_bytes <= 0 || request_->max_wait <= Duration::zero();
  }

  Fetch::Result choose_batches(const Topic& topic, const Fetch::Partition& asked) {
    Share& share = shares_.emplace_back();
    const Logs::Lookup place = look_up(topic, asked);
    if (place.error != Error::none) return {asked.index, place.error};
    const PartitionLog& log = place.partition->log;
    std::int64_t room = std::min<std::int64_t>(asked.max_bytes, room_);
    for (const PartitionLog::Entry& entry :
         log.entries(asked.offset, log.readable_end(request_->isolation))) {
      if (entry.bytes > room && !entries_.empty()) break;
      entries_.push_back(entry);
      ++share.batches;
      room -= entry.bytes;
      room_ -= entry.bytes;
    }

    Fetch::Result result{asked.index, Error::none, log.end_offset(), log.stable_offset(), log.start_offset()};
    if (share.batches == 0) return result;
    share.topic = place.topic->name;
    share.begin = asked.offset;
    if (request_->isolation == protocol::IsolationLevel::read_committed) {
      auto& listed = result.aborted.emplace();
      for (const auto& aborted : log.aborted(asked.offset, entries_.back().end_offset))
        listed.push_back({aborted.producer, aborted.first_offset});
    }
    return result;
  }

  void fill_in_batches(Fetch::Response& response) {
    const std::vector<std::string> batches = logs_->read(entries_);
    auto share = shares_.begin();
    std::size_t next = 0;
    for (auto& topic : response.topics) {
      for (Fetch::Result& result : topic.partitions) {
        for (const std::size_t end = next + share->batches; next < end; ++next)
          result.batches.bytes += batches[next];
        if (share->batches > 0) {
          logs_->brokers().observer().fetched(caller_->client, share->topic, result.index, share->begin,
                                              entries_[next - 1].end_offset);
        }
        ++share;
      }
    }
  }

  /// The broker's own `fetch.max.bytes`.
  static constexpr std::int64_t max_response_bytes = 55 << 20;

  Logs* logs_;
  const Caller* caller_;
  const Fetch* request_;
  std::int64_t room_ = std::min<std::int64_t>(request_->max_bytes, max_response_bytes);
  std::vector<PartitionLog::Entry> entries_;
  std::vector<Share> shares_;
};

}  // namespace

Fetch::Response fetch(Logs& logs, const Caller& caller, const Fetch& request) {
  if (request.session_epoch > 0) return {.error = Error::fetch_session_id_not_found};
  return FetchHandler{logs, caller, request}.answer();
}

}  // namespace tarry::sim
