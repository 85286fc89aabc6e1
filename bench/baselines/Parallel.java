import io.confluent.parallelconsumer.ParallelConsumerOptions;
import io.confluent.parallelconsumer.ParallelStreamProcessor;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;

/**
 * The baseline "parallel-consumer": Confluent's Parallel Consumer, in key order, with a handler that takes 2 ms.
 *
 * <p>Arguments: BROKERS FROM CONCURRENCY
 */
public class Parallel {
  public static void main(String[] arguments) {
    var consumer = new KafkaConsumer<>(Map.<String, Object>of("bootstrap.servers", arguments[0], "group.id", arguments[1],
        "enable.auto.commit", false, "auto.offset.reset", "earliest", "max.poll.records", 5000),
        new StringDeserializer(), new ByteArrayDeserializer());
    var processor = ParallelStreamProcessor.createEosStreamProcessor(ParallelConsumerOptions.<String, byte[]>builder()
        .consumer(consumer)
        .ordering(ParallelConsumerOptions.ProcessingOrder.KEY)
        .maxConcurrency(Integer.parseInt(arguments[2]))
        .messageBufferSize(10_000)
        .commitInterval(Duration.ofMillis(200))
        .build());
    processor.subscribe(List.of(arguments[1]));
    processor.poll(context -> LockSupport.parkNanos(2_000_000));
  }
}
