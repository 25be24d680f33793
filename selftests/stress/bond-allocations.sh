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

# starve_each SECONDS COMMAND...: again and again, run COMMAND and then fail one
# atomic allocation in the next SECONDS, a later one each time. No process stands
# behind those, so they are counted in bytes, by steps smaller than an sk_buff.
starve_each() {
	local room=1 idle

	mkfifo nothing
	exec {idle}<>nothing
	echo Y >"$FAULTS"slab/ignore-gfp-wait
	echo 0 | tee "$FAULTS"slab/{verbose,times} >/dev/null
	echo 100 >"$FAULTS"slab/probability
	while true; do
		"${@:2}"
		echo "$room" >"$FAULTS"slab/space
		echo 1 >"$FAULTS"slab/times
		# Starting "sleep" would allocate.
		read -rt "$1" -u "$idle" || true
		(($(<"$FAULTS"slab/times) == 0)) || break
		((room += 192))
	done
	echo 0 | tee "$FAULTS"slab/{probability,space} >/dev/null
	expect_between "failures" $((room / 192)) 5 -
}

# The bond must copy a frame that has a clone before GRO may have it.
wires_that_clone() {
	wires_bond
	bond_open_accounts
	printf 'qdisc add dev %s root netem delay 100ms duplicate 100%% limit 100000\n' wire{1,2} |
		tc -batch -
}

test_each_allocation_for_a_segment_fails() {
	wires_that_clone
	starve_each 0.2 noise gapped-flows wire1 "$SEED" 1 >/dev/null
	expect_between held "$(wires_counter held)" 5 -
	expect_bond_balance
}

# One round is watched at a time, and two more pass in peace.
test_each_allocation_for_a_probe_fails() {
	pair_cards 100 100
	pair_bond a rostick --probe "$B"
	pair_bond b rostick
	nic b eth1 share 1
	sleep 5
	starve_each 0.15 sleep 0.2
	expect_between "shared frames dropped" \
		"$(on a cat /sys/class/net/bond0/statistics/rx_dropped)" 1 -
	expect_equal members "$(bond_states a)" "active active"
	expect_equal failovers "$(bond_query a '[.members[].failures] | add')" 0
}

test_allocations_for_frames_fail_at_random() {
	wires_that_clone
	echo 0 >"$FAULTS"slab/verbose
	echo Y >"$FAULTS"slab/ignore-gfp-wait
	echo -1 >"$FAULTS"slab/times
	echo 10 >"$FAULTS"slab/probability
	noise segments wire1 "$SEED" $((2000 * SCALE)) >/dev/null || true
	sleep 0.2
	echo 0 >"$FAULTS"slab/probability
	expect_between held "$(wires_counter held)" 1 -
	expect_bond_balance
}

run_cases_with_nic "$@"
