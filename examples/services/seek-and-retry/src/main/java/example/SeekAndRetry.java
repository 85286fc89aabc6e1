package example;

import java.time.Duration;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RebalanceInProgressException;

/** Forwards each record of a poll to RabbitMQ, and commits the poll. After a failure, it seeks back. */
public final class SeekAndRetry {
  private static final Duration RETENTION = Duration.ofMinutes(1);

  private SeekAndRetry() {}

  public static void main(String[] arguments) throws Exception {
    Publisher publisher = new Publisher();
    Consumer<byte[], byte[]> consumer = Clients.subscribedConsumer();
    while (true) {
      ConsumerRecords<byte[], byte[]> records = consumer.poll(Duration.ofSeconds(1));
      ConsumerRecord<byte[], byte[]> failed = firstFailure(records, publisher);
      // Flaw: once a record is older than RETENTION, it is committed without being delivered.
      if (failed == null || System.currentTimeMillis() - failed.timestamp() > RETENTION.toMillis()) {
        if (!records.isEmpty()) commit(consumer);
        continue;
      }
      // Flaws: 0 is taken to mean that there is no offset, and the poll's other partitions are not rewound.
      if (failed.offset() > 0) consumer.seek(new TopicPartition(failed.topic(), failed.partition()), failed.offset());
      Thread.sleep(1000);
    }
  }

  private static ConsumerRecord<byte[], byte[]> firstFailure(ConsumerRecords<byte[], byte[]> records, Publisher publisher)
      throws InterruptedException {
    for (ConsumerRecord<byte[], byte[]> record : records) {
      if (!publisher.publish(record.value())) return record;
    }
    return null;
  }

  private static void commit(Consumer<?, ?> consumer) {
    try {
      consumer.commitSync();
    } catch (CommitFailedException | RebalanceInProgressException refused) {
      System.err.println("not committed: " + refused.getMessage());
    }
  }
}
