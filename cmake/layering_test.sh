#!/usr/bin/env bash
# Checks that every folder includes only the project headers that it is allowed to. docs/architecture.md explains
# the layers. Usage, from the root of the checkout: cmake/layering_test.sh TARRY_PROGRAM
set -euo pipefail
engine_program=$1
failed=0
declare -A passed_on allowed

fail() {
  echo "$*"
  failed=1
}

# layer FOLDER [LOWER_FOLDER...] [-- PATH_PREFIX...]
# FOLDER may include its own headers, those of each LOWER_FOLDER, and whatever those pass on. It may also include
# the paths after "--", but does not pass them on. A lower folder must be listed earlier, so there is no cycle.
layer() {
  local folder=$1 prefixes="$1/"
  [[ -d $folder ]] || fail "there is no folder $folder"
  for ((; $# > 1; )); do
    shift
    [[ $1 != -- ]] || break
    prefixes+=" ${passed_on[$1]:?must be listed before $folder}"
  done
  passed_on[$folder]=$(tr ' ' '\n' <<<"$prefixes" | sort -u | xargs)
  allowed[$folder]="${passed_on[$folder]} ${*:2}"
}

layer engine/include
layer engine/base engine/include
layer engine/os engine/base
layer engine/formats engine/base
layer engine/core engine/formats
layer engine/sinks engine/core engine/os
layer engine/kafka engine/sinks
layer engine/config engine/kafka
layer engine/service engine/config
layer engine/commands engine/config
layer engine/program engine/service engine/commands
layer engine/testing engine/service

layer props/history
layer props/checks props/history
layer plots props/checks

layer sim/include engine/include
layer sim/base sim/include
layer sim/client sim/base
layer sim/scenario sim/base -- "${passed_on[engine/config]}"
layer sim/runtime sim/base
layer sim/protocol sim/base
layer sim/cluster sim/client sim/protocol sim/runtime
layer sim/receivers sim/runtime
layer sim/subjects sim/scenario sim/runtime props/history -- engine/base/probe engine/commands/commands.hpp engine/os/log.hpp
layer sim/subjects/shared sim/include
layer sim/subjects/recipes sim/subjects/shared
layer sim/subjects/reference sim/subjects/shared
layer sim/workload sim/client sim/scenario sim/runtime props/history
layer sim/recorder sim/cluster sim/receivers sim/workload
layer sim/faults sim/recorder sim/subjects
layer sim/run sim/faults plots
layer sim/explore sim/run
layer sim/explore/mutants -- engine/base/assert.hpp
layer sim/cli sim/explore

layer examples sim/include
layer fuzz engine/formats sim/protocol
layer bench engine/kafka sim/client plots

# Tests may use any layer.
sources() { find "$@" -name '*.[ch]pp' ! -name '*_test.cpp' ! -path '*/conformance/*'; }

# Prints "FILE HEADER" for each include of a project header.
project_includes() {
  sources engine props plots sim examples fuzz bench | xargs grep -HE '^#include ("|<tarry/)' |
    sed -E 's/:#include ["<]([^">]*).*/ \1/; s# (tarry/(sim|detail/google_test).hpp)# sim/include/\1#; s| tarry/| engine/include/tarry/|'
}

# starts_with_any PATH "PREFIX..."
starts_with_any() {
  local prefix
  for prefix in $2; do [[ $1 != "$prefix"* ]] || return 0; done
  return 1
}

while read -r file header; do
  folder=$file
  while [[ $folder == */* && ! -v allowed[$folder] ]]; do folder=${folder%/*}; done
  if ! starts_with_any "$header" "${allowed[$folder]:-}"; then
    fail "$file may not include $header"
  elif ! starts_with_any "$header" "${passed_on[$folder]}" && project_includes | grep -v "^$folder/" | grep " $file$"; then
    fail "$file includes $header, which $folder must not pass on to the files above"
  fi
done < <(project_includes)

# forbid PATTERN FOLDER...
forbid() {
  if sources "${@:2}" | xargs grep -nHE "$1"; then fail "the lines above may not appear in ${*:2}"; fi
}

forbid '^#include <(librdkafka|spdlog|fmt|toml|boost)' engine/include sim/include
forbid '^#include <(librdkafka|amqp|curl|spdlog|thread|mutex|future|condition_variable|sys/|unistd)|_clock::now' engine/core
forbid '^#include <librdkafka' engine/base engine/formats engine/sinks props plots
if nm -C "$engine_program" | grep 'tarry::sim::'; then fail "$engine_program contains simulator code"; fi
exit "$failed"
