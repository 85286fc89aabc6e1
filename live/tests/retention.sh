#!/usr/bin/env bash
# Tests timestamps and retention. A delay that is longer than the source's retention is refused at the start. A
# forwarded record gets a new timestamp. Records that were deleted before they were read are reported.
set -euo pipefail
# shellcheck source=live/common.sh
source live/common.sh

create_topic brief 1 retention.ms=3600000
create_topic lasting 1
write_route() { printf '[kafka]\n"bootstrap.servers" = "%s"\n[[route]]\nfrom = "%s"\nto = "%s"\ndelay = "%s"\n' "$brokers" "$@" >route.toml; }

write_route brief lasting 2h
expect_exit 2 '^route.toml: .*brief keeps them for 3600000 ms' "$tarry" check route.toml
expect_exit 2 'would lose records' "$tarry" run route.toml
write_route lasting no-such-topic 1s
expect_exit 2 '"no-such-topic" .* does not exist' "$tarry" check route.toml
expect_exit 2 'does not exist' "$tarry" run route.toml

# Two hours' delay into one hour's retention: a record that was written two hours ago must arrive as new.
write_route lasting brief 2h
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
write_route lasting brief 1s
metrics=127.0.0.1:$(free_port)
start_tarry route.toml --metrics "$metrics"
eventually has_records brief 2
page_matches "$metrics/metrics" '^tarry_expired_total\{route="lasting"\} 3$' || fail "the deleted records were not counted"
page_matches "$metrics/metrics" '^tarry_odd_timestamps_total\{route="lasting"\} 1$' || fail "the missing timestamp was not counted"
stop_tarry
grep -q 'error .*offsets 1 to 3 of partition 0 were deleted' tarry.log || fail "the deleted records were not reported"
