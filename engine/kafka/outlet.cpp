#include "engine/kafka/outlet.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/kafka/message.hpp"
#include "engine/kafka/queries.hpp"

namespace tarry::kafka {
namespace {

// A broker forgets an idle producer, by default after a day.
constexpr Duration remembered_for = std::chrono::minutes{10};

/// Neighbours stay together, to share a batch or, where the partition is what has an order, to keep it.
std::uint64_t place_without_key(const core::Ticket& ticket, Ordering ordering) {
  constexpr std::int64_t run_length = 64;
  const std::int64_t run = ordering == Ordering::partition ? 0 : ticket.offset.value / run_length;
  return static_cast<std::uint64_t>(static_cast<std::int32_t>(ticket.partition) + run);
}

rd_kafka_topic_conf_t* with_compression(rd_kafka_t& client) {
  rd_kafka_topic_conf_t* conf = rd_kafka_default_topic_conf_dup(&client);
  rd_kafka_topic_conf_set(conf, "compression.codec", "lz4", nullptr, 0);
  return conf;
}

}  // namespace

Outlet::Outlet(const std::string& topic, const Wiring& wiring, bool compressed)
    : wiring_{wiring},
      topic_{rd_kafka_topic_new(wiring.client, topic.c_str(),
                                compressed ? with_compression(*wiring.client) : nullptr)} {
  if (topic_) return;
  throw ConfigError{
      fmt::format("librdkafka refuses the topic {}: {}", topic, rd_kafka_err2str(rd_kafka_last_error()))};
}

Partitioner::Choice Outlet::place(std::int32_t known, void* message) {
  const Entry& entry = *static_cast<const Entry*>(message);
  Outlet& self = *entry.outlet;
  if (self.placing_ == 0) self.placing_ = known;
  if (self.known_.exchange(std::max(self.known_.load(), known)) == 0) (*self.wiring_.doorbell)();
  Partitioner::Choice choice = self.choice_for(entry.parcel);
  if (choice.partitions > known || (choice.partitions < known && !entry.parcel.send.partitions))
    self.outdated_ = true;
  if (self.outdated_) choice.partitions = 0;
  return choice;
}

void Outlet::take(const rd_kafka_message_t& message) {
  Entry& entry = *static_cast<Entry*>(message._private);
  Outlet& self = *entry.outlet;
  if (message.err == RD_KAFKA_RESP_ERR_NO_ERROR) {
    Door& door = self.doors_[message.partition];
    door.proven_at = entry.parcel.sent_at;
    door.opening = false;
    // They are older than any that waits behind the scout.
    self.pending_.insert(self.pending_.begin(), door.waiting.begin(), door.waiting.end());
    door.waiting.clear();
  }
  const std::chrono::milliseconds timestamp{rd_kafka_message_timestamp(&message, nullptr)};
  self.report(entry, message.err, {message.partition, {message.offset}, core::WallTime{timestamp}});
}

void Outlet::send(Parcel parcel) {
  const auto entry = entries_.insert(entries_.end(), {std::move(parcel), this});
  entry->self = entry;
  if (pending_.empty() && scout_ == nullptr) {
    admit(*entry);
  } else {
    pending_.push_back(&*entry);
    advance();
  }
}

void Outlet::advance() {
  if (scout_ != nullptr && !broken_) {
    if (known_ == 0) return;
    door_of(*std::exchange(scout_, nullptr)).opening = true;
  }
  for (Entry* entry : std::exchange(pending_, {})) admit(*entry);
}

void Outlet::admit(Entry& entry) {
  if (broken_) {
    report(entry, RD_KAFKA_RESP_ERR__PURGE_QUEUE);
  } else if (!wiring_.sequenced) {
    produce(entry);
  } else if (scout_ != nullptr) {
    pending_.push_back(&entry);
  } else if (known_ == 0) {
    scout_ = &entry;
    produce(entry);
  } else if (Door& door = door_of(entry); door.opening) {
    door.waiting.push_back(&entry);
  } else {
    door.opening = !door.proven_at || entry.parcel.sent_at > *door.proven_at + remembered_for;
    produce(entry);
  }
}

void Outlet::produce(Entry& entry) {
  const core::Record& record = *entry.parcel.send.record;
  Headers headers = to_headers(record.headers);
  if (const Labeller& label = *wiring_.labeller; label && !entry.parcel.bare && !entry.parcel.shelf) {
    label(entry.parcel.send,
          [&](std::string_view name, std::string_view value) { add_header(*headers, name, value); });
  }
  // A fresh timestamp, since the source's could make the target's retention delete the record at once.
  const Error error = kafka::produce(*wiring_.client, *topic_, record, std::move(headers), 0, &entry);
  ++produced_;
  if (!error) return;
  report(entry, rd_kafka_error_code(error.get()));
  (*wiring_.doorbell)();
}

void Outlet::report(Entry& entry, rd_kafka_resp_err_t error, core::Receipt receipt) {
  if (&entry == scout_) scout_ = nullptr;
  broken_ = broken_ || (wiring_.sequenced && error != RD_KAFKA_RESP_ERR_NO_ERROR);
  wiring_.reports->push_back({std::move(entry.parcel), error, receipt});
  entries_.erase(entry.self);
}

void Outlet::withdraw() {
  broken_ = true;
  for (auto& [partition, door] : doors_) {
    for (Entry* entry : std::exchange(door.waiting, {})) admit(*entry);
  }
  advance();
  // Requests on the wire are left to finish, so that their outcome is known. One that is refused goes
  // back to the queue, and the pause keeps it from being sent again ahead of those purged before it.
  if (const std::int32_t known = known_; std::exchange(paused_, known) != known) {
    rd_kafka_pause_partitions(wiring_.client, all_partitions(rd_kafka_topic_name(topic_.get()), known).get());
  }
}

std::optional<core::SteadyTime> Outlet::oldest_send() const {
  return entries_.empty() ? std::nullopt : std::optional{entries_.front().parcel.sent_at};
}

Partitioner::Choice Outlet::choice_for(const Parcel& parcel) const {
  const core::Send& send = parcel.send;
  return {send.partitions.value_or(placing_), place_without_key(send.ticket, wiring_.ordering), parcel.shelf};
}

Outlet::Door& Outlet::door_of(const Entry& entry) {
  return doors_[wiring_.partitioner->choose(entry.parcel.send.record->key, choice_for(entry.parcel))];
}

}  // namespace tarry::kafka
