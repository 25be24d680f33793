#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The bond when memory runs out. Needs the debug kernel.
# guest: uml --debug
# shellcheck source=selftests/lib/case.sh
. "$(dirname "$0")/../lib/case.sh"
# shellcheck source=selftests/lib/stress.sh
. "$SELFTESTS/lib/stress.sh"
# shellcheck source=selftests/lib/bond.sh
. "$SELFTESTS/lib/bond.sh"

FAULTS=/sys/kernel/debug/fail

# A long run fails every allocation in turn.
test_each_allocation_of_a_request_fails() {
	local result

	wires
	echo N | tee "$FAULTS"{slab,_page_alloc}/ignore-gfp-wait >/dev/null
	echo 0 | tee "$FAULTS"{slab,_page_alloc}/verbose >/dev/null
	result=$(noise starved-bond eth1 "$SEED" $((SCALE > 1 ? 1 : 41)))
	note "allocations: $(figure "$result" allocations)"
	expect_between failures "$(figure "$result" failures)" 2 -
}

# No process stands behind the receive path, so chance has to choose.
test_allocations_for_frames_fail() {
	wires_bond
	bond_open_accounts
	# A tap makes the bond copy what it would change.
	busybox arping -q -c 1000 -I bond0 198.51.100.9 &
	echo 0 >"$FAULTS"slab/verbose
	echo Y >"$FAULTS"slab/ignore-gfp-wait
	echo -1 >"$FAULTS"slab/times
	echo 10 >"$FAULTS"slab/probability
	noise segments wire1 "$SEED" $((2000 * SCALE)) >/dev/null || true
	echo 0 >"$FAULTS"slab/probability
	expect_between held "$(wires_counter held)" 1 -
	expect_bond_balance
}

run_cases "$@"
