#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What the receiver puts in order, and what it lets by.
# shellcheck source=selftests/lib/case.sh
. "$(dirname "$0")/../lib/case.sh"
# shellcheck source=selftests/lib/house.sh
. "$SELFTESTS/lib/house.sh"
# shellcheck source=selftests/lib/bond.sh
. "$SELFTESTS/lib/bond.sh"

SKEWED=('rate 100mbit delay '{50,900,1500}us)

# disorder ADDRESS [OPTION...]: sets RESULT, and DISORDER in per cent.
disorder() {
	RESULT=$(on b traffic run "$@" --down 1 --probe 0 --warmup 0.3 --time 0.3)
	DISORDER=$(percent_out_of_order "$RESULT")
}

# expect_order ADDRESS MBIT
expect_order() {
	disorder "$1"
	expect_between "$1: % out of order" "$DISORDER" - 2
	expect_between "$1: kbit/s" "$(figure "$RESULT" down_kbit)" $(($2 * 900)) -
}

# lose N: one in N of the large frames that a sends on link 1. Never a SYN.
lose() {
	on switch nft -f - <<-EOF
		add table netdev loss
		add chain netdev loss a1 { type filter hook ingress device a1 priority 0; }
		add rule netdev loss a1 meta length > 1000 numgen inc mod $1 $(($1 - 1)) drop
	EOF
}

test_ipv4_and_ipv6_tagged_or_not() {
	local n=0 host

	pair_links 3
	pair_shape "${SKEWED[@]}"
	pair rostick rostick
	expect_order "$A" 300
	expect_order "$A6" 300
	expect_between "held segments" "$(bond_query b .resequencer.held)" 1000 -

	# The links' VLANs are 802.1ad, so that the bond's tags travel inside.
	ip -n switch link set switch type bridge vlan_protocol 802.1ad
	for host in a b; do
		n=$((n + 1))
		house_addresses bond0.7 "10.0.7.$n" "2001:db8:7::$n"
		batch ip "$host" "link add bond0.7 link bond0 type vlan id 7" "$ADDRESSES"
	done
	expect_order 10.0.7.1 300
	expect_order 2001:db8:7::1 300
}

test_members_that_are_vlans() {
	local host n

	pair_links 3
	pair_shape "${SKEWED[@]}"
	for n in 1 2 3; do
		batch bridge switch "vlan add dev "{a,b}"$n vid 10$n"
		for host in a b; do
			batch ip "$host" "link set eth$n up" "link add eth$n.10$n link eth$n type vlan id 10$n"
		done
	done
	LINKS=(eth1.101 eth2.102 eth3.103)
	pair rostick rostick
	expect_order "$A" 300
}

test_jumbo_frames() {
	pair_links 3
	pair_shape "${SKEWED[@]}"
	pair rostick rostick --mtu 9000
	expect_order "$A" 300
	expect_equal MSS "$(figure "$RESULT" down_mss)" 8948
}

test_members_without_offloads() {
	pair_links 2
	pair_shape "${SKEWED[@]::2}"
	pair rostick rostick
	on a ethtool -K eth1 tx off sg off tso off >/dev/null
	on a ethtool -K eth2 tso off >/dev/null
	on b ethtool -K eth2 gro on
	expect_order "$A" 200
}

test_loss_does_not_stall() {
	pair_links 3
	pair_shape 'rate 20mbit delay '{50,900,1500}us
	lose 100
	pair rostick rostick
	pair_frames
	disorder "$A"
	expect_between "gaps given up" "$(bond_query b '.resequencer | .losses + .timeouts')" 1 -
	expect_between "kbit/s" "$(figure "$RESULT" down_kbit)" 30000 -
}

# One link is further behind than the receiver will ever wait.
test_fails_open_and_holds_only_tcp() {
	pair_links 2
	pair_shape 'rate 10mbit' 'rate 10mbit delay 100ms'
	LINKS=(eth1:10mbit eth2:10mbit)
	pair rostick rostick --probe off
	RESULT=$(on b traffic run "$A" --udp-down 1mbit --probe 0 --warmup 0.5 --time 0.5)
	expect_between "least delay of UDP, us" "$(figure "$RESULT" udp_down_delay_min_us)" - 1500
	expect_between "most" "$(figure "$RESULT" udp_down_delay_max_us)" 100000 102000
	expect_equal "held" "$(bond_query b .resequencer.held)" 0

	RESULT=$(on b traffic run "$A" --down 1 --probe 0 --warmup 1 --time 1)
	# TCP may take the late segments for lost, and then crawls; but it moves.
	expect_between "kbit/s" "$(figure "$RESULT" down_kbit)" 100 -
	expect_between "timeouts" "$(bond_query b .resequencer.timeouts)" 1 -
	expect_between "hold time" "$(bond_query b .resequencer.hold_us)" - 64000
	sleep 3
	expect_equal "bytes held" "$(bond_query b .resequencer.memory_bytes)" 0
}

# As a switch sends to a port group: each flow stays on one member.
test_unstriped_flows_do_not_wait() {
	local held

	pair_links 2
	pair_shape 'rate 20mbit delay 1ms'
	lose 50
	pair_bond b rostick --probe "$A"
	pair_address a eth1
	ip -n a link set eth1 gso_max_segs 1
	on a traffic serve
	sleep 2
	disorder "$A"
	held=$(bond_query b .resequencer.held)
	disorder "$A"
	expect_between "% out of order, from losses" "$DISORDER" 0.1 -
	expect_equal "held, after the first flow" "$(bond_query b .resequencer.held)" "$held"
}

run_cases "$@"
