# shellcheck shell=bash disable=SC2154 # The script that sources this sets `run`.
# Starts and stops the servers of the live tests. A server has a name, and the files $run/NAME.pid and $run/NAME.log.

is_listening() { (exec 3<>"/dev/tcp/127.0.0.1/$1") 2>/dev/null; }

# require_free_port PORT ADVICE: fails if the port is taken. The advice says which variable to set.
require_free_port() {
  is_listening "$1" || return 0
  echo "port $1 is taken; set $2" >&2
  return 1
}

# start_time_of PID: prints when the process started, or nothing if there is no such process or it has ended.
start_time_of() { awk '$3 != "Z" { print $22 }' "/proc/$1/stat" 2>/dev/null || true; }

# start_server NAME COMMAND...
start_server() {
  setsid "${@:2}" </dev/null >>"$run/$1.log" 2>&1 &
  echo "$! $(start_time_of $!)" >"$run/$1.pid"
}

# is_running NAME: compares the start time too, because a stale file may hold an id that another process now has.
is_running() {
  local id start_time
  [[ -f $run/$1.pid ]] && read -r id start_time <"$run/$1.pid" && [[ -n $start_time && $(start_time_of "$id") == "$start_time" ]]
}

# wait_for_port NAME PORT: waits until the server listens. Fails if the server ends, or after three minutes.
wait_for_port() {
  local deadline=$((SECONDS + 180))
  until is_listening "$2"; do
    sleep 0.3
    if ! is_running "$1" || ((SECONDS > deadline)); then
      tail -n 30 "$run/$1.log" >&2
      echo "the server $1 did not start" >&2
      return 1
    fi
  done
}

# stop_server NAME SIGNAL: sends the signal, and waits for the server to end.
stop_server() {
  is_running "$1" || return 0
  kill "-$2" "$(cut -d ' ' -f 1 "$run/$1.pid")"
  while is_running "$1"; do sleep 0.1; done
}
