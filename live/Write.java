import java.lang.reflect.Field;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * Produces one record with a chosen timestamp, which no command-line tool can do.
 *
 * <p>Arguments: BROKERS TOPIC EPOCH_MS|none
 */
class Write {
  public static void main(String[] arguments) throws Exception {
    var record = new ProducerRecord<>(arguments[1], "key", "value");
    // The constructor refuses the -1 that old producers send for "none".
    Field timestamp = ProducerRecord.class.getDeclaredField("timestamp");
    timestamp.setAccessible(true);
    timestamp.set(record, arguments[2].equals("none") ? -1L : Long.parseLong(arguments[2]));
    var text = new StringSerializer();
    try (var producer = new KafkaProducer<>(Map.<String, Object>of("bootstrap.servers", arguments[0]), text, text)) {
      producer.send(record).get();
    }
  }
}
