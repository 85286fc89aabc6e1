package example;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Profile;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.stereotype.Component;

@Component
@Profile("repaired")
class RepairedPauseAndSeek {
  private final KafkaTemplate<String, String> template;
  private final Postponer postponer;
  private final Duration delay;

  RepairedPauseAndSeek(KafkaTemplate<String, String> template, Postponer postponer, @Value("${delay}") Duration delay) {
    this.template = template;
    this.postponer = postponer;
    this.delay = delay;
  }

  @KafkaListener(id = Postponer.LISTENER, topics = "delayed")
  void forward(ConsumerRecords<String, String> records, Consumer<?, ?> consumer) {
    List<CompletableFuture<?>> sends = new ArrayList<>();
    Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
    for (TopicPartition partition : records.partitions()) {
      for (ConsumerRecord<String, String> record : records.records(partition)) {
        long wait = record.timestamp() + delay.toMillis() - System.currentTimeMillis();
        if (wait > 0) {
          postponer.postpone(consumer, partition, record.offset(), wait);
          break;
        }
        sends.add(template.send(new ProducerRecord<>("due", null, record.key(), record.value(), record.headers())));
        offsets.put(partition, new OffsetAndMetadata(record.offset() + 1));
      }
    }
    sends.forEach(CompletableFuture::join);
    try {
      consumer.commitSync(offsets);
    } catch (CommitFailedException | RebalanceInProgressException refused) {
      // The partitions' next owners begin at the last commit. Spring would instead retry the whole batch.
    }
  }
}
