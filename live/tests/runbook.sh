#!/usr/bin/env bash
# Walks through docs/runbook.md: a stuck record is found, skipped and redriven; a pause outlives a kill; schedules are
# added, listed, cancelled and fired; and a reload adds a route while another loses nothing. It logs in with a secret.
set -euo pipefail
# shellcheck source=live/common.sh
source live/common.sh

create_topic night-in 2
create_topic night-out 1 max.message.bytes=5000
for topic in night-{dead,timeouts,expired}; do create_topic "$topic" 1; done
printf '%s\r\n' "$KAFKA_PASSWORD" >password
metrics=127.0.0.1:$(free_port)
cat >tarry.toml <<END
[kafka]
bootstrap.servers = "$secure_broker"
security.protocol = "SASL_SSL"
ssl.ca.location = "$KAFKA_CA"
sasl.mechanism = "PLAIN"
sasl.username = "tarry"
sasl.password = "\${file:password}"
session.timeout.ms = 6000
heartbeat.interval.ms = 1000

[engine]
metrics = "$metrics"

[[route]]
from = "night-in"
to = "night-out"
on_give_up = "block"
dead_letter = "night-dead"
END

# says PATTERN ARGUMENT...: `tarry` must succeed with such output. refuses: it must find the input bad.
says() { expect_exit 0 "$1" "$tarry" "${@:2}" && cat last.log >>outputs.log; }
refuses() { expect_exit 2 "$1" "$tarry" "${@:2}" && cat last.log >>outputs.log; }
status_has() { "$tarry" status tarry.toml --json | tee -a outputs.log | grep -E -- "$1" >status.log; }
metric_is() { eventually page_matches "$metrics/metrics" "^tarry_$1\{route=\"$2\"\} $3\$"; }
values_of() { consume "$1" %s | cut -c 1-6 | xargs; }
count_listed() { grep -c 'night-timeouts/[0-9]' last.log; } # The file holds standard error too.
patiently=(--wait 60s)

says '"owner":null,"committed":null' status tarry.toml --json
printf 'k:first\nk:poison%s\nk:third\n' "$(head -c 15000 /dev/urandom | base64 -w0)" | produce night-in -p 1
start_tarry tarry.toml
eventually status_has '"owner":"tarry.night-in-[^"]*@127.0.0.1","committed":1,"end":3,.*"stuck":\[\{"source":"night-in/1/1","key":"k","attempts":[1-9]'
metric_is blocked night-in 1
metric_is oldest_overdue_seconds night-in '[0-9.]*[1-9][0-9.]*'
if kcat -L -b "$brokers" | grep -F night-in.commands; then fail "a topic was made before any command"; fi
refuses 'there is no record night-in/1/9' skip tarry.toml night-in/1/9
refuses 'has finished night-in/1/0 already' skip tarry.toml night-in/1/0
says 'skip night-in/1/1 took effect' skip tarry.toml night-in/1/1 "${patiently[@]}"
eventually has_records night-out 2
metric_is blocked night-in 0
has_logged 'carried out the command: skip night-in/1/1' || fail "the skip was not logged"

# The topic's limit is raised, so that the record now fits.
kafka_tool ConfigCommand --alter --topic night-out --add-config max.message.bytes=100000 >/dev/null
says 'would send 1 dead letters' redrive tarry.toml --dry-run
says 'sent 0 dead letters' redrive tarry.toml --key other
says 'sent 1 dead letters' redrive tarry.toml --since 1h
says 'sent 0 dead letters to night-in; 1 were sent before' redrive tarry.toml
eventually has_records night-out 3
[[ $(values_of night-out) == 'first third poison' ]] || fail "the wrong records arrived"
if consume night-out %h | grep -a 'kafka_dlt\|tarry-redrive'; then fail "a redriven record kept its added headers"; fi

says 'pause took effect' pause tarry.toml "${patiently[@]}"
echo k:paused | produce night-in -p 1
kill -KILL "${started[-1]}"
cat tarry.log >>outputs.log
start_tarry tarry.toml
eventually has_logged 'took 2 partitions'
metric_is paused night-in 1
eventually status_has '"paused":true.*"overdue_s":([3-9]|[1-9][0-9]+)\.'
has_records night-out 3 || fail "a paused route has sent a record"
says 'resume took effect' resume tarry.toml "${patiently[@]}"
eventually has_records night-out 4

# A bad file changes nothing. A good one adds a route, while the other is forwarding.
for number in {1..300}; do echo "k$((number % 7)):$number" && sleep 0.02; done | produce night-in &
writer=$!
echo '[[route]' >>tarry.toml
kill -HUP "${started[-1]}"
eventually has_logged 'not reloaded.*tarry.toml:[0-9]+'
sed -i '$ s/$/]\nfrom = "night-timeouts"\nto = "night-missing"\nschedule = "tarry"/' tarry.toml
kill -HUP "${started[-1]}"
eventually has_logged 'not reloaded.*night-missing.* does not exist'
sed -i s/night-missing/night-expired/ tarry.toml
kill -HUP "${started[-1]}"
eventually has_logged 'reloaded, with 1 routes unchanged, 0 stopped and 1 started'
wait "$writer"
eventually has_records night-out 304
diff <(consume night-out %s | tail -n 300 | sort -n) <(seq 300) || fail "the reload cost the other route records"
(($(grep -c 'night-in: took\|night-in: handing' tarry.log) == 1)) || fail "the reload disturbed the other route"

timeouts=(tarry.toml --route night-timeouts)
refuses 'say which route' schedules list tarry.toml
for order in 1 2 3; do
  says 'took effect' schedules add "${timeouts[@]}" --key "order-$order" --id unpaid --delay "${order}h" --value "late-$order" "${patiently[@]}"
done
says '^\{"key":"order-1","id":"unpaid","due":"[0-9T:.-]+Z","source":"night-timeouts/0/0"\}$' schedules list "${timeouts[@]}" --due-within 90m --json
(($(count_listed) == 1)) || fail "--due-within lets too much through"
refuses 'no pending schedule' schedules cancel "${timeouts[@]}" --key order-1 --id paid
says 'cancel night-timeouts/0/0 took effect' schedules cancel "${timeouts[@]}" --key order-1 --id unpaid "${patiently[@]}"
says 'fire night-timeouts/0/2 took effect' schedules fire "${timeouts[@]}" --source night-timeouts/0/2 "${patiently[@]}"
eventually has_records night-expired 1
stop_tarry
says 'only recorded' schedules fire "${timeouts[@]}" --key order-2 --id unpaid --wait 1s
says 'night-timeouts/0/1 +unpaid +order-2' schedules list "${timeouts[@]}"
(($(count_listed) == 1)) || fail "a schedule that has ended is listed"
cat tarry.log >>outputs.log
start_tarry tarry.toml
eventually has_records night-expired 2
[[ $(values_of night-expired) == 'late-3 late-2' ]] || fail "the wrong schedules fired"

# A reload reads the secret again. A wrong one is refused, and the routes keep the old.
echo a-wrong-secret >password
kill -HUP "${started[-1]}"
eventually has_logged 'not reloaded.*[Aa]uthentication'
curl -s --noproxy '*' "http://$metrics/metrics" >>outputs.log
stop_tarry
if grep "$KAFKA_PASSWORD\|a-wrong-secret" outputs.log tarry.log; then fail "a secret was shown"; fi
