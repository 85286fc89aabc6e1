#pragma once

#include "sim/protocol/messages/common.hpp"

// The requests by which a client finds its way around the cluster.
namespace tarry::sim::protocol {

struct ApiVersions {
  static constexpr Api api{18, 0, 4, 3};

  std::string software_name = "unknown";
  std::string software_version = "unknown";

  void fields(Fields& f) { f.since(3, software_name, software_version); }

  struct Range {
    ApiKey key{};
    Version min = 0;
    Version max = 0;

    void fields(Fields& f) { f.always(key, min, max); }
  };

  struct Response {
    Error error = Error::none;
    std::vector<Range> apis{};

    void fields(Fields& f) { f.always(error, apis).since(1, no_throttle()); }
  };
};

struct BrokerAddress {
  BrokerId id = no_broker;
  std::string host{};
  std::int32_t port = -1;
};

struct Metadata {
  static constexpr Api api{3, 0, 13, 9};

  struct TopicName {
    NullableString name{};
    Uuid id{};

    void fields(Fields& f) { f.since(10, id).always(name); }
  };

  /// Null stands for all topics. In version 0, so does empty.
  std::optional<std::vector<TopicName>> topics{};
  bool allow_auto_create = true;

  void fields(Fields& f) {
    // The last two ask for authorized operations.
    f.always(topics).since(4, allow_auto_create).between(8, 10, false).since(8, false);
  }

  struct Broker : BrokerAddress {
    void fields(Fields& f) { f.always(id, host, port).since(1, no_text()); }
  };

  struct Partition {
    Error error = Error::none;
    std::int32_t index = 0;
    BrokerId leader = no_broker;
    std::int32_t leader_epoch = -1;
    std::vector<BrokerId> replicas{};
    std::vector<BrokerId> in_sync{};
    std::vector<BrokerId> offline{};

    void fields(Fields& f) {
      f.always(error, index, leader).since(7, leader_epoch).always(replicas, in_sync).since(5, offline);
    }
  };

  struct Topic {
    Error error = Error::none;
    NullableString name{};
    Uuid id{};
    std::vector<Partition> partitions{};
    bool is_internal = false;

    void fields(Fields& f) {
      f.always(error, name).since(10, id).since(1, is_internal).always(partitions);
      f.since(8, no_authorized_operations());
    }
  };

  struct Response {
    std::vector<Broker> brokers{};
    NullableString cluster_id{};
    BrokerId controller = no_broker;
    std::vector<Topic> topics{};

    void fields(Fields& f) {
      f.since(3, no_throttle()).always(brokers).since(2, cluster_id).since(1, controller).always(topics);
      f.between(8, 10, no_authorized_operations()).since(13, Error::none);
    }
  };
};

struct DescribeCluster {
  static constexpr Api api{60, 0, 2, 0};
  static constexpr std::int8_t broker_endpoints = 1;

  bool include_fenced = false;

  void fields(Fields& f) { f.always(false).since(1, std::int8_t{broker_endpoints}).since(2, include_fenced); }

  struct Broker : BrokerAddress {
    bool is_fenced = false;

    void fields(Fields& f) { f.always(id, host, port, no_text()).since(2, is_fenced); }
  };

  struct Response {
    std::string cluster_id{};
    BrokerId controller = no_broker;
    std::vector<Broker> brokers{};

    void fields(Fields& f) {
      f.always(no_throttle(), Error::none, no_text()).since(1, std::int8_t{broker_endpoints});
      f.always(cluster_id, controller, brokers, no_authorized_operations());
    }
  };
};

struct FindCoordinator {
  static constexpr Api api{10, 0, 6, 3};
  static constexpr Version first_batched_version = 4;

  enum class KeyType : std::int8_t { group, transaction };

  KeyType key_type = KeyType::group;
  std::vector<std::string> keys{};

  void fields(Fields& f) {
    if (f.version() < first_batched_version) f.always(only_element(keys));
    f.since(1, key_type).since(first_batched_version, keys);
  }

  struct Coordinator {
    std::string key{};
    Error error = Error::none;
    BrokerAddress broker{};

    void fields(Fields& f) { f.always(key, broker.id, broker.host, broker.port, error, no_text()); }
  };

  struct Response {
    std::vector<Coordinator> coordinators{};

    void fields(Fields& f) {
      if (f.since(1, no_throttle()).version() >= first_batched_version) {
        f.always(coordinators);
        return;
      }
      auto& [key, error, broker] = only_element(coordinators);
      f.always(error).since(1, no_text()).always(broker.id, broker.host, broker.port);
    }
  };
};

}  // namespace tarry::sim::protocol
