#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Members that fail and come back, under a connection that must survive.
# shellcheck source=selftests/lib/case.sh
. "$(dirname "$0")/../lib/case.sh"
# shellcheck source=selftests/lib/house.sh
. "$SELFTESTS/lib/house.sh"
# shellcheck source=selftests/lib/bond.sh
. "$SELFTESTS/lib/bond.sh"

# three_links [OPTION...]
three_links() {
	pair_links 3
	pair_shape 'rate 40mbit delay '{50,200,400}us
	pair rostick rostick "$@"
}

# survive STATES FAILURE REPAIR: the two are commands. Within a second of the
# failure, host a shows those states and no frame is lost any more.
survive() {
	local result

	on b traffic run "$A" --down 1 --warmup 1 --time 7 \
		--phase judged=2-4 --phase two=3-4 --phase three=7-8 >result &
	sleep 1
	eval "$2"
	sleep 1
	expect_equal "a second after" "$(bond_states a)" "$1"
	sleep 2.2
	eval "$3"
	sleep 1
	expect_equal "repaired" "$(bond_states a)" "active active active"
	wait $!
	result=$(<result)
	expect_equal "echoes lost" "$(figure "$result" judged_probes_lost)" 0
	expect_between "kbit/s on two" "$(figure "$result" two_down_kbit)" 65000 85000
	expect_between "kbit/s on three" "$(figure "$result" three_down_kbit)" 100000 -
}

test_carrier_loss() {
	three_links --probe off
	survive "active down active" "batch ip switch 'link set '{a,b}'2 down'" \
		"batch ip switch 'link set '{a,b}'2 up'"
}

# The far host keeps its carrier, and has to find out by probing.
test_unplugged_adapter() {
	three_links
	survive "active absent active" "ip -n a link del eth2" "pair_replug 2 rate 40mbit"
}

test_silent_member() {
	pair_links 3
	pair_shape 'rate 40mbit delay '{50,200,400}us
	pair_bond a rostick --probe "$B"
	pair_bond b rostick --probe "$A"
	on a traffic serve
	survive "active silent active" "pair_cut a2 b2" "pair_mend a2 b2"
}

test_one_way_failure_between_rostick_bonds() {
	three_links
	survive "active silent active" "pair_cut b2" "pair_mend b2"
	expect_equal "the peer that it found" "$(bond_query a .probe.address)" "$B"
}

test_absent_peer_condemns_no_member() {
	pair_links 2
	pair_bond a rostick --probe "$B"
	pair_bond b rostick
	sleep 1
	expect_match "there" "$(on a rostick bond show)" "probing $B"$'\n'
	ip -n b link set bond0 down
	sleep 15
	expect_match "gone" "$(on a rostick bond show)" "probing $B \(no answer\)"
	expect_equal "failures" "$(bond_query a '[.members[].failures] | add')" 0
}

test_full_queues_condemn_no_member() {
	three_links
	pair_shape 'rate 2mbit'{,,}
	on b traffic run "$A" --down 4 --up 4 --udp-down 7mbit --probe 0 --warmup 0 --time 3
	expect_equal "probing" "$(bond_query a .probe.address)" "$B"
	expect_equal "failures" "$(bond_query a '[.members[].failures] | add')" 0
	expect_equal "failures" "$(bond_query b '[.members[].failures] | add')" 0
}

# The slow link's probes wait behind a burst, while the others' are answered.
test_a_long_queue_condemns_no_member() {
	pair_links 2
	pair_shape 'rate 1mbit' 'rate 40mbit'
	on a rostick bond add bond0 eth1:10mbit eth2:10mbit --probe "$B" >/dev/null
	pair_address a
	pair_bond b rostick --probe off
	sleep 1
	refute on a ping -qc 200 -l 200 -s 1400 -W 0.1 -b 10.0.0.255
	expect_match "the queue" "$(tc -n a -s qdisc show dev eth1)" 'backlog [0-9]{5,}b'
	sleep 2
	expect_equal "failures" "$(bond_query a '[.members[].failures] | add')" 0
	pair_cut a1 b1
	sleep 1
	expect_equal "once cut" "$(bond_states a)" "silent active"
}

run_cases "$@"
