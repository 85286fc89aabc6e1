package example;

import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.TopicPartition;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.stereotype.Component;

/** Pauses a partition, seeks back to a record that is not due, and resumes the partition on a timer. */
@Component
class Postponer {
  static final String LISTENER = "delayer";

  private final KafkaListenerEndpointRegistry listeners;
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();

  Postponer(KafkaListenerEndpointRegistry listeners) {
    this.listeners = listeners;
  }

  void postpone(Consumer<?, ?> consumer, TopicPartition partition, long offset, long milliseconds) {
    MessageListenerContainer container = listeners.getListenerContainer(LISTENER);
    container.pausePartition(partition);
    consumer.seek(partition, offset);
    timer.schedule(() -> container.resumePartition(partition), milliseconds, TimeUnit.MILLISECONDS);
  }
}
