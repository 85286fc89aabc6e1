#pragma once

#include "sim/protocol/messages/common.hpp"

// The requests that commit and fetch a group's offsets.
namespace tarry::sim::protocol {

/// Who commits. Someone outside the group, such as an admin client, leaves all three as they are.
struct Committer {
  std::int32_t generation = -1;  ///< Under KIP-848, the member's epoch.
  std::string member{};
  NullableString instance{};
};

template <Version FirstVersionWithEpoch>
struct OffsetToCommit {
  std::int32_t index = 0;
  std::int64_t offset = 0;
  NullableString metadata{};
  std::int32_t leader_epoch = -1;

  void fields(Fields& f) {
    f.always(index, offset).since(FirstVersionWithEpoch, leader_epoch).always(metadata);
  }
};

struct OffsetCommit {
  static constexpr Api api{8, 2, 9, 8};

  std::string group{};
  Committer committer{};
  ByTopic<OffsetToCommit<6>> topics{};
  std::int64_t retention_ms = -1;

  void fields(Fields& f) {
    f.always(group, committer.generation, committer.member).since(7, committer.instance);
    f.between(2, 4, retention_ms).always(topics);
  }

  struct Response {
    ByTopic<PartitionError> topics{};

    void fields(Fields& f) { f.since(3, no_throttle()).always(topics); }
  };
};

struct TxnOffsetCommit {
  static constexpr Api api{28, 0, 4, 3};

  std::string transactional_id{};
  std::string group{};
  ProducerId producer{};
  Committer committer{};
  ByTopic<OffsetToCommit<2>> topics{};

  void fields(Fields& f) {
    f.always(transactional_id, group, producer.id, producer.epoch);
    f.since(3, committer.generation, committer.member, committer.instance).always(topics);
  }

  struct Response {
    ByTopic<PartitionError> topics{};

    void fields(Fields& f) { f.always(no_throttle(), topics); }
  };
};

struct OffsetFetch {
  static constexpr Api api{9, 1, 9, 6};
  static constexpr Version first_batched_version = 8;

  struct Group {
    std::string name{};
    std::optional<ByTopic<std::int32_t>> topics{};  ///< Null stands for all that have an offset.
    NullableString member{};
    std::int32_t member_epoch = -1;

    void fields(Fields& f) { f.always(name).since(9, member, member_epoch).always(topics); }
  };

  std::vector<Group> groups{};
  bool require_stable = false;

  void fields(Fields& f) {
    if (f.version() < first_batched_version) only_element(groups).fields(f);
    f.since(first_batched_version, groups).since(7, require_stable);
  }

  struct Offset {
    std::int32_t index = 0;
    Error error = Error::none;
    std::int64_t offset = -1;
    std::int32_t leader_epoch = -1;
    NullableString metadata = "";

    void fields(Fields& f) { f.always(index, offset).since(5, leader_epoch).always(metadata, error); }
  };

  struct Result {
    std::string name{};
    ByTopic<Offset> topics{};
    Error error = Error::none;

    void fields(Fields& f) { f.since(first_batched_version, name).always(topics).since(2, error); }
  };

  struct Response {
    std::vector<Result> groups{};

    void fields(Fields& f) {
      f.since(3, no_throttle()).since(first_batched_version, groups);
      if (f.version() < first_batched_version) only_element(groups).fields(f);
    }
  };
};

}  // namespace tarry::sim::protocol
