#pragma once

#include "sim/protocol/messages/common.hpp"

// The requests of the classic group protocol, in which a member assigns the partitions.
namespace tarry::sim::protocol {

struct JoinGroup {
  static constexpr Api api{11, 0, 9, 6};

  struct Protocol {
    std::string name{};
    Blob metadata{};

    void fields(Fields& f) { f.always(name, metadata); }
    bool operator==(const Protocol&) const = default;
  };

  std::string group{};
  Milliseconds session_timeout{};
  Milliseconds rebalance_timeout{-1};
  std::string member{};
  NullableString instance{};  ///< A static member's `group.instance.id`.
  std::string protocol_type{};
  std::vector<Protocol> protocols{};

  void fields(Fields& f) {
    f.always(group, session_timeout).since(1, rebalance_timeout).always(member).since(5, instance);
    f.always(protocol_type, protocols).since(8, /*reason=*/no_text());
  }

  struct Member {
    std::string id{};
    NullableString instance{};
    Blob metadata{};

    void fields(Fields& f) { f.always(id).since(5, instance).always(metadata); }
  };

  struct Response {
    Error error = Error::none;
    std::string member{};
    std::int32_t generation = -1;
    NullableString protocol_type{};
    NullableString protocol{};
    std::string leader{};
    bool skip_assignment = false;
    std::vector<Member> members{};  ///< Only the leader gets them.

    void fields(Fields& f) {
      if (f.version() < 7 && !protocol) protocol = "";
      f.since(2, no_throttle()).always(error, generation).since(7, protocol_type).always(protocol, leader);
      f.since(9, skip_assignment).always(member, members);
    }
  };
};

struct SyncGroup {
  static constexpr Api api{14, 0, 5, 4};

  struct Assignment {
    std::string member{};
    Blob assignment{};

    void fields(Fields& f) { f.always(member, assignment); }
  };

  std::string group{};
  std::int32_t generation = -1;
  std::string member{};
  NullableString instance{};
  std::vector<Assignment> assignments{};  ///< Only the leader sends them.
  NullableString protocol_type{};
  NullableString protocol{};

  void fields(Fields& f) {
    f.always(group, generation, member)
        .since(3, instance)
        .since(5, protocol_type, protocol)
        .always(assignments);
  }

  struct Response {
    Error error = Error::none;
    Blob assignment{};
    NullableString protocol_type{};
    NullableString protocol{};

    void fields(Fields& f) {
      f.since(1, no_throttle()).always(error).since(5, protocol_type, protocol).always(assignment);
    }
  };
};

struct Heartbeat {
  static constexpr Api api{12, 0, 4, 4};

  std::string group{};
  std::int32_t generation = -1;
  std::string member{};
  NullableString instance{};

  void fields(Fields& f) { f.always(group, generation, member).since(3, instance); }

  struct Response {
    Error error = Error::none;

    void fields(Fields& f) { f.since(1, no_throttle()).always(error); }
  };
};

struct LeaveGroup {
  static constexpr Api api{13, 0, 5, 4};
  static constexpr Version first_batched_version = 3;

  struct Member {
    std::string id{};
    NullableString instance{};

    void fields(Fields& f) { f.always(id, instance).since(5, /*reason=*/no_text()); }
  };

  std::string group{};
  std::vector<Member> members{};

  void fields(Fields& f) {
    f.always(group).since(first_batched_version, members);
    if (f.version() < first_batched_version) f.always(only_element(members).id);
  }

  struct Result {
    Member member{};
    Error error = Error::none;

    void fields(Fields& f) { f.always(member.id, member.instance, error); }
  };

  struct Response {
    Error error = Error::none;
    std::vector<Result> members{};

    void fields(Fields& f) { f.since(1, no_throttle()).always(error).since(first_batched_version, members); }
  };
};

/// What a consumer puts in `JoinGroup::Protocol::metadata`, after a version of its own. Later fields are left
/// out.
struct Subscription {
  std::vector<std::string> topics{};
  ByTopic<std::int32_t> owned{};

  void fields(Fields& f) { f.always(topics, /*user_data=*/Blob{}).since(1, owned); }
};

/// The same, for `SyncGroup::Assignment::assignment`.
struct MemberAssignment {
  ByTopic<std::int32_t> topics{};

  void fields(Fields& f) { f.always(topics, /*user_data=*/Blob{}); }
};

/// Reads one of those two. A group that is not of consumers may put anything there, which gives an empty
/// result.
template <typename Embedded>
Embedded decode_embedded(const Blob& blob) {
  try {
    Decoder in{blob.bytes};
    Embedded embedded;
    Fields{in, in.read<Version>(), /*flexible=*/false}.always(embedded);
    return embedded;
  } catch (const MalformedMessage&) {
    return {};
  }
}

}  // namespace tarry::sim::protocol
