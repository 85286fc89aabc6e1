package main

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/IBM/sarama"
)

type printer struct {
	read atomic.Int32
	done context.CancelFunc
}

func (*printer) Setup(sarama.ConsumerGroupSession) error { return nil }

func (*printer) Cleanup(session sarama.ConsumerGroupSession) error {
	session.Commit()
	return nil
}

func (p *printer) ConsumeClaim(session sarama.ConsumerGroupSession, claim sarama.ConsumerGroupClaim) error {
	for message := range claim.Messages() {
		fmt.Printf("%s:%s\n", message.Key, message.Value)
		session.MarkMessage(message, "")
		if p.read.Add(1) == records {
			p.done()
		}
	}
	return nil
}

func withSarama(brokers []string, topic string) {
	config := sarama.NewConfig()
	config.Producer.Return.Successes = true
	config.Producer.Compression = sarama.CompressionSnappy
	config.Consumer.Offsets.Initial = sarama.OffsetOldest
	producer, err := sarama.NewSyncProducer(brokers, config)
	must(err)
	for i := 1; i <= records; i++ {
		key, value := sarama.StringEncoder(fmt.Sprint("key-", i)), sarama.StringEncoder(fmt.Sprint("value-", i))
		_, _, err := producer.SendMessage(&sarama.ProducerMessage{Topic: topic, Key: key, Value: value})
		must(err)
	}
	must(producer.Close())

	group, err := sarama.NewConsumerGroup(brokers, topic, config)
	must(err)
	ctx, cancel := context.WithCancel(context.Background())
	must(group.Consume(ctx, []string{topic}, &printer{done: cancel}))
	must(group.Close())
}
