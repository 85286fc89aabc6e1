#!/usr/bin/env bash
# Starts one Apache Kafka broker, compiles the baselines, runs tarry-bench with the given arguments, and stops the broker.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

live/jars.sh live/spring/pom.xml build/kafka/spring
live/jars.sh bench/baselines/pom.xml build/kafka/parallel
javac -proc:none -d build/kafka/baselines -cp 'build/kafka/spring/*' bench/baselines/{PauseSeek,Settings,SpringRetry}.java
javac -proc:none -d build/kafka/baselines -cp 'build/kafka/parallel/*' bench/baselines/Parallel.java

export TARRY_KAFKA_ALONE=1
trap 'live/kafka.sh down; rm -rf build/kafka/run/1.data' EXIT
live/kafka.sh up
build/bench/tarry-bench --brokers "$(live/kafka.sh brokers)" "$@"
