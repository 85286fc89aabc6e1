#pragma once

#include <string>

#include "engine/kafka/handles.hpp"

namespace tarry::kafka {

/// A consumer's identity in its group at one moment. A transaction sends it with the offsets that it commits,
/// so that the group coordinator can refuse the commit of a zombie.
struct GroupMembership {
  std::string member_id;
  Handle<rd_kafka_consumer_group_metadata_t, rd_kafka_consumer_group_metadata_destroy> metadata;
};

}  // namespace tarry::kafka
