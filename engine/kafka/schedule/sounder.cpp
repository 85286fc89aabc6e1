#include "engine/kafka/schedule/sounder.hpp"

#include "engine/kafka/properties.hpp"
#include "engine/kafka/queries.hpp"
#include "engine/os/log.hpp"

namespace tarry::kafka {

Duration Sounder::step(os::Desk<Request, Answer>& desk) {
  for (const core::Sound& sound : desk.take_requests()) {
    try {
      desk.answer(carry_out(sound));
      failing_ = false;
    } catch (const QueryError& error) {
      if (!std::exchange(failing_, true))
        log::warn("{}: nothing fires, because it {}", brief_.route.name, error.what());
      desk.answer({});
    }
  }
  return until_rung;
}

core::Sounding Sounder::carry_out(const core::Sound& sound) {
  const std::string& topic = brief_.route.from;
  if (!client_) {
    // A cancel counts from its acknowledgement, whatever transaction is open before it.
    client_ =
        make_client(RD_KAFKA_CONSUMER, observer_conf(brief_.route, brief_.properties, "read_uncommitted"));
    await_brokers(*client_, topic);
  }
  discard_events(*client_);
  core::Sounding sounding{count_partitions(*client_, topic)};
  const PartitionList list = sounding.partitions == sound.known ? list_of(topic, sound.partitions)
                                                                : all_partitions(topic, sounding.partitions);
  sounding.ends = read_ends(*client_, *list);
  return sounding;
}

}  // namespace tarry::kafka
