#pragma once

#include "sim/protocol/messages/common.hpp"

// The requests that list, describe and delete groups.
namespace tarry::sim::protocol {

struct ListGroups {
  static constexpr Api api{16, 0, 5, 3};

  std::vector<std::string> states{};  ///< Empty stands for all, here and in the next.
  std::vector<std::string> types{};

  void fields(Fields& f) { f.since(4, states).since(5, types); }

  struct Group {
    std::string name{};
    std::string protocol_type{};
    std::string state{};
    std::string type{};

    void fields(Fields& f) { f.always(name, protocol_type).since(4, state).since(5, type); }
  };

  struct Response {
    Error error = Error::none;
    std::vector<Group> groups{};

    void fields(Fields& f) { f.since(1, no_throttle()).always(error, groups); }
  };
};

struct DescribeGroups {
  static constexpr Api api{15, 0, 6, 5};

  std::vector<std::string> groups{};

  void fields(Fields& f) { f.always(groups).since(3, /*include_authorized_operations=*/false); }

  struct Member {
    std::string id{};
    NullableString instance{};
    std::string client_id{};
    std::string client_host{};
    Blob metadata{};
    Blob assignment{};

    void fields(Fields& f) {
      f.always(id).since(4, instance).always(client_id, client_host, metadata, assignment);
    }
  };

  struct Group {
    std::string name{};
    Error error = Error::none;
    std::string state{};
    std::string protocol_type{};
    std::string protocol{};
    std::vector<Member> members{};

    void fields(Fields& f) {
      f.always(error).since(6, no_text()).always(name, state, protocol_type, protocol, members);
      f.since(3, no_authorized_operations());
    }
  };

  struct Response {
    std::vector<Group> groups{};

    void fields(Fields& f) { f.since(1, no_throttle()).always(groups); }
  };
};

struct ConsumerGroupDescribe {
  static constexpr Api api{69, 0, 1, 0};

  std::vector<std::string> groups{};

  void fields(Fields& f) { f.always(groups, /*include_authorized_operations=*/false); }

  struct Topic {
    Uuid id{};
    std::string name{};
    std::vector<std::int32_t> partitions{};

    void fields(Fields& f) { f.always(id, name, partitions); }
  };

  struct Assignment {
    std::vector<Topic> topics{};

    void fields(Fields& f) { f.always(topics); }
  };

  struct Member {
    static constexpr std::int8_t consumer_protocol = 1;

    std::string id{};
    NullableString instance{};
    std::int32_t epoch = 0;
    std::string client_id{};
    std::string client_host{};
    std::vector<std::string> topics{};
    NullableString topic_regex{};
    Assignment assignment{};
    Assignment target{};

    void fields(Fields& f) {
      f.always(id, instance, /*rack=*/no_text(), epoch, client_id, client_host, topics, topic_regex);
      f.always(assignment, target).since(1, std::int8_t{consumer_protocol});
    }
  };

  struct Group {
    std::string name{};
    Error error = Error::none;
    std::string state{};
    std::int32_t epoch = 0;
    std::int32_t assignment_epoch = 0;
    std::string assignor{};
    std::vector<Member> members{};

    void fields(Fields& f) {
      f.always(error, no_text(), name, state, epoch, assignment_epoch, assignor, members,
               no_authorized_operations());
    }
  };

  struct Response {
    std::vector<Group> groups{};

    void fields(Fields& f) { f.always(no_throttle(), groups); }
  };
};

struct DeleteGroups {
  static constexpr Api api{42, 0, 2, 2};

  std::vector<std::string> groups{};

  void fields(Fields& f) { f.always(groups); }

  struct Result {
    std::string name{};
    Error error = Error::none;

    void fields(Fields& f) { f.always(name, error); }
  };

  struct Response {
    std::vector<Result> groups{};

    void fields(Fields& f) { f.always(no_throttle(), groups); }
  };
};

}  // namespace tarry::sim::protocol
