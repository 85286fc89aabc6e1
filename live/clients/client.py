"""client.py BROKERS TOPIC: writes the twenty records in a transaction, reads them in a group, prints them and commits."""

import sys

from confluent_kafka import Consumer, KafkaException, Producer

RECORDS = 20


def write(brokers: str, topic: str) -> None:
    producer = Producer({"bootstrap.servers": brokers, "transactional.id": topic})
    producer.init_transactions()
    producer.begin_transaction()
    for i in range(1, RECORDS + 1):
        producer.produce(topic, key=f"key-{i}", value=f"value-{i}")
    producer.commit_transaction()


def read_and_commit(brokers: str, topic: str) -> None:
    consumer = Consumer(
        {"bootstrap.servers": brokers, "group.id": topic, "auto.offset.reset": "earliest", "enable.auto.commit": False}
    )
    consumer.subscribe([topic])
    for message in consumer.consume(RECORDS):
        if error := message.error():
            raise KafkaException(error)
        print(b":".join([message.key() or b"", message.value() or b""]).decode())
    consumer.commit(asynchronous=False)
    consumer.close()


if __name__ == "__main__":
    write(*sys.argv[1:])
    read_and_commit(*sys.argv[1:])
