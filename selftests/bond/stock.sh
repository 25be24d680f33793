#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Against the kernel's own balance-rr, which knows nothing of rostick.
# shellcheck source=selftests/lib/case.sh
. "$(dirname "$0")/../lib/case.sh"
# shellcheck source=selftests/lib/house.sh
. "$SELFTESTS/lib/house.sh"
# shellcheck source=selftests/lib/bond.sh
. "$SELFTESTS/lib/bond.sh"

prepare() {
	pair_links 3
	pair_shape 'rate 200mbit delay '{50,200,400}us
	pair balance-rr rostick
}

test_rostick_restores_its_order() {
	local result

	result=$(on b traffic run "$A" --down 1 --probe 0 --warmup 0.3 --time 0.4)
	expect_between "kbit/s" "$(figure "$result" down_kbit)" 510000 -
	expect_between "% out of order" "$(percent_out_of_order "$result")" - 2
}

# Reordering makes the rate erratic, but it is more than one link carries.
test_it_takes_what_rostick_sends() {
	local result

	result=$(on b traffic run "$A6" --up 1 --probe 0 --warmup 0.3 --time 0.4)
	expect_between "kbit/s" "$(figure "$result" up_kbit)" 210000 -
	expect_between "least share" "$(bond_query b '[.members[].share_percent] | min')" 20 -
	# The largest frame fits, so nothing was added to it.
	on b ping -q -c 6 -i 0.01 -M 'do' -s 1472 -w 1 "$A"
}

test_probes_find_a_dead_link() {
	on b rostick bond del bond0
	pair_bond b rostick --probe "$A"
	sleep 2
	expect_equal "healthy" "$(bond_states b)" "active active active"
	pair_cut a2 b2
	sleep 1
	expect_equal "cut" "$(bond_states b)" "active silent active"
	pair_mend a2 b2
	sleep 1
	expect_equal "mended" "$(bond_states b)" "active active active"
	expect_equal "failures" "$(bond_query b '[.members[].failures] | join(" ")')" "0 1 0"
}

# It answers on whichever member is next, so only one way can be told.
test_one_way_failures() {
	on b rostick bond del bond0
	pair_bond b rostick --probe "$A"
	pair_cut b2
	sleep 1
	expect_equal "nothing comes in" "$(bond_states b)" "active silent active"
	pair_mend b2
	pair_cut a2
	sleep 1
	expect_equal "nothing gets out" "$(bond_states b)" "active active active"
}

run_cases "$@"
