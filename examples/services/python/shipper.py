"""Makes a shipment for each paid order, at least once and in order."""

import json
import os
import signal
import sys
import threading

from confluent_kafka import Consumer, KafkaError, KafkaException, Message, Producer

brokers = os.environ.get("KAFKA_BROKERS", "localhost:9092")
consumer = Consumer(
    {"bootstrap.servers": brokers, "group.id": "shipper", "enable.auto.commit": False, "auto.offset.reset": "earliest"}
)
# A send is retried until it succeeds, and no batch can overtake one that was refused.
producer = Producer(
    {"bootstrap.servers": brokers, "enable.idempotence": True, "message.timeout.ms": 0, "max.in.flight": 1}
)


def exit_on_failure(error: KafkaError | None, _message: Message) -> None:
    if error:
        sys.exit(f"a shipment was not written: {error}")


def commit() -> None:
    """Returns when the offsets are committed, or when the group has said that their partitions are moving."""
    moving = (KafkaError.REBALANCE_IN_PROGRESS, KafkaError.ILLEGAL_GENERATION, KafkaError.UNKNOWN_MEMBER_ID)
    while True:
        try:
            consumer.commit(asynchronous=False)
            return
        except KafkaException as refusal:
            if refusal.args[0].code() in (*moving, KafkaError._ASSIGNMENT_LOST, KafkaError._NO_OFFSET):
                return
            stopping.wait(1)


stopping = threading.Event()
signal.signal(signal.SIGTERM, lambda _signal, _frame: stopping.set())
consumer.subscribe(["orders"])
while not stopping.is_set():
    message = consumer.poll(1)
    if message is None or message.error():
        continue
    order = json.loads(message.value() or b"{}")
    if order.get("paid"):
        shipment = json.dumps({"shipment_for": order["order"]})
        producer.produce("shipments", shipment, message.key(), on_delivery=exit_on_failure)
        producer.flush()
    commit()
consumer.close()
