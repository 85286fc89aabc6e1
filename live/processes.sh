# shellcheck shell=bash disable=SC2154 # The script that sources this sets `run`.
# Starts and ends the servers of the live tests. Each has a name, and its id and its log in the folder $run.

listening() { (exec 3<>"/dev/tcp/127.0.0.1/$1") 2>/dev/null; }

# require_free PORT ADVICE
require_free() {
  listening "$1" || return 0
  echo "port $1 is taken; set $2" >&2
  return 1
}

# Empty if there is no such process, or it has ended.
birth_of() { awk '$3 != "Z" { print $22 }' "/proc/$1/stat" 2>/dev/null || true; }

# launch NAME COMMAND...
launch() {
  setsid "${@:2}" </dev/null >>"$run/$1.log" 2>&1 &
  echo "$! $(birth_of $!)" >"$run/$1.pid"
}

# A stale file may hold an id that now belongs to another process.
running() {
  local id birth
  [[ -f $run/$1.pid ]] && read -r id birth <"$run/$1.pid" && [[ -n $birth && $(birth_of "$id") == "$birth" ]]
}

# await NAME PORT
await() {
  local deadline=$((SECONDS + 180))
  until listening "$2"; do
    sleep 0.3
    if ! running "$1" || ((SECONDS > deadline)); then
      tail -n 30 "$run/$1.log" >&2
      echo "the server $1 did not start" >&2
      return 1
    fi
  done
}

# halt NAME SIGNAL
halt() {
  running "$1" || return 0
  kill "-$2" "$(cut -d ' ' -f 1 "$run/$1.pid")"
  while running "$1"; do sleep 0.1; done
}
