import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** The Java client's properties, tuned either for throughput or for latency. */
record Settings(String brokers, String group, boolean forThroughput) {
  Map<String, Object> consumer() {
    var all = new HashMap<String, Object>(Map.of("bootstrap.servers", brokers, "group.id", group,
        "enable.auto.commit", false, "auto.offset.reset", "earliest", "receive.buffer.bytes", -1,
        "key.deserializer", ByteArrayDeserializer.class, "value.deserializer", ByteArrayDeserializer.class));
    // A seek discards what was fetched, so small fetches give lower latency.
    all.putAll(forThroughput ? Map.of("max.poll.records", 20_000)
                             : Map.of("max.partition.fetch.bytes", 16_384, "fetch.max.wait.ms", 5));
    return all;
  }

  Map<String, Object> producer() {
    return Map.of("bootstrap.servers", brokers, "send.buffer.bytes", -1, "buffer.memory", 64 << 20,
        "batch.size", forThroughput ? 256 << 10 : 16 << 10, "linger.ms", forThroughput ? 10 : 0,
        "key.serializer", ByteArraySerializer.class, "value.serializer", ByteArraySerializer.class);
  }
}
