#!/usr/bin/env bash
# Tests timestamps and retention. A source that can delete a waiting record is refused at the start. A
# forwarded record gets a new timestamp. Records that were deleted before they were read are reported.
set -euo pipefail
# shellcheck source=live/common.sh
source live/common.sh

create_topic brief 1 retention.ms=3600000
create_topic lasting 1
write_delay() { write_route "from = '$1'" "to = '$2'" "delay = '$3'" "${@:4}"; }

create_topic squeezed 1 cleanup.policy=compact
create_topic capped 1 retention.bytes=1000000
write_delay squeezed lasting 1s
expect_exit 2 'set its cleanup.policy to delete' "$tarry" run route.toml
write_delay capped lasting 1s
expect_exit 2 'set its retention.bytes to -1' "$tarry" run route.toml
write_delay capped lasting 1s 'lossy_source = true'
expect_exit 0 'valid, with 1 route' "$tarry" check route.toml
write_delay brief lasting 55m
expect_exit 2 '1.1 times the delay' "$tarry" check route.toml
write_delay brief lasting 2h
expect_exit 2 '^route.toml: .*brief keeps them for 3600000 ms' "$tarry" check route.toml
expect_exit 2 'would lose records' "$tarry" run route.toml
write_delay lasting no-such-topic 1s
expect_exit 2 '"no-such-topic" .* does not exist' "$tarry" check route.toml
expect_exit 2 'does not exist' "$tarry" run route.toml

# Two hours' delay into one hour's retention: a record that was written two hours ago must arrive as new.
write_delay lasting brief 2h
expect_exit 0 'valid, with 1 route' "$tarry" check route.toml
"$kafka" java "$root/live/Write.java" "$brokers" lasting $((($(date +%s) - 7201) * 1000))
before=$(date +%s)000
start_tarry route.toml
eventually has_records brief 1
stop_tarry
(($(consume brief %T) >= before)) || fail "the record kept its old timestamp"

# Three records are deleted before they are read, and the fourth has no timestamp.
printf 'a\nb\nc\n' | kcat -P -b "$brokers" -t lasting
"$kafka" java "$root/live/Write.java" "$brokers" lasting none
echo '{"version": 1, "partitions": [{"topic": "lasting", "partition": 0, "offset": 4}]}' >deletion.json
kafka_tool DeleteRecordsCommand --offset-json-file deletion.json >/dev/null
write_delay lasting brief 1s
metrics=127.0.0.1:$(free_port)
start_tarry route.toml --metrics "$metrics"
eventually has_records brief 2
page_matches "$metrics/metrics" '^tarry_expired_total\{route="lasting"\} 3$' || fail "the deleted records were not counted"
page_matches "$metrics/metrics" '^tarry_odd_timestamps_total\{route="lasting"\} 1$' || fail "the missing timestamp was not counted"
stop_tarry
grep -q 'error .*offsets 1 to 3 of partition 0 were deleted' tarry.log || fail "the deleted records were not reported"
