#include "sim/cluster/logs/topic_config.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace tarry::sim {
namespace {

const std::string& text_of(const TopicSettings& overrides, const std::string& name) {
  const auto found = overrides.find(name);
  return found != overrides.end() ? found->second : default_topic_settings().at(name);
}

[[noreturn]] void refuse(const TopicSettings& overrides, const std::string& name) {
  throw InvalidConfig{fmt::format("{} cannot be {:?}", name, text_of(overrides, name).substr(0, 100))};
}

std::int64_t number_of(const TopicSettings& overrides, const std::string& name, std::int64_t min) {
  std::int64_t number = 0;
  if (!absl::SimpleAtoi(text_of(overrides, name), &number) || number < min) refuse(overrides, name);
  return number;
}

double ratio_of(const TopicSettings& overrides, const std::string& name) {
  double ratio = 0;
  if (!absl::SimpleAtod(text_of(overrides, name), &ratio) || ratio < 0 || ratio > 1) refuse(overrides, name);
  return ratio;
}

/// Whether the setting, a list of the two choices, has the first of them.
bool chooses(const TopicSettings& overrides, const std::string& name, const char* choice, const char* other) {
  bool is_chosen = false;
  for (const absl::string_view part : absl::StrSplit(text_of(overrides, name), ',')) {
    const absl::string_view word = absl::StripAsciiWhitespace(part);
    if (word != choice && word != other) refuse(overrides, name);
    is_chosen = is_chosen || word == choice;
  }
  return is_chosen;
}

}  // namespace

const TopicSettings& default_topic_settings() {
  static const std::string unlimited = std::to_string(INT64_MAX);
  static const TopicSettings defaults{
      {"cleanup.policy", "delete"},
      {"compression.gzip.level", "-1"},
      {"compression.lz4.level", "9"},
      {"compression.type", "producer"},
      {"compression.zstd.level", "3"},
      {"delete.retention.ms", "86400000"},
      {"file.delete.delay.ms", "60000"},
      {"flush.messages", unlimited},
      {"flush.ms", unlimited},
      {"follower.replication.throttled.replicas", ""},
      {"index.interval.bytes", "4096"},
      {"leader.replication.throttled.replicas", ""},
      {"local.retention.bytes", "-2"},
      {"local.retention.ms", "-2"},
      {"max.compaction.lag.ms", unlimited},
      {"max.message.bytes", "1048588"},
      {"message.timestamp.after.max.ms", unlimited},
      {"message.timestamp.before.max.ms", unlimited},
      {"message.timestamp.type", "CreateTime"},
      {"min.cleanable.dirty.ratio", "0.5"},
      {"min.compaction.lag.ms", "0"},
      {"min.insync.replicas", "1"},
      {"preallocate", "false"},
      {"remote.log.copy.disable", "false"},
      {"remote.log.delete.on.disable", "false"},
      {"remote.storage.enable", "false"},
      {"retention.bytes", "-1"},
      {"retention.ms", "604800000"},
      {"segment.bytes", "1073741824"},
      {"segment.index.bytes", "10485760"},
      {"segment.jitter.ms", "0"},
      {"segment.ms", "604800000"},
      {"unclean.leader.election.enable", "false"},
  };
  return defaults;
}

TopicConfig::TopicConfig(TopicSettings settings)
    : overrides{std::move(settings)},
      deletes{chooses(overrides, "cleanup.policy", "delete", "compact")},
      compacts{chooses(overrides, "cleanup.policy", "compact", "delete")},
      uses_append_time{chooses(overrides, "message.timestamp.type", "LogAppendTime", "CreateTime")},
      max_message_bytes{number_of(overrides, "max.message.bytes", 0)},
      retention_ms{number_of(overrides, "retention.ms", -1)},
      retention_bytes{number_of(overrides, "retention.bytes", INT64_MIN)},
      segment_ms{number_of(overrides, "segment.ms", 1)},
      segment_bytes{number_of(overrides, "segment.bytes", 1 << 20)},
      min_compaction_lag_ms{number_of(overrides, "min.compaction.lag.ms", 0)},
      delete_retention_ms{number_of(overrides, "delete.retention.ms", 0)},
      min_cleanable_dirty_ratio{ratio_of(overrides, "min.cleanable.dirty.ratio")} {
  for (const auto& [name, value] : overrides) {
    if (!default_topic_settings().contains(name))
      throw InvalidConfig{fmt::format("a topic has no setting {:?}", name.substr(0, 100))};
  }
}

}  // namespace tarry::sim
