import java.math.BigInteger;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.BackOff;
import org.springframework.kafka.annotation.EnableKafka;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.RetryableTopic;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.retrytopic.DltStrategy;
import org.springframework.kafka.retrytopic.RetryTopicHeaders;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/**
 * Fails each record of "payments" once, so that Spring Kafka writes it to "payments-retry". Prints each key with the
 * due time that Spring gave the record, and exits after COUNT retries.
 *
 * <p>Arguments: BROKERS COUNT
 */
@EnableKafka
public class Retry {
  static String brokers;
  static CountDownLatch retried;

  public static void main(String[] arguments) throws Exception {
    brokers = arguments[0];
    retried = new CountDownLatch(Integer.parseInt(arguments[1]));
    var context = new AnnotationConfigApplicationContext(Retry.class);
    try {
      retried.await();
    } finally {
      context.close();
    }
  }

  @RetryableTopic(attempts = "2", backOff = @BackOff(delay = 8000), autoCreateTopics = "false", dltStrategy = DltStrategy.NO_DLT)
  @KafkaListener(topics = "payments", groupId = "spring")
  public void pay(ConsumerRecord<String, String> record) {
    var due = record.headers().lastHeader(RetryTopicHeaders.DEFAULT_HEADER_BACKOFF_TIMESTAMP);
    if (due == null) throw new IllegalStateException("not yet");
    System.out.println(record.key() + " " + new BigInteger(due.value()));
    retried.countDown();
  }

  @Bean
  ConcurrentKafkaListenerContainerFactory<String, String> kafkaListenerContainerFactory() {
    var factory = new ConcurrentKafkaListenerContainerFactory<String, String>();
    factory.setConsumerFactory(new DefaultKafkaConsumerFactory<>(
        Map.of("bootstrap.servers", brokers, "auto.offset.reset", "earliest"), new StringDeserializer(), new StringDeserializer()));
    return factory;
  }

  @Bean
  KafkaTemplate<String, String> kafkaTemplate() {
    return new KafkaTemplate<>(
        new DefaultKafkaProducerFactory<>(Map.of("bootstrap.servers", brokers), new StringSerializer(), new StringSerializer()));
  }

  @Bean
  TaskScheduler taskScheduler() {
    return new ThreadPoolTaskScheduler();
  }
}
