#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each way to time the round trip, and when it is chosen.
# shellcheck source=selftests/lib/case.sh
. "$(dirname "$0")/../lib/case.sh"
# shellcheck source=selftests/lib/house.sh
. "$SELFTESTS/lib/house.sh"
# shellcheck source=selftests/lib/bloat.sh
. "$SELFTESTS/lib/bloat.sh"

prepare() {
	path 2mbit 1mbit
	iperf3_server
}

# Root in name, so that it can reach the build, but with no capability.
unprivileged_bloat() {
	unspun pc setpriv --bounding-set -all --inh-caps -all rostick bloat --time 2 "$@"
}

# expect_probe METHOD: run.json used it, and it saw the line for what it is.
expect_probe() {
	expect_equal probe "$(jq -r .probe run.json)" "$1"
	expect_between "idle, ms" "$(jq .idle.rtt_ms.p50 run.json)" 20 21
	expect_between "added, ms" "$(jq .upload.added_ms.mean run.json)" 120 270
	expect_between "first hop, ms" "$(jq .idle.first_hop_rtt_ms.p50 run.json)" 0 1
	expect_equal "tests that the server saw" "$(grep -c 'Accepted connection' server.log)" 3
	expect_no_match "the server's log" "$(<server.log)" 'error|unable|unexpected'
}

test_unprivileged_icmp() {
	on pc sysctl -qw net.ipv4.ping_group_range="0 0"
	unprivileged_bloat "$SERVER6" --json >run.json
	expect_probe icmp
}

test_raw_icmp() {
	bloat "$SERVER" --json >run.json
	expect_probe icmp-raw
}

test_tcp_where_icmp_is_not_allowed() {
	unprivileged_bloat "$SERVER6" --json >run.json
	expect_probe tcp
}

test_tcp_where_all_but_the_port_is_filtered() {
	on server nft 'add table ip t; add chain ip t c { type filter hook input priority 0; policy drop; };
		add rule ip t c tcp dport 5201 accept'
	bloat "$SERVER" --json --html page.html >run.json
	expect_probe tcp
	expect_match page "$(<page.html)" "delay by TCP handshakes"
}

run_cases "$@"
