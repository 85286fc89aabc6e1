// Client BROKERS TOPIC GROUP_PROTOCOL: does what a service on kafka-clients does. It checks the cluster's health, creates its
// topics, writes the twenty records with every codec, copies them in transactions, and then reads the copies in a
// group, prints them and commits.

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

public final class Client {
  private static final int RECORDS = 20;
  private static final List<String> CODECS = List.of("none", "gzip", "snappy", "lz4", "zstd");

  private final String brokers;
  private final String topic;
  private final String input;
  private final String protocol;

  private Client(String brokers, String topic, String protocol) {
    this.brokers = brokers;
    this.topic = topic;
    this.input = topic + "-input";
    this.protocol = protocol;
  }

  public static void main(String[] arguments) throws Exception {
    Client client = new Client(arguments[0], arguments[1], arguments[2]);
    try (Admin admin = Admin.create(Map.of("bootstrap.servers", client.brokers))) {
      client.prepare(admin);
      client.write();
      client.copyInTransactions();
      client.readAndCommit();
      client.checkOffsets(admin);
    }
  }

  private static void require(boolean condition, String what) {
    if (!condition) throw new IllegalStateException("not so: " + what);
  }

  private void prepare(Admin admin) throws Exception {
    require(admin.describeCluster().nodes().get().size() == 3, "there are three brokers");
    admin.createTopics(List.of(new NewTopic(input, 1, (short) 3), new NewTopic(topic, 3, (short) 3))).all().get();
    admin.createPartitions(Map.of(input, NewPartitions.increaseTo(2))).all().get();
    require(admin.describeTopics(List.of(input)).allTopicNames().get().get(input).partitions().size() == 2, "the topic has grown");
    ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    require(admin.describeConfigs(List.of(resource)).all().get().get(resource).get("cleanup.policy").value().equals("delete"),
        "the topic has the default policy");
  }

  private KafkaProducer<String, String> producer(String setting, String value) {
    return new KafkaProducer<>(Map.of("bootstrap.servers", brokers, setting, value), new StringSerializer(), new StringSerializer());
  }

  private KafkaConsumer<String, String> consumer(String source) {
    KafkaConsumer<String, String> consumer = new KafkaConsumer<>(
        Map.of("bootstrap.servers", brokers, "group.id", source, "group.protocol", protocol, "auto.offset.reset", "earliest",
            "enable.auto.commit", "false", "isolation.level", "read_committed"),
        new StringDeserializer(), new StringDeserializer());
    consumer.subscribe(List.of(source));
    return consumer;
  }

  private static List<ConsumerRecord<String, String>> readAll(KafkaConsumer<String, String> consumer) {
    List<ConsumerRecord<String, String>> records = new ArrayList<>();
    while (records.size() < RECORDS) consumer.poll(Duration.ofMillis(100)).forEach(records::add);
    return records;
  }

  private void write() throws Exception {
    for (int codec = 0; codec < CODECS.size(); codec++) {
      try (KafkaProducer<String, String> producer = producer("compression.type", CODECS.get(codec))) {
        for (int i = codec + 1; i <= RECORDS; i += CODECS.size()) producer.send(new ProducerRecord<>(input, "key-" + i, "value-" + i)).get();
      }
    }
  }

  private void copyInTransactions() {
    try (KafkaConsumer<String, String> consumer = consumer(input);
        KafkaProducer<String, String> producer = producer("transactional.id", topic)) {
      producer.initTransactions();
      List<ConsumerRecord<String, String>> records = readAll(consumer);
      for (boolean commits : List.of(false, true)) {
        producer.beginTransaction();
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        for (ConsumerRecord<String, String> record : records) {
          producer.send(new ProducerRecord<>(topic, record.key(), commits ? record.value() : "aborted"));
          offsets.put(new TopicPartition(input, record.partition()), new OffsetAndMetadata(record.offset() + 1));
        }
        producer.flush();
        producer.sendOffsetsToTransaction(offsets, consumer.groupMetadata());
        if (commits) producer.commitTransaction();
        else producer.abortTransaction();
      }
    }
  }

  private void readAndCommit() {
    try (KafkaConsumer<String, String> consumer = consumer(topic)) {
      for (ConsumerRecord<String, String> record : readAll(consumer)) System.out.println(record.key() + ":" + record.value());
      consumer.commitSync();
    }
  }

  private void checkOffsets(Admin admin) throws Exception {
    Map<TopicPartition, OffsetAndMetadata> committed = admin.listConsumerGroupOffsets(input).partitionsToOffsetAndMetadata().get();
    require(committed.values().stream().mapToLong(OffsetAndMetadata::offset).sum() == RECORDS, "the transaction has committed its offsets");
    TopicPartition first = new TopicPartition(input, 0);
    require(admin.listOffsets(Map.of(first, OffsetSpec.latest())).all().get().get(first).offset() == committed.get(first).offset(),
        "the group has no lag");
    require(admin.describeConsumerGroups(List.of(input)).all().get().get(input).members().isEmpty(), "the group is empty");
    admin.alterConsumerGroupOffsets(input, Map.of(first, new OffsetAndMetadata(0))).all().get();
    admin.deleteTopics(List.of(input)).all().get();
  }
}
