#!/usr/bin/env bash
# Three Apache Kafka brokers on loopback, for the live tests. Everything is kept under build/kafka.
#
#   kafka.sh up | down          starts or stops the whole cluster; `up` starts from empty logs
#   kafka.sh start N | stop N   starts or stops one broker, for `tarry-sim run --broker-command`
#   kafka.sh brokers            prints the PLAINTEXT addresses; each broker has SASL_SSL on the next port
#   kafka.sh java ARGUMENT...   runs Java with Kafka's classes
#
# With TARRY_KAFKA_ALONE set there is one broker, which is tuned for speed. TARRY_KAFKA_GROUP_EXPIRY_CHECK_MS says how
# often empty groups and old offsets are deleted. The default is a day, since a group is also empty while its first member joins.
# A further cluster needs its own TARRY_KAFKA_NAME and TARRY_KAFKA_PORT.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=live/processes.sh
source "$root/live/processes.sh"
readonly root home=$root/build/kafka
readonly run=$home/${TARRY_KAFKA_NAME:-run} first_port=${TARRY_KAFKA_PORT:-19092}
# These credentials protect nothing: they exist only for as long as the test cluster does.
readonly store_password=throwaway sasl_user=tarry sasl_password=only-for-the-live-tests

# port NODE [OFFSET]: the offset is 0 for PLAINTEXT, 1 for SASL_SSL and 2 for the controller.
port() { echo $((first_port + 10 * ($1 - 1) + ${2:-0})); }
brokers() { for node in "${nodes[@]}"; do echo "127.0.0.1:$(port "$node")"; done | paste -sd,; }
voters() { for node in "${nodes[@]}"; do echo "$node@127.0.0.1:$(port "$node" 2)"; done | paste -sd,; }

# Three brokers may share two cores, so the JVM's optimising compiler and its parallel collectors are turned off.
readonly low_cpu_options=(-XX:+UseSerialGC -XX:TieredStopAtLevel=1)
if [[ -n ${TARRY_KAFKA_ALONE:-} ]]; then
  readonly nodes=(1) broker_options=(-Xms1g -Xmx1g -XX:+UseG1GC -XX:MaxGCPauseMillis=20) sizes=()
else
  readonly nodes=(1 2 3) broker_options=(-Xmx400m "${low_cpu_options[@]}")
  readonly sizes=(log.cleaner.backoff.ms=2000 log.cleaner.dedupe.buffer.size=4194304 log.index.size.max.bytes=1048576)
fi
readonly java_options=(-Djava.net.preferIPv4Stack=true
  -Dorg.slf4j.simpleLogger.defaultLogLevel=warn -Dorg.slf4j.simpleLogger.showDateTime=true -cp "$home/libs/*")

configure() {
  cat >"$run/$1.properties" <<EOF
process.roles=broker,controller
node.id=$1
controller.quorum.voters=$(voters)
listeners=PLAINTEXT://127.0.0.1:$(port "$1"),SASL_SSL://127.0.0.1:$(port "$1" 1),CONTROLLER://127.0.0.1:$(port "$1" 2)
controller.listener.names=CONTROLLER
listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT
log.dirs=$run/$1.data
num.network.threads=2
num.io.threads=4
default.replication.factor=${#nodes[@]}
offsets.topic.replication.factor=${#nodes[@]}
transaction.state.log.replication.factor=${#nodes[@]}
min.insync.replicas=$((${#nodes[@]} / 2 + 1))
transaction.state.log.min.isr=$((${#nodes[@]} / 2 + 1))
offsets.topic.num.partitions=3
transaction.state.log.num.partitions=3
transaction.abort.timed.out.transaction.cleanup.interval.ms=1000
group.initial.rebalance.delay.ms=500
offsets.retention.check.interval.ms=${TARRY_KAFKA_GROUP_EXPIRY_CHECK_MS:-86400000}
log.retention.check.interval.ms=2000
log.initial.task.delay.ms=2000
$(printf '%s\n' "${sizes[@]}")
authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
allow.everyone.if.no.acl.found=true
super.users=User:ANONYMOUS
ssl.keystore.location=$run/keys.p12
ssl.keystore.type=PKCS12
ssl.keystore.password=$store_password
sasl.enabled.mechanisms=PLAIN
listener.name.sasl_ssl.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required user_$sasl_user="$sasl_password";
EOF
  java "${low_cpu_options[@]}" "${java_options[@]}" kafka.tools.StorageTool format -t dGFycnktbGl2ZS10ZXN0cw -c "$run/$1.properties" >/dev/null
}

start_broker() { is_running "$1" || start_server "$1" java "${broker_options[@]}" "${java_options[@]}" kafka.Kafka "$run/$1.properties"; }

# stop_broker N SIGNAL
stop_broker() {
  is_running "$1" || return 0
  stop_server "$@"
  while is_listening "$(port "$1" 2)"; do sleep 0.1; done
}

down() { for node in 1 2 3; do stop_broker "$node" KILL; done; }

up() {
  down
  for node in "${nodes[@]}"; do
    for offset in 0 1 2; do require_free_port "$(port "$node" "$offset")" "TARRY_KAFKA_PORT to the first of 23 free ones"; done
  done
  rm -rf "$run"
  mkdir -p "$run"
  "$root/live/jars.sh" "$root/live/pom.xml" "$home/libs"
  local store=(-keystore "$run/keys.p12" -storepass "$store_password" -alias broker)
  keytool -genkeypair "${store[@]}" -keyalg EC -dname CN=127.0.0.1 -ext SAN=ip:127.0.0.1 -validity 2 2>/dev/null
  keytool -exportcert -rfc "${store[@]}" >"$run/ca.pem"
  for node in "${nodes[@]}"; do
    configure "$node"
    start_broker "$node"
  done
  for node in "${nodes[@]}"; do wait_for_port "$node" "$(port "$node")"; done
}

case "${1:-}" in
  up | down | brokers) "$1" ;;
  start) start_broker "$2" && wait_for_port "$2" "$(port "$2")" ;;
  stop) stop_broker "$2" TERM ;;
  java) exec java -Xmx200m "${low_cpu_options[@]}" "${java_options[@]}" "${@:2}" ;;
  *) sed -n '2,11s/^# \?//p' "${BASH_SOURCE[0]}" >&2 && exit 2 ;;
esac
