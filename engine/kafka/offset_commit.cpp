#include "engine/kafka/offset_commit.hpp"

#include "engine/formats/commit_metadata.hpp"

namespace tarry::kafka {

PartitionList to_offset_list(const std::string& topic, const core::Commit& commit) {
  PartitionList list = make_partition_list();
  for (const auto& [id, checkpoint] : commit.checkpoints) {
    auto* element =
        rd_kafka_topic_partition_list_add(list.get(), topic.c_str(), static_cast<std::int32_t>(id));
    element->offset = checkpoint.offset.value;
    const std::string metadata = formats::encode_metadata(checkpoint);
    if (metadata.empty()) continue;
    element->metadata = rd_kafka_mem_malloc(nullptr, metadata.size());  // The list frees it.
    element->metadata_size = metadata.copy(static_cast<char*>(element->metadata), metadata.size());
  }
  return list;
}

core::CommitOutcome commit_outcome(rd_kafka_resp_err_t error) {
  if (error == RD_KAFKA_RESP_ERR_NO_ERROR) return core::CommitOutcome::stored;
  const bool expelled =
      error == RD_KAFKA_RESP_ERR_UNKNOWN_MEMBER_ID || error == RD_KAFKA_RESP_ERR_ILLEGAL_GENERATION;
  return expelled ? core::CommitOutcome::expelled : core::CommitOutcome::failed;
}

}  // namespace tarry::kafka
