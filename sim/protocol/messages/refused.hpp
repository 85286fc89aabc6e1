#pragma once

#include "sim/protocol/messages/topics.hpp"

// Requests that the simulated cluster does not carry out, but answers with an error. Each has only the
// fields that such an answer needs.
namespace tarry::sim::protocol {

struct SaslHandshake {
  static constexpr Api api{17, 0, 1, no_version};

  std::string mechanism{};

  void fields(Fields& f) { f.always(mechanism); }

  struct Response {
    Error error = Error::none;

    void fields(Fields& f) { f.always(error, /*mechanisms=*/std::vector<std::string>{}); }
  };
};

/// An ACL, or a filter for ACLs.
struct Acl {
  std::int8_t resource_type = 1;  ///< In a filter, 1 stands for any, here and in the other numbers.
  NullableString resource{};
  std::int8_t pattern_type = 1;
  NullableString principal{};
  NullableString host{};
  std::int8_t operation = 1;
  std::int8_t permission = 1;

  void fields(Fields& f) {
    f.always(resource_type, resource, pattern_type, principal, host, operation, permission);
  }
};

struct Refusal {
  Error error = Error::none;
  NullableString message{};

  void fields(Fields& f) { f.always(error, message); }
};

/// A refusal that is followed by an empty list of what was found.
struct RefusedSearch {
  Refusal refusal{};

  void fields(Fields& f) { f.always(refusal.error, refusal.message, std::vector<std::int8_t>{}); }
};

template <typename Result>
struct ResultsResponse {
  std::vector<Result> results{};

  void fields(Fields& f) { f.always(no_throttle(), results); }
};

struct DescribeAcls {
  static constexpr Api api{29, 1, 3, 2};

  Acl filter{};

  void fields(Fields& f) { filter.fields(f); }

  struct Response {
    RefusedSearch result{};

    void fields(Fields& f) { result.fields(f.always(no_throttle())); }
  };
};

struct CreateAcls {
  static constexpr Api api{30, 1, 3, 2};

  std::vector<Acl> acls{};

  void fields(Fields& f) { f.always(acls); }

  using Response = ResultsResponse<Refusal>;
};

struct DeleteAcls {
  static constexpr Api api{31, 1, 3, 2};

  std::vector<Acl> filters{};

  void fields(Fields& f) { f.always(filters); }

  using Response = ResultsResponse<RefusedSearch>;
};

template <typename Change>
struct ConfigChanges {
  struct Resource {
    ResourceType type = ResourceType::topic;
    std::string name{};
    std::vector<Change> changes{};

    void fields(Fields& f) { f.always(type, name, changes); }
  };

  std::vector<Resource> resources{};

  void fields(Fields& f) { f.always(resources, /*validate_only=*/false); }

  struct Result {
    Refusal refusal{};
    ResourceType type = ResourceType::topic;
    std::string name{};

    void fields(Fields& f) { f.always(refusal.error, refusal.message, type, name); }
  };

  using Response = ResultsResponse<Result>;
};

struct AlterConfigs : ConfigChanges<ConfigValue> {
  static constexpr Api api{33, 0, 2, 2};
};

struct ConfigOperation {
  ConfigValue config{};

  void fields(Fields& f) { f.always(config.name, /*operation=*/std::int8_t{0}, config.value); }
};

struct IncrementalAlterConfigs : ConfigChanges<ConfigOperation> {
  static constexpr Api api{44, 0, 1, 1};
};

struct OffsetDelete {
  static constexpr Api api{47, 0, 0, no_version};

  std::string group{};
  ByTopic<std::int32_t> topics{};

  void fields(Fields& f) { f.always(group, topics); }

  struct Response {
    Error error = Error::none;

    void fields(Fields& f) { f.always(error, no_throttle(), ByTopic<PartitionError>{}); }
  };
};

}  // namespace tarry::sim::protocol
