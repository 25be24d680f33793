#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The shaper on a multi-queue port that pushes back, and sometimes stalls.
# shellcheck source=selftests/lib/case.sh
. "$(dirname "$0")/../lib/case.sh"
# shellcheck source=selftests/lib/stress.sh
. "$SELFTESTS/lib/stress.sh"

prepare() {
	house 20mbit 20mbit
	house_router flowtable
}

# With no rates at all, the port is the bottleneck.
test_a_slow_port_leaves_the_queue_to_the_shaper() {
	house_host hog 20
	nic router eth0 mbit 5
	shaper add wan 10
	open_accounts
	contend down 8 "$SERVER" "$SERVER" --time 3
	expect_between "round trip" "$PC_RTT_P95_US" 20000 40000
	expect_between "both hosts" "$BOTH_KBIT" 4200 5000
	expect_between "the share of 2 flows beside 8" "$PC_PERCENT" 43 57
	expect_lanes_balance
}

# port_kbit SECONDS: what the port takes in that time from now.
port_kbit() {
	local counter=/sys/class/net/eth0/statistics/tx_bytes before

	before=$(on router cat "$counter")
	sleep "$1"
	calc "($(on router cat "$counter") - $before) * 8 / 1000 / $1"
}

test_a_stall_keeps_to_the_memory_limit_and_ends_in_no_burst() {
	shaper add memory 256kb wan 10 down 4mbit up 4mbit overhead 14
	open_accounts
	on pc traffic run "$SERVER" --udp-down 6mbit --warmup 0 --time 5 --phase late=4-5 >figures &
	sleep 1
	nic router eth0 stalled 1
	sleep 0.5
	expect_between "stalled" "$(port_kbit 1)" 0 0
	nic router eth0 stalled 0
	expect_between "just after" "$(port_kbit 0.2)" 3400 4500
	expect_between "later" "$(port_kbit 1)" 3800 4100
	wait $!
	expect_between "round trip" "$(figure "$(<figures)" late_rtt_p95_us)" 20000 26000
	expect_balance
	expect_between "memory" "${ACCOUNT[peak]}" $((240 << 10)) $((256 << 10))
}

# TCP says that its ACKs take two bytes, so as not to be throttled by them.
test_the_routers_own_acks_count_against_the_limit() {
	local held

	shaper add wan 10 ack-thinning off
	open_accounts
	on router traffic run "$SERVER" --down 1 --probe 0 --warmup 0 --time 0.5 >/dev/null &
	sleep 0.3
	nic router eth0 stalled 1
	sleep 0.15
	held=$(tc -n router -s -j qdisc show dev eth0 root)
	expect_between "ACKs held" "$(jq '.[0].qlen' <<<"$held")" 10 -
	expect_between "bytes for each" "$(jq '.[0] | .memory_used / .qlen' <<<"$held")" 256 -
	# A connection that cannot close would keep its namespace, and the cable.
	nic router eth0 stalled 0
	wait $!
	expect_lanes_balance
}

test_the_other_transmit_queues_do_not_matter() {
	local run

	shaper add wan 10 down 4mbit up 4mbit
	open_accounts
	nic router eth0 stalled 0x1e
	run=$(on pc traffic run "$SERVER" --udp-down 2mbit --udp-up 2mbit --udp-flows 16 \
		--warmup 0.5 --time 0.5)
	expect_equal "lost down" "$(figure "$run" udp_down_lost)" 0
	expect_equal "lost up" "$(figure "$run" udp_up_lost)" 0
	expect_balance
}

run_cases_with_nic "$@"
