#!/usr/bin/env bash
# Starts Apache Kafka, RabbitMQ and nginx, runs the live tests, and stops the servers again.
# With arguments, runs only the scenario files or the scripts in live/tests that they name. With --differential, runs that
# test alone. With --slow, runs the tests that CI leaves out.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

trap 'live/kafka.sh down; live/receivers.sh down' EXIT
if [[ ${1:-} == --slow ]]; then export TARRY_KAFKA_GROUP_EXPIRY_CHECK_MS=2000; fi
live/kafka.sh up
brokers=$(live/kafka.sh brokers)
scenario() { build/bin/tarry-sim run --live "$brokers" --broker-command live/kafka.sh --out out/live "$@"; }
cluster_tests() {
  TARRY_LIVE_BROKERS=$brokers TARRY_LIVE_BROKER_COMMAND=live/kafka.sh build/sim/cluster/cluster_conformance_tests --gtest_brief=1 --gtest_filter="$1"
}
conformance() { cluster_tests 'Conformance.*:-*.GroupExpiry*'; }
group_expiry() { cluster_tests 'Conformance.GroupExpiry*'; }
differential() { cluster_tests 'Differential.*'; }

receiver_conformance() {
  TARRY_LIVE_RECEIVERS=live/receivers.sh build/sim/receivers/receiver_conformance_tests --gtest_brief=1 --gtest_filter='ReceiverConformance.*'
}

if [[ ${1:-} == --differential ]]; then
  TARRY_SEQUENCES=${2:-1000} differential
  exit
elif (($# > 0)) && [[ $1 != --slow && $1 != *.sh ]]; then
  scenario "$@"
  exit
fi

passed=0
failed=0

# run_in_parallel TEST...: each test is a command. The tests spend most of their time waiting, so several can run at once.
run_in_parallel() {
  local index jobs=() tests=("$@")
  for index in "${!tests[@]}"; do
    ${tests[index]} >"build/kafka/run/test-$index.log" 2>&1 &
    jobs+=($!)
  done
  for index in "${!tests[@]}"; do
    if wait "${jobs[index]}"; then
      passed=$((passed + 1))
      echo "pass  ${tests[index]}"
      sed -n 's/^measured:/     /p' "build/kafka/run/test-$index.log"
    else
      failed=$((failed + 1))
      echo "FAIL  ${tests[index]}"
      cat "build/kafka/run/test-$index.log"
    fi
  done
}

report() {
  echo "live: $passed passed, $failed failed"
  ((failed == 0))
}

if [[ ${1:-} == --slow ]]; then
  run_in_parallel group_expiry live/tests/{compressed-backlog,quota}.sh
  run_in_parallel live/tests/upgrade.sh
  run_in_parallel live/tests/unclean-election.sh
  report
  exit
fi
live/receivers.sh up
if (($# > 0)); then
  run_in_parallel "$@"
  report
  exit
fi
run_in_parallel conformance receiver_conformance
run_in_parallel differential "live/clients/run.sh java-4-classic java-4-consumer kcat-client"
new_protocol=("scenario live/scenarios/consumer-protocol.toml")
if build/bin/tarry --version | grep -qF 'librdkafka 2.0.'; then
  echo "skip  ${new_protocol[0]}, which needs a newer librdkafka"
  new_protocol=()
fi
run_in_parallel "scenario live/scenarios/"{sixty-second-delay,transactional-source}.toml "${new_protocol[@]}" live/tests/secure-scenario.sh
run_in_parallel live/tests/{http,operation,partitions,rabbitmq,retention}.sh
run_in_parallel live/tests/{manual,runbook,schedules,spring}.sh
run_in_parallel live/tests/{cancels,large-records,late-commit,open-transaction,remade-topics}.sh
run_in_parallel live/tests/late-brokers.sh
run_in_parallel live/tests/two-clusters.sh
# These two keep the brokers busy on their own.
run_in_parallel "scenario live/scenarios/schedules.toml"
run_in_parallel "scenario live/scenarios/under-load.toml"
report
