# Realistic mistakes, each a replacement of text in one of the engine's files. `./dev planted` builds a
# simulator for each, from an edited copy of that file, and expects `explore` to notice. White space in the
# text to find matches any white space.

plant(commit-before-acknowledgement core/backlog.cpp
  [[Checkpoint result{offset_of(hole)};]]
  [[if (!unfinished_.empty()) return {unread_}; Checkpoint result{unread_};]])

plant(commit-one-too-far kafka/queries.cpp
  [[element->offset = checkpoint.offset.value;]]
  [[element->offset = checkpoint.offset.value + 1;]])

plant(failed-commit-forgotten core/conductor.cpp
  [[if (!stored) { note_progress(tenure);]]
  [[if (!stored) {]])

plant(finished-offsets-ignored core/backlog.cpp
  [[inherited_.assign(start->finished.begin(), start->finished.end());]]
  [[]])

plant(stale-epoch-accepted core/dispatcher.cpp
  [[erase_if_drained(found); return Fate::forgotten;]]
  [[erase_if_drained(found); return Fate::delivered;]])

plant(release-without-draining core/hand_over.cpp
  [[const bool clean = leavers_drained() && committed;]]
  [[const bool clean = committed;]])

plant(release-without-committing core/hand_over.cpp
  [[const bool clean = leavers_drained() && committed;]]
  [[const bool clean = leavers_drained();]])

plant(lost-partitions-kept service/route_loop.cpp
  [[conductor_->lost(lost.partitions);]]
  [[]])

plant(pause-kept-after-revoke kafka/source.cpp
  [[if (positions_.at(id).paused) paused.push_back(id);]]
  [[]])

plant(resume-skips-a-record kafka/source.cpp
  [[seek(partition, position.next);]]
  [[seek(partition, position.next + 1);]])

plant(new-partition-read-from-end kafka/source.cpp
  [[RD_KAFKA_OFFSET_BEGINNING]]
  [[RD_KAFKA_OFFSET_END]])

plant(retry-overtaken core/dispatcher.cpp
  [[lane.halted = send.alone || send.given_up || policy_.concurrency;]]
  [[lane.halted = policy_.concurrency.has_value();]])

plant(failure-taken-for-success kafka/parcel.cpp
  [[case RD_KAFKA_RESP_ERR_UNKNOWN_PRODUCER_ID: return Outcome::returned;]]
  [[return Outcome::accepted;]])

plant(producer-not-idempotent kafka/properties.cpp
  [[return finish(std::move(conf), user); }]]
  [[conf = finish(std::move(conf), user);
    set_properties(*conf, {{"enable.idempotence", "false"}, {"enable.gapless.guarantee", "false"}});
    return conf; }]])

plant(one-key-called-at-once core/dispatcher.cpp
  [[lane.halted = send.alone || send.given_up || policy_.concurrency;]]
  [[lane.halted = send.alone || send.given_up;]])

plant(neighbours-given-up kafka/parcel.cpp
  [[if (!report.parcel.send.alone) return Outcome::suspected;]]
  [[]])

plant(growth-noticed-too-late core/fence.cpp
  [[if (count_is_fresh && at_home(partitions_)) {]]
  [[if (count_is_fresh && (!is_up() || at_home(partitions_))) {]])

plant(fence-lifted-by-a-timer core/fence.cpp
  [[ && std::ranges::equal(commits_, final_->ends, drained)]]
  [[]])

plant(settled-count-not-stored core/fence.cpp
  [[checkpoint.settled = settled_;]]
  [[]])

plant(target-growth-overtakes kafka/outlet.cpp
  [[if (self.placing_ == 0) self.placing_ = known;]]
  [[self.placing_ = known;]])

plant(first-batch-overtaken kafka/outlet.cpp
  [[} else if (!wiring_.sequenced) {]]
  [[} else if (true) {]])

plant(offsets-lag-their-transaction core/forwarder.cpp
  [[if (transactional()) partition.backlog.stage(send.ticket.offset);]]
  [[]])

plant(aborted-records-read kafka/property_rules.cpp
  [[Requirement{"isolation.level", "read_committed",]]
  [[Requirement{"isolation.level", "read_uncommitted",]])

plant(returned-message-counts sinks/amqp/publisher.cpp
  [[if (message.return_reason) {]]
  [[if (false) {]])

plant(confirm-covers-all-before sinks/amqp/publisher.cpp
  [[ack.multiple != 0, true]]
  [[true, true]])

plant(redirect-taken-for-success sinks/http/status.cpp
  [[if (status / 100 == 2)]]
  [[if (status < 400)]])

plant(timestamp-rounded-down kafka/message.cpp
  [[std::min(ms, last_timestamp_ms)]]
  [[std::min(ms, last_timestamp_ms) / 1000 * 1000]])

plant(empty-becomes-null kafka/message.cpp
  [[if (data == nullptr) return std::nullopt;]]
  [[if (size == 0) return std::nullopt;]])

plant(wake-on-a-fixed-tick service/route_loop.cpp
  [[alarm_.sleep(time_to_sleep());]]
  [[alarm_.sleep(100ms);]])

plant(fires-before-catching-up core/schedule/scheduler.cpp
  [[return partition.unread >= end;]]
  [[return true;]])

plant(cancel-sought-only-at-home core/schedule/scheduler.cpp
  [[if (!supersedes(sighting, partition.holding.partition, rank.stamp)) continue;]]
  [[continue;]])

plant(tombstone-ignored kafka/schedule/restorer.cpp
  [[holder->second.agenda.erase(key->rank);]]
  [[]])

plant(failed-write-counts-as-stored core/schedule/bookkeeping.cpp
  [[if (stored) { partition.shard.pay(places);]]
  [[if (stored || !places.empty()) { partition.shard.pay(places);]])
