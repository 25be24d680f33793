#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Everything that can happen to a bond, in random order and under traffic.
# shellcheck source=selftests/lib/case.sh
. "$(dirname "$0")/../lib/case.sh"
# shellcheck source=selftests/lib/stress.sh
. "$SELFTESTS/lib/stress.sh"
# shellcheck source=selftests/lib/bond.sh
. "$SELFTESTS/lib/bond.sh"

prepare() {
	RANDOM=$SEED
	pair_links 3
	pair_shape 'rate 2mbit delay '{100,3000,9000}us
	pair_bond b rostick
	bond_open_accounts on b
	pair_bond a rostick
	on a traffic serve
}

# load SECONDS: in the background. Its connections need not survive.
load() {
	on b traffic run "$A" --down 2 --up 2 --warmup 0 --time "$1" --timeout 1 &>/dev/null &
}

# choose_change: adds to CHANGES what ip is to do to host a. It may be refused.
choose_change() {
	local n=$((1 + RANDOM % 3)) state=(up up down) switch=(on off) mtu=(1280 1500 9000)
	local link=eth$n changes

	changes=("link set $link ${state[RANDOM % 3]}"
		"link set $link nomaster"
		"link set $link master bond0"
		"link set $link master bond0"
		"link set $link netns away"
		"link set $link down"$'\n'"link set $link name was$n"$'\n'"link set was$n name $link up"
		"link add $link.5 link $link type vlan id 5"$'\n'"link set $link.5 master bond0"
		"link del $link.5"
		"link set bond0 down"$'\n'"link set bond0 up"
		"link set bond0 mtu ${mtu[RANDOM % 3]}"
		"link set bond0 address 02:00:00:00:00:0$n"
		"link set bond0 promisc ${switch[RANDOM % 2]} allmulticast ${switch[RANDOM % 2]}"
		"link add bond0.$n link bond0 up type vlan id $n"
		"link del bond0.$n"
		"link add mac$n link bond0 up type macvlan"
		"link del mac$n"
		"link add bond1 up type rostick_bond"$'\n'"link set bond0.$n master bond1"
		"link set $link master bond1"
		"link del bond1")
	CHANGES+=("${changes[RANDOM % ${#changes[@]}]}")
}

remake_bond() {
	ip -n a -force -batch - <<-EOF &>/dev/null || true
		link del bond0
		link del bond1
		link add bond0 address 02:00:00:00:00:01 up type rostick_bond
		link set eth1 master bond0
		link set eth2 master bond0
		link set eth3 master bond0
		address add $A/24 dev bond0
	EOF
	ip -n b neighbour flush all
}

bring_back() {
	printf 'link set eth%d netns a\n' 1 2 3 | ip -n away -force -batch - &>/dev/null || true
}

upheaval() {
	local n=$((1 + RANDOM % 3))

	case $((RANDOM % 6)) in
	0) batch ip switch "link set a$n "{down,up} ;;
	1) ip -n switch link del "a$n" && pair_replug "$n" rate 2mbit delay "$n"ms ;;
	2 | 3) bring_back ;;
	*) remake_bond ;;
	esac
}

# expect_health: a bond still carries traffic, and the far one has lost nothing.
expect_health() {
	within 5 on b traffic check "$A"
	sleep 1
	expect_equal "states" "$(bond_states a)" "active active active"
	batch ip switch "link set b"{1,2,3}" down"
	expect_bond_balance on b
}

test_changes() {
	local round CHANGES

	ip netns add away
	for ((round = 0; round < 10 * SCALE; round++)); do
		((round % 5)) || load 1.5
		sleep 0.$((RANDOM % 3))5
		CHANGES=()
		while ((${#CHANGES[@]} < 5)); do
			choose_change
		done
		printf '%s\n' "${CHANGES[@]}" | ip -n a -force -batch - &>/dev/null || true
		upheaval
	done
	wait
	expect_between "segments held" "$(bond_query b .resequencer.held)" 10 -
	bring_back
	batch ip a "link set eth"{1,2,3}" nomaster"
	printf 'link del eth%d.5\n' 1 2 3 | ip -n a -force -batch - &>/dev/null || true
	remake_bond
	expect_health
}

# receive_for_a_while: b is a stock bond, which goes on sending whatever happens.
receive_for_a_while() {
	on b rostick bond del bond0
	pair_bond b balance-rr
	load 2
	sleep "1.$((RANDOM % 5))"
	expect_between "segments held" "$(bond_query a .resequencer.held)" 1 -
}

is_gone() {
	! ip -n "$1" link show "$2" &>/dev/null
}

test_namespace_deletion() {
	receive_for_a_while
	ip netns pids a | xargs kill
	ip netns del a
	wait
	within 200 is_gone switch a1
}

# Last, since it leaves the module unloaded.
test_unload() {
	receive_for_a_while
	rmmod rostick_bond
	wait
	is_gone a bond0
	expect_no_match "members" "$(ip -n a link show)" 'SLAVE|master'
}

run_cases "$@"
