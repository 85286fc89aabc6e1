#pragma once

#include "sim/protocol/messages/common.hpp"

// The requests to a transaction coordinator. The versions are those before KIP-890 changed the protocol.
namespace tarry::sim::protocol {

struct InitProducerId {
  static constexpr Api api{22, 0, 5, 2};

  NullableString transactional_id{};
  Milliseconds timeout{};
  ProducerId current{};  ///< Set by a producer that asks for its next epoch.

  void fields(Fields& f) { f.always(transactional_id, timeout).since(3, current.id, current.epoch); }

  struct Response {
    Error error = Error::none;
    ProducerId producer{};

    void fields(Fields& f) { f.always(no_throttle(), error, producer.id, producer.epoch); }
  };
};

struct AddPartitionsToTxn {
  static constexpr Api api{24, 0, 3, 3};

  std::string transactional_id{};
  ProducerId producer{};
  ByTopic<std::int32_t> topics{};

  void fields(Fields& f) { f.always(transactional_id, producer.id, producer.epoch, topics); }

  struct Response {
    ByTopic<PartitionError> topics{};

    void fields(Fields& f) { f.always(no_throttle(), topics); }
  };
};

struct TransactionResponse {
  Error error = Error::none;

  void fields(Fields& f) { f.always(no_throttle(), error); }
};

struct AddOffsetsToTxn {
  static constexpr Api api{25, 0, 4, 3};

  std::string transactional_id{};
  ProducerId producer{};
  std::string group{};

  void fields(Fields& f) { f.always(transactional_id, producer.id, producer.epoch, group); }

  using Response = TransactionResponse;
};

struct EndTxn {
  static constexpr Api api{26, 0, 4, 3};

  std::string transactional_id{};
  ProducerId producer{};
  bool commit = false;

  void fields(Fields& f) { f.always(transactional_id, producer.id, producer.epoch, commit); }

  using Response = TransactionResponse;
};

}  // namespace tarry::sim::protocol
