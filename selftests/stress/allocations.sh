#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each of the shaper's allocations fails once.
# guest: uml --debug
# shellcheck source=selftests/lib/case.sh
. "$(dirname "$0")/../lib/case.sh"
# shellcheck source=selftests/lib/stress.sh
. "$SELFTESTS/lib/stress.sh"

prepare() {
	local kind faults=/sys/kernel/debug/fail

	for kind in slab _page_alloc; do
		echo N >$faults$kind/ignore-gfp-wait
		echo 0 >$faults$kind/verbose
	done
	echo N >${faults}_page_alloc/ignore-gfp-highmem
	echo 0 >${faults}_page_alloc/min-order
	rig 10 20
}

test_making_and_changing_it() {
	local run

	run=$(on router noise starved-shaper eth0 "$SEED" 1)
	expect_between "failures to make" "$(figure "$run" making)" 5 -
	expect_between "failures to change" "$(figure "$run" changing)" 3 -
	expect_shaper_recovers
}

test_splitting_and_reading_frames() {
	local run

	shaper add wan 10 down 5mbit up 5mbit
	open_accounts
	run=$(on router noise starved-frames eth0 "$SEED" $((100 * SCALE)))
	expect_between "failures" "$(figure "$run" failures)" 100 -
	expect_lanes_balance
}

run_cases_with_nic "$@"
