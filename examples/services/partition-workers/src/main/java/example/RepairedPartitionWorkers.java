package example;

import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RebalanceInProgressException;

/**
 * The twin of {@link PartitionWorkers} that loses nothing. It keeps the order of each partition. No consumer of
 * this design can keep the order of a key that moves to another partition.
 */
public final class RepairedPartitionWorkers implements ConsumerRebalanceListener {
  private static final int FOR_EVER = Integer.MAX_VALUE;

  private final Consumer<String, String> consumer =
      Clients.consumer(Map.of("auto.offset.reset", "earliest", "default.api.timeout.ms", FOR_EVER));
  private final Producer<String, String> producer =
      Clients.producer(Map.of("delivery.timeout.ms", FOR_EVER, "max.block.ms", FOR_EVER));
  private final Map<TopicPartition, Worker> workers = new HashMap<>();
  private final Map<TopicPartition, OffsetAndMetadata> uncommitted = new ConcurrentHashMap<>();

  private RepairedPartitionWorkers() {}

  public static void main(String[] arguments) {
    new RepairedPartitionWorkers().run();
  }

  private void run() {
    consumer.subscribe(List.of("orders"), this);
    while (true) {
      for (ConsumerRecord<String, String> record : consumer.poll(Duration.ofMillis(500)))
        workers.get(new TopicPartition(record.topic(), record.partition())).queue.add(record);
      commit();
    }
  }

  private void commit() {
    Map<TopicPartition, OffsetAndMetadata> offsets = Map.copyOf(uncommitted);
    try {
      if (!offsets.isEmpty()) consumer.commitSync(offsets);
      offsets.forEach(uncommitted::remove);
    } catch (CommitFailedException | RebalanceInProgressException refused) {
      System.err.println("not committed: " + refused.getMessage());
    }
  }

  @Override
  public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
    for (TopicPartition partition : partitions) workers.put(partition, new Worker(partition));
  }

  @Override
  public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
    for (TopicPartition partition : partitions) workers.get(partition).queue.clear();
    for (TopicPartition partition : partitions) workers.remove(partition).finish();
    commit();
    uncommitted.keySet().removeAll(partitions);
  }

  private final class Worker {
    private static final ConsumerRecord<String, String> END = new ConsumerRecord<>("", 0, 0, null, null);

    final BlockingQueue<ConsumerRecord<String, String>> queue = new LinkedBlockingQueue<>();
    private final Thread thread;

    Worker(TopicPartition partition) {
      thread = new Thread(() -> work(partition));
      thread.start();
    }

    /** Waits for the record in hand. */
    void finish() {
      queue.add(END);
      try {
        thread.join();
      } catch (InterruptedException interrupted) {
        throw new IllegalStateException(interrupted);
      }
    }

    private void work(TopicPartition partition) {
      try {
        for (var record = queue.take(); record != END; record = queue.take()) {
          Orders.ship(record, producer);
          uncommitted.put(partition, new OffsetAndMetadata(record.offset() + 1));
        }
      } catch (InterruptedException | ExecutionException error) {
        error.printStackTrace();
        System.exit(1); // The record is not committed, so the next owner sends it.
      }
    }
  }
}
