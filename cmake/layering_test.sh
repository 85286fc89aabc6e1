#!/usr/bin/env bash
# The libraries depend one way, as docs/architecture.md says. Only tests may point back.
set -euo pipefail
engine_program=$1
failed=0

# forbid FOLDER HEADER_PATTERN
forbid() {
  [[ -d $1 ]] || { echo "there is no $1"; exit 1; }
  if grep -rnE --include='*.[ch]pp' --exclude='*_test.cpp' --exclude-dir=conformance "^#include [\"<]($2)" "$1"; then failed=1; fi
}

forbid engine 'sim/|props/|plots/'
forbid engine/include 'engine/|librdkafka|spdlog|fmt|toml|boost'
forbid engine/core 'engine/(kafka|sinks|dialects|config|service|os|program)|librdkafka|amqp|curl|spdlog|thread|mutex|future|condition_variable|sys/|unistd'
forbid engine/kafka 'engine/(config|service|program)'
forbid engine/dialects 'engine/(kafka|sinks|service|os|program)|librdkafka'
forbid engine/sinks 'engine/(kafka|config|service|program)|librdkafka'
forbid bench 'sim/(runtime/[^h]|cluster|scenario|world|run/)'
forbid props 'sim/|plots/|engine/|tarry/|librdkafka'
forbid plots 'sim/|engine/|tarry/'
forbid sim/runtime 'sim/(cluster|scenario|world|faults|run/|cli|explore)|engine/|props/'
forbid sim/cluster 'sim/(scenario|world|faults|run/|cli|explore)|props/'
forbid sim/peers 'sim/(scenario|world|faults|run/|cli|explore)|props/'
forbid sim/recipes 'engine/|props/|sim/[^r]|sim/run'
forbid examples 'engine/|props/|sim/'
if grep -rnE --exclude='*_test.cpp' '_clock::now' engine/core; then failed=1; fi
if nm -C "$engine_program" | grep 'tarry::sim::'; then failed=1; fi
exit "$failed"
