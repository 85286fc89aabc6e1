import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * The baseline "pause-seek". If a partition's next record is not due, the consumer pauses the partition, seeks back to
 * the record, and resumes when the record is due. Keys and headers are kept. A commit waits for the sends that it covers.
 *
 * <p>Arguments: BROKERS FROM TO DELAY_MS throughput|latency
 */
public class PauseSeek {
  static final long COMMIT_EVERY_MS = 200;

  final Map<TopicPartition, Long> resumeAt = new HashMap<>();
  final Map<TopicPartition, OffsetAndMetadata> sent = new HashMap<>();
  final KafkaConsumer<byte[], byte[]> consumer;
  final KafkaProducer<byte[], byte[]> producer;
  final String target;
  final long delay;
  volatile Exception failure;

  PauseSeek(Settings settings, String target, long delay) {
    consumer = new KafkaConsumer<>(settings.consumer());
    producer = new KafkaProducer<>(settings.producer());
    this.target = target;
    this.delay = delay;
  }

  public static void main(String[] arguments) throws Exception {
    var settings = new Settings(arguments[0], arguments[1], arguments[4].equals("throughput"));
    new PauseSeek(settings, arguments[2], Long.parseLong(arguments[3])).run(arguments[1]);
  }

  void run(String source) throws Exception {
    consumer.subscribe(List.of(source));
    for (long commitAt = 0; ; ) {
      long now = System.currentTimeMillis();
      if (now >= commitAt) {
        commit();
        commitAt = now + COMMIT_EVERY_MS;
      }
      var due = resumeAt.entrySet().stream().filter(each -> each.getValue() <= now).map(Map.Entry::getKey).toList();
      consumer.resume(due);
      due.forEach(resumeAt::remove);
      long wakeAt = resumeAt.isEmpty() ? commitAt : Math.min(commitAt, Collections.min(resumeAt.values()));
      var records = consumer.poll(Duration.ofMillis(wakeAt - now));
      for (var partition : records.partitions()) forward(partition, records.records(partition));
    }
  }

  void forward(TopicPartition partition, List<ConsumerRecord<byte[], byte[]>> records) {
    long now = System.currentTimeMillis();
    long next = records.get(0).offset();
    for (var record : records) {
      if (record.timestamp() + delay > now) {
        consumer.pause(List.of(partition));
        consumer.seek(partition, record.offset());
        resumeAt.put(partition, record.timestamp() + delay);
        break;
      }
      producer.send(new ProducerRecord<>(target, null, record.key(), record.value(), record.headers()), (where, error) -> {
        if (error != null) failure = error;
      });
      next = record.offset() + 1;
    }
    sent.put(partition, new OffsetAndMetadata(next));
  }

  void commit() throws Exception {
    if (sent.isEmpty()) return;
    producer.flush();
    if (failure != null) throw failure;
    consumer.commitAsync(Map.copyOf(sent), null);
    sent.clear();
  }
}
