import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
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
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.retrytopic.DltStrategy;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/**
 * The baseline "spring". Spring Kafka treats FROM as a retry topic, and holds each record until the time in its header.
 * The listener does not wait for its sends. That can lose records, but makes the baseline faster.
 *
 * <p>Arguments: BROKERS FROM TO DELAY_MS throughput|latency. FROM must end in "-retry".
 */
@EnableKafka
public class SpringRetry {
  static Settings settings;
  static String target;
  static KafkaTemplate<byte[], byte[]> template;

  public static void main(String[] arguments) {
    settings = new Settings(arguments[0], arguments[1], arguments[4].equals("throughput"));
    target = arguments[2];
    template = new KafkaTemplate<>(new DefaultKafkaProducerFactory<>(settings.producer()));
    template.setMicrometerEnabled(false);
    System.setProperty("main", arguments[1].replaceAll("-retry$", ""));
    System.setProperty("delay", arguments[3]);
    // On two cores, more consumer threads lower the lateness, but also the throughput.
    System.setProperty("consumers", settings.forThroughput() ? "1" : "3");
    new AnnotationConfigApplicationContext(SpringRetry.class);
  }

  @RetryableTopic(attempts = "2", backOff = @BackOff(delayString = "${delay}"), concurrency = "${consumers}",
      autoCreateTopics = "false", dltStrategy = DltStrategy.NO_DLT)
  @KafkaListener(topics = "${main}", groupId = "${main}")
  public void forward(ConsumerRecord<byte[], byte[]> record) {
    template.send(new ProducerRecord<>(target, null, record.key(), record.value(), record.headers()));
  }

  @Bean
  ConcurrentKafkaListenerContainerFactory<byte[], byte[]> kafkaListenerContainerFactory() {
    var factory = new ConcurrentKafkaListenerContainerFactory<byte[], byte[]>();
    factory.setConsumerFactory(new DefaultKafkaConsumerFactory<>(settings.consumer()));
    ContainerProperties properties = factory.getContainerProperties();
    properties.setSyncCommits(false);
    properties.setMicrometerEnabled(false);
    // Spring resumes a partition only between two polls, so short polls lower the lateness.
    if (!settings.forThroughput()) factory.setContainerCustomizer(container -> {
      if (container.getContainerProperties().getTopics()[0].endsWith("-retry")) container.getContainerProperties().setPollTimeout(1);
    });
    return factory;
  }

  @Bean
  KafkaTemplate<byte[], byte[]> kafkaTemplate() {
    return template;
  }

  @Bean
  TaskScheduler taskScheduler() {
    return new ThreadPoolTaskScheduler();
  }
}
