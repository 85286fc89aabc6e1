#include "engine/kafka/offset_commit.hpp"

#include "engine/formats/commit_metadata.hpp"

namespace tarry::kafka {
namespace {

// The coordinator writes each request as one batch, which may take 1 MB by default.
constexpr std::size_t max_bytes_in_a_request = std::size_t{256} << 10U;
// For the group's name and the topic's, which each partition's record repeats.
constexpr std::size_t bytes_beside_metadata = 512;

}  // namespace

std::vector<PartitionList> to_offset_lists(const std::string& topic, const core::Commit& commit) {
  std::vector<PartitionList> lists;
  for (std::size_t bytes = 0; const auto& [id, checkpoint] : commit.checkpoints) {
    if (lists.empty() || bytes > max_bytes_in_a_request) {
      lists.push_back(make_partition_list());
      bytes = 0;
    }
    auto* element =
        rd_kafka_topic_partition_list_add(lists.back().get(), topic.c_str(), static_cast<std::int32_t>(id));
    element->offset = checkpoint.offset.value;
    const std::string metadata = formats::encode_metadata(checkpoint, commit.metadata_limit);
    bytes += bytes_beside_metadata + metadata.size();
    if (metadata.empty()) continue;
    element->metadata = rd_kafka_mem_malloc(nullptr, metadata.size());  // The list frees it.
    element->metadata_size = metadata.copy(static_cast<char*>(element->metadata), metadata.size());
  }
  return lists;
}

core::CommitOutcome commit_outcome(rd_kafka_resp_err_t error) {
  if (error == RD_KAFKA_RESP_ERR_NO_ERROR) return core::CommitOutcome::stored;
  if (error == RD_KAFKA_RESP_ERR_OFFSET_METADATA_TOO_LARGE ||
      error == RD_KAFKA_RESP_ERR_INVALID_COMMIT_OFFSET_SIZE)
    return core::CommitOutcome::metadata_too_large;
  const bool expelled =
      error == RD_KAFKA_RESP_ERR_UNKNOWN_MEMBER_ID || error == RD_KAFKA_RESP_ERR_ILLEGAL_GENERATION;
  return expelled ? core::CommitOutcome::expelled : core::CommitOutcome::failed;
}

}  // namespace tarry::kafka
