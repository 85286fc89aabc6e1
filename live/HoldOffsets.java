import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * Puts offsets of a group into a transaction, and prints a line. It aborts the transaction when it has read a byte.
 *
 * <p>Arguments: BROKERS GROUP TOPIC PARTITION...
 */
class HoldOffsets {
  public static void main(String[] arguments) throws Exception {
    var offsets = new HashMap<TopicPartition, OffsetAndMetadata>();
    for (int i = 3; i < arguments.length; i++) {
      offsets.put(new TopicPartition(arguments[2], Integer.parseInt(arguments[i])), new OffsetAndMetadata(0));
    }
    Map<String, Object> properties = Map.of("bootstrap.servers", arguments[0], "group.id", arguments[1],
        "transactional.id", "hold-offsets", "transaction.timeout.ms", 600_000);
    try (var outsider = new KafkaConsumer<>(properties, new StringDeserializer(), new StringDeserializer());
        var producer = new KafkaProducer<>(properties, new StringSerializer(), new StringSerializer())) {
      producer.initTransactions();
      producer.beginTransaction();
      producer.sendOffsetsToTransaction(offsets, outsider.groupMetadata());
      System.out.println("holding");
      System.in.read();
      producer.abortTransaction();
    }
  }
}
