// Sarama forwards "in" to "out" with the Sarama client.
package main

import (
	"context"
	"log"
	"os/signal"
	"syscall"
	"time"

	"github.com/IBM/sarama"
)

type forwarder struct{ producer sarama.SyncProducer }

func (forwarder) Setup(sarama.ConsumerGroupSession) error   { return nil }
func (forwarder) Cleanup(sarama.ConsumerGroupSession) error { return nil }

func (f forwarder) ConsumeClaim(session sarama.ConsumerGroupSession, claim sarama.ConsumerGroupClaim) error {
	for record := range claim.Messages() {
		output := sarama.ProducerMessage{Topic: "out", Key: sarama.ByteEncoder(record.Key), Value: sarama.ByteEncoder(record.Value)}
		if _, _, err := f.producer.SendMessage(&output); err != nil {
			return err
		}
		session.MarkMessage(record, "")
	}
	return nil
}

// connect waits for the brokers, which may be down when the service starts.
func connect[Client any](open func() (Client, error)) Client {
	for {
		client, err := open()
		if err == nil {
			return client
		}
		log.Print(err)
		time.Sleep(time.Second)
	}
}

func main() {
	stopping, _ := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	brokers := []string{"localhost:9092"}
	config := sarama.NewConfig()
	config.Consumer.Offsets.Initial = sarama.OffsetOldest
	config.Producer.RequiredAcks = sarama.WaitForAll
	config.Producer.Return.Successes = true
	producer := connect(func() (sarama.SyncProducer, error) { return sarama.NewSyncProducer(brokers, config) })
	group := connect(func() (sarama.ConsumerGroup, error) { return sarama.NewConsumerGroup(brokers, "sarama", config) })
	defer group.Close()
	for stopping.Err() == nil {
		if err := group.Consume(stopping, []string{"in"}, forwarder{producer}); err != nil {
			log.Print(err)
			time.Sleep(time.Second)
		}
	}
}
