# Realistic mistakes, each a replacement of text in one of the engine's files. `./dev planted` builds a
# simulator for each, from an edited copy of that file, and expects `explore` to notice. White space in the
# text to find matches any white space.

plant(commit-before-acknowledgement core/backlog.cpp
  [[Checkpoint result{unfinished_.empty() ? unread_ : unfinished_.begin()->first};]]
  [[if (!unfinished_.empty()) return {unread_}; Checkpoint result{unread_};]])

plant(commit-one-too-far kafka/source.cpp
  [[element->offset = checkpoint.offset.value;]]
  [[element->offset = checkpoint.offset.value + 1;]])

plant(failed-commit-forgotten core/forwarder.cpp
  [[} else { note_progress(partition); }]]
  [[}]])

plant(finished-offsets-ignored core/backlog.cpp
  [[inherited_.assign(start->finished.begin(), start->finished.end());]]
  [[]])

plant(stale-epoch-accepted core/forwarder.cpp
  [[ && found->second.epoch == ticket.epoch]]
  [[]])

plant(release-without-draining core/forwarder.cpp
  [[(p.second.in_flight > 0 || p.second.uncommitted || p.second.committing)]]
  [[(p.second.uncommitted || p.second.committing)]])

plant(release-without-committing core/forwarder.cpp
  [[(p.second.in_flight > 0 || p.second.uncommitted || p.second.committing)]]
  [[p.second.in_flight > 0]])

plant(lost-partitions-kept service/route_loop.cpp
  [[forwarder_.lost(lost.partitions);]]
  [[]])

plant(pause-kept-after-revoke kafka/source.cpp
  [[if (positions_.at(id).paused) paused.push_back(id);]]
  [[]])

plant(resume-skips-a-record kafka/source.cpp
  [[elements(*list).front().offset = position.next.value;]]
  [[elements(*list).front().offset = position.next.value + 1;]])

plant(new-partition-read-from-end kafka/source.cpp
  [[RD_KAFKA_OFFSET_BEGINNING]]
  [[RD_KAFKA_OFFSET_END]])

plant(retry-overtaken core/forwarder.cpp
  [[schedule(*partition, ticket);]]
  [[if (!partition->leaving) timetable_.add({now.wall + backoff_, ticket});]])

plant(failure-taken-for-success kafka/sink.cpp
  [[results.push_back({entry->send.ticket, acknowledged});]]
  [[results.push_back({entry->send.ticket, true});]])

plant(producer-not-idempotent kafka/properties.cpp
  [[return finish(std::move(conf), user); }]]
  [[conf = finish(std::move(conf), user);
    set_properties(*conf, {{"enable.idempotence", "false"}, {"enable.gapless.guarantee", "false"}});
    return conf; }]])

plant(due-time-ignores-key-order core/backlog.cpp
  [[lane.leaves_at = std::max(lane.leaves_at, due);]]
  [[lane.leaves_at = due;]])

plant(timestamp-rounded-down kafka/message.cpp
  [[std::min(ms, last_timestamp_ms)]]
  [[std::min(ms, last_timestamp_ms) / 1000 * 1000]])

plant(empty-becomes-null kafka/message.cpp
  [[if (data == nullptr) return std::nullopt;]]
  [[if (size == 0) return std::nullopt;]])

plant(wake-on-a-fixed-tick service/route_loop.cpp
  [[alarm_.sleep(time_to_sleep());]]
  [[alarm_.sleep(100ms);]])
