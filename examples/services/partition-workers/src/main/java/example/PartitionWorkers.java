package example;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.TopicPartition;

/** One queue and one worker thread for each partition, and a commit after each record. */
public final class PartitionWorkers {
  // Flaw: a partition with no committed offset is read from its end.
  private final Consumer<String, String> consumer = Clients.consumer(Map.of("auto.offset.reset", "latest"));
  private final Producer<String, String> producer =
      Clients.producer(Map.of("request.timeout.ms", 3000, "delivery.timeout.ms", 10_000));
  // Flaws: the queues outlive a rebalance, and a key that moves to another partition can overtake itself.
  private final Map<TopicPartition, ExecutorService> workers = new HashMap<>();
  private final Queue<Map<TopicPartition, OffsetAndMetadata>> commits = new ConcurrentLinkedQueue<>();

  private PartitionWorkers() {}

  public static void main(String[] arguments) {
    new PartitionWorkers().run();
  }

  private void run() {
    consumer.subscribe(List.of("orders"));
    while (true) {
      for (ConsumerRecord<String, String> record : consumer.poll(Duration.ofMillis(500))) {
        TopicPartition partition = new TopicPartition(record.topic(), record.partition());
        workers
            .computeIfAbsent(partition, unused -> Executors.newSingleThreadExecutor())
            .execute(() -> handle(partition, record));
      }
      while (!commits.isEmpty()) consumer.commitAsync(commits.remove(), null);
    }
  }

  private void handle(TopicPartition partition, ConsumerRecord<String, String> record) {
    try {
      Orders.ship(record, producer);
    } catch (InterruptedException | ExecutionException error) {
      System.err.println("skipping " + partition + "@" + record.offset() + ": " + error); // Flaw: it is lost.
    }
    commits.add(Map.of(partition, new OffsetAndMetadata(record.offset() + 1)));
  }
}
