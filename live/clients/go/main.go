// Usage: client franz-go|sarama BROKERS TOPIC
//
// Writes the twenty records with that library, reads them in a group, prints them and commits.
package main

import (
	"log"
	"os"
	"strings"
)

const records = 20

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	libraries := map[string]func(brokers []string, topic string){"franz-go": withFranz, "sarama": withSarama}
	libraries[os.Args[1]](strings.Split(os.Args[2], ","), os.Args[3])
}
