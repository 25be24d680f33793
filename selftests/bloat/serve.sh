#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# "rostick bloat serve" is an iperf3 server that no client can leave stuck.
# shellcheck source=selftests/lib/case.sh
. "$(dirname "$0")/../lib/case.sh"
# shellcheck source=selftests/lib/house.sh
. "$SELFTESTS/lib/house.sh"
# shellcheck source=selftests/lib/bloat.sh
. "$SELFTESTS/lib/bloat.sh"

prepare() {
	path 1mbit 1mbit
	in_background server rostick bloat serve --port 5201-5202 2>server.log
	SERVE=$!
	sleep 0.2
}

test_serves_both_clients_and_stops() {
	expect_exit 0 Grade bloat "$SERVER"
	expect_exit 0 receiver unspun pc iperf3 -c "$SERVER6" -p 5202 -t 1
	sleep 0.5
	expect_exit 1 "cannot listen on port 5202" on server rostick bloat serve --port 5202
	kill "$SERVE"
	wait "$SERVE"
	refute pgrep -x rostick
}

# vanish COMMAND...: starts a client, which then goes without a FIN or a reset.
vanish() {
	in_background pc "$@" >&2
	sleep 1.5
	on pc nft "add table ip t; add chain ip t c { type filter hook output priority 0; };
		add rule ip t c tcp sport $FIRST_PORT-$((FIRST_PORT + 99)) drop"
	kill -KILL $!
	use_ports $((FIRST_PORT + 100))
}

use_ports() {
	FIRST_PORT=$1
	on pc sysctl -qw net.ipv4.ip_local_port_range="$1 $(($1 + 99))"
}

expect_recovery() {
	sleep 6
	expect_exit 0 receiver unspun pc timeout 5 iperf3 -c "$SERVER" -t 1
	sleep 1
}

test_recovers_from_vanished_clients() {
	use_ports 40000
	vanish iperf3 -c "$SERVER" -t 1000
	expect_exit 1 busy unspun pc iperf3 -c "$SERVER" -t 1
	expect_recovery
	vanish iperf3 -c "$SERVER" -t 1000 --reverse
	expect_recovery
	vanish bash -c "exec 3<>/dev/tcp/$SERVER/5201; sleep 1000"
	expect_recovery
	expect_equal "clients dropped" "$(grep -c 'fell silent' server.log)" 3
}

run_cases "$@"
