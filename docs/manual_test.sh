#!/usr/bin/env bash
# Tests the examples in the README and the manual: it loads the TOML, compiles the C++, and runs the commands.
# Commands that need root are not tested. live/tests/manual.sh runs the commands that need a broker, and the other stages of CI
# cover the ./dev and CMake commands.
set -euo pipefail
# shellcheck source=sim/cli/testing.sh
source sim/cli/testing.sh
# shellcheck source=docs/examples.sh
source "$repository/docs/examples.sh"
programs=$(dirname "$simulator")
mkdir build && ln -s "$programs" build/bin
ln -s "$repository"/{scenarios,examples} .
export PATH=$programs:$PATH KAFKA_PASSWORD=secret RABBIT_PASSWORD=secret TOKEN=secret

# Each row of a table has as many cells as its heading.
awk -F'|' '!/^\|/ { cells = 0; next } !cells { cells = NF } NF != cells { print FILENAME ":" FNR; bad = 1 } END { exit bad }' \
  "$repository"/README.md "$repository"/docs/*.md >output || fail "a table has a broken row"

extract_examples toml "$repository"
for file in example-*.toml; do
  grep -q '^\[\[route\]\]\|^config' "$file" || printf '[[route]]\nfrom = "a"\nto = "b"\n' >>"$file"
  # The certificate files that the examples name do not exist here.
  sed -i '/ssl.ca.location\|^tls\b/d' "$file"
  if grep -q '^\[\[workload' "$file"; then
    expect 0 '^1 passed' run "$file"
  else
    grep -q bootstrap.servers "$file" || sed -i '1i kafka.bootstrap.servers = "localhost:9092"' "$file"
    tarry check --offline "$file" >output 2>&1 || fail "$file is refused"
  fi
done

extract_examples cpp "$repository"
{
  printf '#include <tarry/%s.hpp>\n' engine producer sim
  echo 'using namespace std::chrono_literals; void ship(std::string_view); extern tarry::Producer timeouts;'
  for file in example-*.cpp; do
    opening="void ${file//[-.]/_}()"
    if grep -q '^int main' "$file"; then opening="namespace ${file//[-.]/_}"; fi
    echo "$opening {" && grep -v '^#include' "$file" && echo '}'
  done
} >all.cpp
c++ -std=c++20 -fsyntax-only -I"$repository"/{engine,sim}/include all.cpp >output 2>&1 || fail "the C++ does not compile"

extract_examples sh "$repository"
ran=0
while read -r command; do
  [[ $command =~ ^(build/bin/)?(tarry-sim|own-subject|tarry\ check\ --offline) ]] || continue
  code=0
  # Shorten a minute of exploration to a few runs. A command with the comment "# fails" must exit with 1.
  bash -c "${command/--for 60s/--runs 4}" >output 2>&1 </dev/null || code=$?
  [[ $code == 0 && $command != *'# fails'* || $code == 1 && $command == *'# fails'* ]] || fail "exit code $code from: $command"
  ran=$((ran + 1))
done < <(cat example-*.sh)
((ran >= 10)) || fail "only $ran commands were found"
