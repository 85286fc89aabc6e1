package example;

import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

final class Clients {
  private static final String BROKERS = System.getenv().getOrDefault("KAFKA_BROKERS", "localhost:9092");

  private Clients() {}

  static KafkaConsumer<String, String> consumer(Map<String, Object> settings) {
    Map<String, Object> all = new HashMap<>(settings);
    all.putAll(Map.of("bootstrap.servers", BROKERS, "group.id", "workers", "enable.auto.commit", false));
    return new KafkaConsumer<>(all, new StringDeserializer(), new StringDeserializer());
  }

  static KafkaProducer<String, String> producer(Map<String, Object> settings) {
    Map<String, Object> all = new HashMap<>(settings);
    all.put("bootstrap.servers", BROKERS);
    return new KafkaProducer<>(all, new StringSerializer(), new StringSerializer());
  }
}
