package example;

import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;

final class Orders {
  /** Stands for the slow work that makes a worker for each partition worthwhile. */
  private static final long WORK_MILLISECONDS = 500;

  private Orders() {}

  static void ship(ConsumerRecord<String, String> order, Producer<String, String> producer)
      throws InterruptedException, ExecutionException {
    Thread.sleep(WORK_MILLISECONDS);
    producer.send(new ProducerRecord<>("shipments", order.key(), order.value())).get();
  }
}
