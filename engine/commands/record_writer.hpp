#pragma once

#include <deque>
#include <string>

#include "engine/base/record.hpp"
#include "engine/kafka/handles.hpp"

namespace tarry::commands {

/// A blocking producer that writes to chosen partitions. Its calls throw std::runtime_error.
class RecordWriter {
 public:
  struct Written {
    Offset offset;
    Timestamp timestamp;
  };

  /// With a transactional id, it first fences any other writer with that id, and each `finish` commits a
  /// transaction.
  RecordWriter(const Route& route, const Properties& properties, const std::string& transactional_id = {});

  /// The record gets the current time as its timestamp.
  void write(const std::string& topic, PartitionId partition, Record record);
  /// Waits until all records are acknowledged. Returns where the last one is.
  Written finish();

 private:
  bool is_transactional_;
  std::deque<Record> unacknowledged_;
  kafka::Client client_;
  kafka::Queue reports_;
};

}  // namespace tarry::commands
