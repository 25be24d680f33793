#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Bad input for the bond: requests, frames and sequence numbers.
# shellcheck source=selftests/lib/case.sh
. "$(dirname "$0")/../lib/case.sh"
# shellcheck source=selftests/lib/stress.sh
. "$SELFTESTS/lib/stress.sh"
# shellcheck source=selftests/lib/bond.sh
. "$SELFTESTS/lib/bond.sh"

test_requests() {
	local result

	wires_bond
	noise segments wire1 "$SEED" $((500 * SCALE)) >/dev/null &
	noise frames bond0 "$SEED" $((300 * SCALE)) >/dev/null &
	result=$(noise bond bond0 "$SEED" $((300 * SCALE)))
	wait
	expect_between taken "$(figure "$result" taken)" 50 -
	expect_between refused "$(figure "$result" refused)" 50 -
}

# With one seed, the wires carry the same flows, so that these count as striped.
send_damaged() {
	local n

	for n in 1 2; do
		noise aggregates "wire$n" "$SEED" $((800 * SCALE)) >/dev/null &
	done
	noise aggregates bond0 "$SEED" $((400 * SCALE)) >/dev/null
	noise segments wire1 "$SEED" $((3000 * SCALE)) >/dev/null
	wait
}

test_frames_and_sequence_numbers() {
	local name

	wires_bond
	bond_open_accounts
	send_damaged
	INNER_TAGS=1 expect_bond_balance
	for name in in_order held late losses timeouts; do
		expect_between "$name" "$(wires_counter "$name")" 1 -
	done
}

test_frames_into_gro() {
	wires_bond
	send_damaged
	sleep 0.065
	expect_between held "$(wires_counter held)" 1 -
	expect_equal "bytes held" "$(wires_counter memory_bytes)" 0
}

# The simulated clock stands still while these are sent.
test_flows_and_memory_are_bounded() {
	local overflows

	wires_bond
	bond_open_accounts
	noise gapped-flows wire1 "$SEED" 400
	expect_between "flows held" "$(wires_counter held)" 200 256
	overflows=$(wires_counter overflows)
	expect_between "segments let by" "$overflows" 144 -
	sleep 0.065
	# Gathered into one burst, since a slow sender would outlast the hold time.
	tc qdisc add dev wire2 root netem limit 2000 slot 200ms 200ms
	noise gapped-flood wire1 "$SEED" 1200
	sleep 0.4
	expect_between "peak bytes" "$(wires_counter memory_peak_bytes)" $((7 << 20)) $((8 << 20))
	expect_between "segments let by" "$(wires_counter overflows)" $((overflows + 1)) -
	expect_bond_balance
}

run_cases "$@"
