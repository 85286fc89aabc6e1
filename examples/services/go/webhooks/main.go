// Webhooks posts each record of "events" to an HTTP endpoint, at least once and in order.
package main

import (
	"bytes"
	"context"
	"log"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

var endpoint = http.Client{Timeout: 10 * time.Second}

// post tries until the endpoint has accepted the body.
func post(body []byte) {
	for ; ; time.Sleep(time.Second) {
		response, err := endpoint.Post(os.Getenv("WEBHOOK_URL"), "application/json", bytes.NewReader(body))
		if err != nil {
			log.Print(err)
			continue
		}
		response.Body.Close()
		if response.StatusCode/100 == 2 {
			return
		}
		log.Print(response.Status)
	}
}

func main() {
	stopping, _ := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	client, err := kgo.NewClient(
		kgo.SeedBrokers("localhost:9092"),
		kgo.ConsumerGroup("webhooks"),
		kgo.ConsumeTopics("events"),
		// Only marked records are committed, and no partition is given up while its records are in hand.
		kgo.AutoCommitMarks(),
		kgo.BlockRebalanceOnPoll(),
	)
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()
	for stopping.Err() == nil {
		for _, record := range client.PollRecords(stopping, 10).Records() {
			post(record.Value)
			client.MarkCommitRecords(record)
		}
		client.AllowRebalance()
	}
}
