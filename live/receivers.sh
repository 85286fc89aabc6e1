#!/usr/bin/env bash
# Debian's RabbitMQ and nginx on loopback, for the live tests. Everything is kept under build/receivers.
#
#   receivers.sh up | down       starts or stops both servers; `up` starts with no queues
#   receivers.sh stop | start    stops or starts only RabbitMQ
#   receivers.sh close | cut     ends RabbitMQ's connections, with a Close frame or without one
#   receivers.sh alarm | calm    raises or clears RabbitMQ's memory alarm
#   receivers.sh port NAME       prints the port for amqp, amqps, http or https
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=live/processes.sh
source "$root/live/processes.sh"
readonly root home=$root/build/receivers
readonly run=$home/run erlang=$home/unpacked/usr/lib/erlang
readonly port_names=(amqp amqps http https epmd distribution)

port() {
  local index
  for index in "${!port_names[@]}"; do
    [[ ${port_names[index]} != "$1" ]] || echo $((${TARRY_PEERS_PORT:-19120} + index))
  done
}

readonly on_loopback='-kernel inet_dist_use_interface {127,0,0,1} -start_epmd false +S 1 +sbwt none +sbwtdcpu none +sbwtdio none'
rabbit_environment=(env HOME="$run" PATH="$erlang/bin:$PATH" LC_ALL=C.UTF-8 ERL_EPMD_PORT="$(port epmd)"
  ERL_EPMD_ADDRESS=127.0.0.1 ERL_CRASH_DUMP_SECONDS=0 RABBITMQ_NODENAME=tarry@localhost RABBITMQ_DIST_PORT="$(port distribution)"
  RABBITMQ_CONF_ENV_FILE="$run/none" RABBITMQ_CONFIG_FILE="$run/rabbitmq.conf" RABBITMQ_ADVANCED_CONFIG_FILE="$run/none.config"
  RABBITMQ_ENABLED_PLUGINS_FILE="$run/plugins" RABBITMQ_MNESIA_BASE="$run/data" RABBITMQ_LOG_BASE="$run" RABBITMQ_LOGS=-
  RABBITMQ_ALLOW_INPUT=1 RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS="$on_loopback -noinput" RABBITMQ_CTL_ERL_ARGS="$on_loopback")

rabbit_folder() { echo "$home"/unpacked/usr/lib/rabbitmq/lib/rabbitmq_server-*; }
rabbitmqctl() { "${rabbit_environment[@]}" "$(rabbit_folder)/sbin/rabbitmqctl" -q "$@" >/dev/null; }

# The packages are only unpacked, because installing them would start the servers as services on every address.
unpack_packages() {
  [[ -e $home/unpacked/complete ]] && return
  echo "==> Unpacking Debian's RabbitMQ, Erlang and nginx into build/" >&2
  rm -rf "$home/unpacked"
  mkdir -p "$home/unpacked"
  cd "$home/unpacked"
  apt-get download -qq -o APT::Sandbox::User="$(id -un)" nginx rabbitmq-server \
    erlang-{asn1,base,crypto,eldap,inets,mnesia,os-mon,parsetools,public-key,runtime-tools,snmp,ssl,syntax-tools,tools,xmerl}
  for package in ./*.deb; do dpkg -x "$package" .; done
  rm ./*.deb
  sed -i "s|ROOTDIR=/usr/lib/erlang|ROOTDIR='$erlang'|" "$erlang/bin/erl"
  touch complete
}

# make_certificate NAME: makes a self-signed certificate that names only 127.0.0.1.
make_certificate() {
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj "/CN=$1" \
    -addext subjectAltName=IP:127.0.0.1 -keyout "$run/$1.key" -out "$run/$1.pem" 2>/dev/null
}

configure() {
  make_certificate server
  make_certificate authority
  openssl req -new -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=client -keyout "$run/client.key" 2>/dev/null |
    openssl x509 -req -days 2 -CA "$run/authority.pem" -CAkey "$run/authority.key" -out "$run/client.pem" 2>/dev/null
  cat >"$run/rabbitmq.conf" <<EOF
listeners.tcp.1 = 127.0.0.1:$(port amqp)
listeners.ssl.1 = 127.0.0.1:$(port amqps)
ssl_options.certfile = $run/server.pem
ssl_options.keyfile = $run/server.key
ssl_options.cacertfile = $run/authority.pem
ssl_options.verify = verify_peer
ssl_options.fail_if_no_peer_cert = true
max_message_size = 200000
EOF
  sed "s/@HTTP@/$(port http)/; s/@HTTPS@/$(port https)/" "$root/live/nginx.conf" >"$run/nginx.conf"
}

start() {
  is_running rabbitmq || start_server rabbitmq "${rabbit_environment[@]}" "$(rabbit_folder)/sbin/rabbitmq-server"
  wait_for_port rabbitmq "$(port amqps)"
}

down() { for name in rabbitmq epmd nginx; do stop_server "$name" KILL; done; }

up() {
  down
  for name in "${port_names[@]}"; do require_free_port "$(port "$name")" "TARRY_PEERS_PORT to the first of 6 free ones"; done
  rm -rf "$run"
  mkdir -p "$run"
  unpack_packages
  configure
  start_server nginx "$home/unpacked/usr/sbin/nginx" -p "$run" -c nginx.conf -e stderr
  start_server epmd "${rabbit_environment[@]}" "$erlang/bin/epmd"
  wait_for_port nginx "$(port https)"
  wait_for_port epmd "$(port epmd)"
  start
}

case "${1:-}" in
  up | down | start | port) "$@" ;;
  stop) stop_server rabbitmq TERM ;;
  close) rabbitmqctl close_all_connections "for a test" ;;
  cut) rabbitmqctl eval '[exit(Reader, kill) || Reader <- rabbit_networking:local_connections()].' ;;
  alarm) rabbitmqctl set_vm_memory_high_watermark 0 ;;
  calm) rabbitmqctl set_vm_memory_high_watermark 0.4 ;;
  *) sed -n '2,8s/^# \?//p' "${BASH_SOURCE[0]}" >&2 && exit 2 ;;
esac
