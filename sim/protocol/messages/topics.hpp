#pragma once

#include "sim/protocol/messages/common.hpp"

// The requests that manage topics.
namespace tarry::sim::protocol {

struct ConfigValue {
  std::string name{};
  NullableString value{};

  void fields(Fields& f) { f.always(name, value); }
};

enum class ConfigSource : std::int8_t { topic = 1, static_broker = 4, default_value = 5 };

struct CreateTopics {
  static constexpr Api api{19, 2, 7, 5};

  struct Assignment {
    std::int32_t partition = 0;
    std::vector<BrokerId> replicas{};

    void fields(Fields& f) { f.always(partition, replicas); }
  };

  struct Topic {
    std::string name{};
    std::int32_t partitions = -1;  ///< -1 stands for the broker's default, here and in the next.
    std::int16_t replication_factor = -1;
    std::vector<ConfigValue> configs{};
    std::vector<Assignment> assignments{};

    void fields(Fields& f) { f.always(name, partitions, replication_factor, assignments, configs); }
  };

  std::vector<Topic> topics{};
  bool validate_only = false;

  void fields(Fields& f) { f.always(topics, Milliseconds{30'000}, validate_only); }

  struct Config {
    std::string name{};
    NullableString value{};
    ConfigSource source = ConfigSource::default_value;

    void fields(Fields& f) { f.always(name, value, /*read_only=*/false, source, /*is_sensitive=*/false); }
  };

  struct Result {
    std::string name{};
    Error error = Error::none;
    NullableString message{};
    Uuid id{};
    std::int32_t partitions = -1;
    std::int16_t replication_factor = -1;
    std::optional<std::vector<Config>> configs{};

    void fields(Fields& f) {
      f.always(name).since(7, id).always(error, message).since(5, partitions, replication_factor, configs);
    }
  };

  struct Response {
    std::vector<Result> topics{};

    void fields(Fields& f) { f.always(no_throttle(), topics); }
  };
};

struct DeleteTopics {
  static constexpr Api api{20, 1, 6, 4};

  struct Topic {
    NullableString name{};
    Uuid id{};

    void fields(Fields& f) { f.always(name, id); }
  };

  std::vector<std::string> names{};  ///< Before version 6.
  std::vector<Topic> topics{};

  void fields(Fields& f) { f.before(6, names).since(6, topics).always(Milliseconds{30'000}); }

  struct Result {
    NullableString name{};
    Uuid id{};
    Error error = Error::none;

    void fields(Fields& f) { f.always(name).since(6, id).always(error).since(5, no_text()); }
  };

  struct Response {
    std::vector<Result> topics{};

    void fields(Fields& f) { f.always(no_throttle(), topics); }
  };
};

struct CreatePartitions {
  static constexpr Api api{37, 0, 3, 2};

  struct Assignment {
    std::vector<BrokerId> replicas{};

    void fields(Fields& f) { f.always(replicas); }
  };

  struct Topic {
    std::string name{};
    std::int32_t partitions = 0;
    std::optional<std::vector<Assignment>> assignments{};

    void fields(Fields& f) { f.always(name, partitions, assignments); }
  };

  std::vector<Topic> topics{};
  bool validate_only = false;

  void fields(Fields& f) { f.always(topics, Milliseconds{30'000}, validate_only); }

  struct Result {
    std::string name{};
    Error error = Error::none;
    NullableString message{};

    void fields(Fields& f) { f.always(name, error, message); }
  };

  struct Response {
    std::vector<Result> topics{};

    void fields(Fields& f) { f.always(no_throttle(), topics); }
  };
};

enum class ResourceType : std::int8_t { topic = 2, broker = 4 };

struct DescribeConfigs {
  static constexpr Api api{32, 1, 4, 4};

  struct Resource {
    ResourceType type = ResourceType::topic;
    std::string name{};
    std::optional<std::vector<std::string>> keys{};  ///< Null or empty stands for all.

    void fields(Fields& f) { f.always(type, name, keys); }
  };

  std::vector<Resource> resources{};

  void fields(Fields& f) {
    f.always(resources, /*include_synonyms=*/false).since(3, /*include_documentation=*/false);
  }

  struct Synonym {
    ConfigValue config{};
    ConfigSource source = ConfigSource::default_value;

    void fields(Fields& f) { f.always(config.name, config.value, source); }
  };

  struct Config {
    CreateTopics::Config setting{};

    void fields(Fields& f) {
      setting.fields(f);
      f.always(std::vector<Synonym>{}).since(3, /*type=*/std::int8_t{0}, /*documentation=*/no_text());
    }
  };

  struct Result {
    ResourceType type = ResourceType::topic;
    std::string name{};
    Error error = Error::none;
    std::vector<Config> configs{};

    void fields(Fields& f) { f.always(error, no_text(), type, name, configs); }
  };

  struct Response {
    std::vector<Result> resources{};

    void fields(Fields& f) { f.always(no_throttle(), resources); }
  };
};

}  // namespace tarry::sim::protocol
