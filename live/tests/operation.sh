#!/usr/bin/env bash
# Tests what an operator sees: metrics, health endpoints, JSON logs, credentials, and a broker that refuses to describe
# a topic's settings.
set -euo pipefail
# shellcheck source=live/common.sh
source live/common.sh

create_topic guarded 2 max.message.bytes=100000
create_topic small 2 max.message.bytes=5000
create_topic small-dead 1
kafka_tool AclCommand --add --allow-principal User:tarry --operation Read --topic guarded >/dev/null
metrics=127.0.0.1:$(free_port)
cat >tarry.toml <<EOF
[kafka]
bootstrap.servers = "$secure_broker"
security.protocol = "SASL_SSL"
ssl.ca.location = "\${KAFKA_CA}"
sasl.mechanism = "PLAIN"
sasl.username = "\${KAFKA_USER:-tarry}"
sasl.password = "\${KAFKA_PASSWORD}"

[engine]
metrics = "$metrics"
log_format = "json"

[[route]]
from = "guarded"
to = "small"
delay = "1s"
partitioner = "crc32"
guarantee = "exactly-once"
dead_letter = "small-dead"
EOF

# The user may read the source, but not its settings.
expect_exit 0 'retention of guarded was not checked' "$tarry" check tarry.toml
sed 's/^to = .*/to = "guarded"/; s/^from = .*/from = "small"/' tarry.toml >reversed.toml
expect_exit 2 'lacks permissions: Write on the topic guarded' "$tarry" check reversed.toml
expect_exit 2 '^tarry.toml:7: .*"KAFKA_PASSWORD" is not set' env -u KAFKA_PASSWORD "$tarry" check tarry.toml
expect_exit 1 'no broker answers .*[Aa]uthentication' env KAFKA_PASSWORD=a-wrong-secret "$tarry" check tarry.toml
if grep a-wrong-secret last.log; then fail "a password was printed"; fi

# One transaction, so that the source ends in a marker. Its second record is too large for the target.
printf 'k:first\nk:%s\nk:third\n' "$(head -c 15000 /dev/urandom | base64 -w0)" |
  kcat -P -b "$brokers" -t guarded -K: -X transactional.id=operation 2>/dev/null
start_tarry tarry.toml
eventually has_records small 2
eventually has_records small-dead 1
[[ $(consume small %s | xargs) == 'first third' ]] || fail "the refused record took its neighbours with it"
for figure in 'delivered_total.* 2' 'dead_letters_total.* 1' 'lateness_seconds_count.* 2' 'partitions.* 2' \
  'lag.* 0' 'buffered_bytes.* 0' 'stalled_partitions.* 0' 'retries_total.* [1-9][0-9]*'; do
  eventually page_matches "$metrics/metrics" "^tarry_$figure\$"
done
eventually page_matches "$metrics/readyz" '^ok'
page_matches "$metrics/healthz" '^ok' || fail "it is not healthy"
curl -sfI --noproxy '*' "http://$metrics/healthz" >/dev/null || fail "HEAD is not answered"
expect_exit 2 'cannot listen on' "$tarry" run tarry.toml
stop_tarry

kafka_tool consumer.group.ConsumerGroupCommand --describe --group tarry.guarded >group.log 2>&1
awk '$2 == "guarded" { seen++; lag += $6 } END { exit !(seen == 2 && lag == 0) }' group.log || fail "the lag is not 0"
if grep -Ev '^\{"time":"[^"]+","level":"[a-z]+","message":".*"(,"(partition|offset)":[0-9]+)*\}$' tarry.log; then fail "a log line is not JSON"; fi
if grep "$KAFKA_PASSWORD" tarry.log; then fail "the password was logged"; fi
