package example;

import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

final class Clients {
  private Clients() {}

  static Consumer<byte[], byte[]> subscribedConsumer() {
    Map<String, Object> settings =
        Map.of(
            "bootstrap.servers", System.getenv().getOrDefault("KAFKA_BROKERS", "localhost:9092"),
            "group.id", "bridge",
            "enable.auto.commit", false,
            "auto.offset.reset", "earliest",
            "default.api.timeout.ms", Integer.MAX_VALUE);
    var consumer = new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    consumer.subscribe(List.of("events"));
    return consumer;
  }
}
