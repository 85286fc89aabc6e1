package main

import (
	"context"
	"fmt"

	"github.com/twmb/franz-go/pkg/kgo"
)

func withFranz(brokers []string, topic string) {
	ctx := context.Background()
	client, err := kgo.NewClient(kgo.SeedBrokers(brokers...), kgo.AllowAutoTopicCreation(), kgo.DefaultProduceTopic(topic),
		kgo.ConsumerGroup(topic), kgo.ConsumeTopics(topic), kgo.DisableAutoCommit())
	must(err)
	defer client.Close()
	for i := 1; i <= records; i++ {
		must(client.ProduceSync(ctx, kgo.KeyStringRecord(fmt.Sprint("key-", i), fmt.Sprint("value-", i))).FirstErr())
	}
	for read := 0; read < records; {
		fetches := client.PollFetches(ctx)
		must(fetches.Err())
		fetches.EachRecord(func(record *kgo.Record) { fmt.Printf("%s:%s\n", record.Key, record.Value) })
		read += fetches.NumRecords()
	}
	must(client.CommitUncommittedOffsets(ctx))
}
