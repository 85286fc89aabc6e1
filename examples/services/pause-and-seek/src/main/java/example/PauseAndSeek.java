package example;

import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Profile;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.stereotype.Component;

@Component
@Profile("!repaired")
class PauseAndSeek {
  private final KafkaTemplate<String, String> template;
  private final Postponer postponer;
  private final Duration delay;

  PauseAndSeek(KafkaTemplate<String, String> template, Postponer postponer, @Value("${delay}") Duration delay) {
    this.template = template;
    this.postponer = postponer;
    this.delay = delay;
  }

  @KafkaListener(id = Postponer.LISTENER, topics = "delayed")
  void forward(ConsumerRecords<String, String> records, Consumer<?, ?> consumer) {
    for (TopicPartition partition : records.partitions()) {
      for (ConsumerRecord<String, String> record : records.records(partition)) {
        long due = record.timestamp() / 1000 * 1000 + delay.toMillis(); // Flaw: up to 999 ms early.
        long wait = due - System.currentTimeMillis();
        if (wait > 0) {
          postponer.postpone(consumer, partition, record.offset(), wait);
          break;
        }
        template.send("due", record.value()); // Flaw: without the key, its order is lost too.
        // Flaw: the send may still fail after this commit.
        consumer.commitSync(Map.of(partition, new OffsetAndMetadata(record.offset() + 1)));
      }
    }
  }
}
