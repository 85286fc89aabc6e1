#pragma once

#include "sim/protocol/messages/common.hpp"

// The requests that write and read partitions.
namespace tarry::sim::protocol {

struct Produce {
  static constexpr Api api{0, 3, 11, 9};

  struct Partition {
    std::int32_t index = 0;
    Blob batches{};

    void fields(Fields& f) { f.always(index, batches); }
  };

  NullableString transactional_id{};
  std::int16_t acks = -1;
  ByTopic<Partition> topics{};

  void fields(Fields& f) { f.always(transactional_id, acks, Milliseconds{30'000}, topics); }

  struct RecordError {
    std::int32_t index = 0;

    void fields(Fields& f) { f.always(index, no_text()); }
  };

  struct Result {
    std::int32_t index = 0;
    Error error = Error::none;
    std::int64_t base_offset = -1;
    std::int64_t log_append_time = -1;
    std::int64_t log_start = -1;
    std::vector<RecordError> record_errors{};

    void fields(Fields& f) {
      f.always(index, error, base_offset, log_append_time)
          .since(5, log_start)
          .since(8, record_errors, no_text());
    }
  };

  struct Response {
    ByTopic<Result> topics{};
    Milliseconds throttle{};

    void fields(Fields& f) { f.always(topics, throttle); }
  };
};

struct Fetch {
  static constexpr Api api{1, 4, 17, 12};
  static constexpr Version first_version_by_id = 13;

  struct Partition {
    std::int32_t index = 0;
    std::int64_t offset = 0;
    std::int32_t max_bytes = INT32_MAX;
    std::int32_t current_leader_epoch = -1;

    void fields(Fields& f) {
      f.always(index).since(9, current_leader_epoch).always(offset);
      // The last fetched epoch and the log's start, which only a follower sends.
      f.since(12, std::int32_t{-1}).since(5, std::int64_t{-1}).always(max_bytes);
    }
  };

  Milliseconds max_wait{};
  std::int32_t min_bytes = 1;
  std::int32_t max_bytes = INT32_MAX;
  IsolationLevel isolation = IsolationLevel::read_uncommitted;
  std::vector<TopicOf<Partition, first_version_by_id>> topics{};
  std::int32_t session_id = 0;
  std::int32_t session_epoch = -1;

  void fields(Fields& f) {
    f.before(15, no_replica()).always(max_wait, min_bytes, max_bytes, isolation);
    f.since(7, session_id, session_epoch).always(topics);
    // The partitions that the session should forget, and the client's rack.
    f.since(7, std::vector<TopicOf<std::int32_t, first_version_by_id>>{}).since(11, std::string{});
  }

  struct AbortedTransaction {
    std::int64_t producer = 0;
    std::int64_t first_offset = 0;

    void fields(Fields& f) { f.always(producer, first_offset); }
  };

  struct Result {
    std::int32_t index = 0;
    Error error = Error::none;
    std::int64_t high_watermark = -1;
    std::int64_t last_stable_offset = -1;
    std::int64_t log_start = -1;
    std::optional<std::vector<AbortedTransaction>> aborted{};
    Blob batches{};

    void fields(Fields& f) {
      f.always(index, error, high_watermark, last_stable_offset).since(5, log_start).always(aborted);
      f.since(11, no_replica()).always(batches);
    }
  };

  struct Response {
    std::vector<TopicOf<Result, first_version_by_id>> topics{};
    Error error = Error::none;
    std::int32_t session_id = 0;

    void fields(Fields& f) { f.always(no_throttle()).since(7, error, session_id).always(topics); }
  };
};

struct ListOffsets {
  static constexpr Api api{2, 1, 7, 6};

  // Timestamps with a meaning of their own.
  static constexpr std::int64_t latest = -1;
  static constexpr std::int64_t earliest = -2;
  static constexpr std::int64_t max_timestamp = -3;

  struct Partition {
    std::int32_t index = 0;
    std::int64_t timestamp = latest;
    std::int32_t current_leader_epoch = -1;

    void fields(Fields& f) { f.always(index).since(4, current_leader_epoch).always(timestamp); }
  };

  IsolationLevel isolation = IsolationLevel::read_uncommitted;
  ByTopic<Partition> topics{};

  void fields(Fields& f) { f.always(no_replica()).since(2, isolation).always(topics); }

  struct Result {
    std::int32_t index = 0;
    Error error = Error::none;
    std::int64_t timestamp = -1;
    std::int64_t offset = -1;
    std::int32_t leader_epoch = -1;

    void fields(Fields& f) { f.always(index, error, timestamp, offset).since(4, leader_epoch); }
  };

  struct Response {
    ByTopic<Result> topics{};

    void fields(Fields& f) { f.since(2, no_throttle()).always(topics); }
  };
};

struct OffsetForLeaderEpoch {
  static constexpr Api api{23, 2, 4, 4};

  struct Partition {
    std::int32_t index = 0;
    std::int32_t current_leader_epoch = -1;
    std::int32_t leader_epoch = 0;

    void fields(Fields& f) { f.always(index, current_leader_epoch, leader_epoch); }
  };

  ByTopic<Partition> topics{};

  void fields(Fields& f) { f.since(3, no_replica()).always(topics); }

  struct Result {
    std::int32_t index = 0;
    Error error = Error::none;
    std::int32_t leader_epoch = -1;
    std::int64_t end_offset = -1;

    void fields(Fields& f) { f.always(error, index, leader_epoch, end_offset); }
  };

  struct Response {
    ByTopic<Result> topics{};

    void fields(Fields& f) { f.always(no_throttle(), topics); }
  };
};

struct DeleteRecords {
  static constexpr Api api{21, 0, 2, 2};

  struct Partition {
    std::int32_t index = 0;
    std::int64_t before_offset = -1;  ///< -1 stands for the end of the log.

    void fields(Fields& f) { f.always(index, before_offset); }
  };

  ByTopic<Partition> topics{};

  void fields(Fields& f) { f.always(topics, Milliseconds{30'000}); }

  struct Result {
    std::int32_t index = 0;
    Error error = Error::none;
    std::int64_t log_start = -1;

    void fields(Fields& f) { f.always(index, log_start, error); }
  };

  struct Response {
    ByTopic<Result> topics{};

    void fields(Fields& f) { f.always(no_throttle(), topics); }
  };
};

}  // namespace tarry::sim::protocol
