package example;

import java.time.Duration;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RebalanceInProgressException;

/** The twin of {@link SeekAndRetry} that rewinds every partition to its first unsent record, and never gives up. */
public final class RepairedSeekAndRetry {
  private RepairedSeekAndRetry() {}

  public static void main(String[] arguments) throws Exception {
    Publisher publisher = new Publisher();
    Consumer<byte[], byte[]> consumer = Clients.subscribedConsumer();
    while (true) {
      ConsumerRecords<byte[], byte[]> records = consumer.poll(Duration.ofSeconds(1));
      boolean hasFailed = false;
      for (TopicPartition partition : records.partitions()) {
        for (ConsumerRecord<byte[], byte[]> record : records.records(partition)) {
          hasFailed = hasFailed || !publisher.publish(record.value());
          if (hasFailed) {
            consumer.seek(partition, record.offset());
            break;
          }
        }
      }
      try {
        if (!records.isEmpty()) consumer.commitSync(); // The positions, which are now just past what was published.
      } catch (CommitFailedException | RebalanceInProgressException refused) {
        System.err.println("not committed: " + refused.getMessage());
      }
      if (hasFailed) Thread.sleep(1000);
    }
  }
}
