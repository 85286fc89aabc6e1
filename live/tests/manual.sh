#!/usr/bin/env bash
# Runs the manual's commands that need a broker, against the test cluster. Then replays the traffic capture that one of
# those commands wrote with kcat.
set -euo pipefail
# shellcheck source=live/common.sh
source live/common.sh
# shellcheck source=docs/examples.sh
source "$root/docs/examples.sh"
export PATH=$root/build/bin:$PATH KAFKA_BROKERS=$brokers
ln -s "$root"/{build,examples} .
for topic in delay-30m orders-expired timeouts; do create_topic "$topic" 1; done
printf '订单-1:unpaid\n\xFF\x01:\n' | kcat -P -b "$brokers" -t delay-30m -K: -Z -H from=kcat

extract_examples sh "$root"
ran=0
while read -r command; do
  command=${command//localhost:9092/$brokers}
  if [[ $command =~ ^(build/bin/)?tarry\ run\ ([^&#]*) ]]; then
    read -ra arguments <<<"${BASH_REMATCH[2]}"
    [[ $command == *" -b "* ]] || arguments+=(-b "$brokers")
    start_tarry "${arguments[@]}"
    eventually has_logged 'took 1 partitions'
    stop_tarry
  elif [[ $command == *kcat* ]]; then
    bash -c "$command" >last.log 2>&1 </dev/null || fail "$command"
  else
    continue
  fi
  ran=$((ran + 1))
done < <(cat example-*.sh)
((ran >= 6)) || fail "only $ran commands were found"

printf '%s\n' 'config = "examples/tarry.toml"' 'workload = { topic = "delay-30m", file = "orders.jsonl" }' >replay.toml
expect_exit 0 '"produced":2,"delivered":2' tarry-sim run replay.toml --json --out out --no-plots
grep -q '"key":"订单-1"' out/replay-1/history.jsonl || fail "the dump's key was changed"
