#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Malformed frames, into the stamp, the qdisc and what it does to TCP.
# shellcheck source=selftests/lib/case.sh
. "$(dirname "$0")/../lib/case.sh"
# shellcheck source=selftests/lib/stress.sh
. "$SELFTESTS/lib/stress.sh"

# Slow enough to queue, mark, thin, cap and overflow.
crowded_shaper() {
	shaper add trunk 50mbit memory 256kb wan 10 down 8mbit up 700kbit atm trust-dscp \
		wan 11 down 1mbit up 5mbit cap 20 down 6mbit cap 02:00:00:14:00:00 up 200kbit
}

test_damaged_frames_are_all_accounted_for() {
	rig 10 11 20
	crowded_shaper
	open_accounts
	on wire noise frames trunk "$SEED" $((1500 * SCALE))
	on router noise frames eth0 "$SEED" $((500 * SCALE))
	expect_balance
	expect_between "dropped" "$(since_opening dropped)" 1 -
	expect_between "memory" "${ACCOUNT[peak]}" 1 $((256 << 10))
}

test_odd_aggregates_are_split_or_kept_whole() {
	local rate

	rig 10 11 20
	crowded_shaper
	open_accounts
	for rate in 8mbit 10gbit; do
		shaper change trunk "$rate" wan 10 down "$rate" up "$rate" wan 11 down 5mbit
		on wire noise aggregates trunk "$SEED" $((250 * SCALE))
		on router noise aggregates eth0 "$SEED" $((250 * SCALE))
	done
	expect_lanes_balance
}

test_no_news_is_thinned_and_no_syn_is_spoilt() {
	local run

	rig 10 20
	shaper add wan 10 down 10mbit up 1mbit
	open_accounts
	run=$(on wire noise acks trunk "$SEED" $((700 * SCALE)))
	expect_between "thinned" "$(figure "$run" thinned)" 20 -
	expect_between "rewritten" "$(figure "$run" rewritten)" 20 -
	expect_balance
	expect_equal "dropped" "$(since_opening dropped)" "$(figure "$run" thinned)"
}

run_cases_with_nic "$@"
