#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The shaper, its port, its namespace and its module come and go under traffic.
# shellcheck source=selftests/lib/case.sh
. "$(dirname "$0")/../lib/case.sh"
# shellcheck source=selftests/lib/stress.sh
. "$SELFTESTS/lib/stress.sh"

RATES=(64kbit 1mbit 20mbit 300mbit 10gbit unlimited)

choose_options() {
	local rates=() i

	for i in 0 1 2 3 4; do
		rates[i]=${RATES[RANDOM % ${#RATES[@]}]}
	done
	OPTIONS=(trunk "${rates[0]}" memory $((256 << RANDOM % 6))kb
		wan $((10 + RANDOM % 2)) down "${rates[1]}" up "${rates[2]}")
	((RANDOM % 2)) || OPTIONS+=(wan untagged up "${rates[3]}")
	((RANDOM % 2)) || OPTIONS+=(cap 20 down "${rates[3]}" up "${rates[4]}")
}

step_change() {
	shaper change "${OPTIONS[@]}"
}

step_replace() {
	tc -n router qdisc replace dev eth0 root handle $((++handle)): rostick "${OPTIONS[@]}"
}

step_give_way() {
	batch tc router "qdisc replace dev eth0 root fq_codel" \
		"qdisc replace dev eth0 root rostick ${OPTIONS[*]}"
}

step_flap() {
	batch ip router "link set eth0 down" "link set eth0 up"
}

step_resize() {
	ip -n router link set eth0 txqueuelen $((RANDOM % 2000)) mtu $((1280 + RANDOM % 7720))
}

step_stall() {
	nic router eth0 stalled $((RANDOM % 32))
}

step_remake_vlan() {
	batch ip router "link del eth0.10" "link add eth0.10 link eth0 type vlan id 10" \
		"link set eth0.10 addrgenmode none" "link set eth0.10 master br0 up"
}

# The VLANs stay behind, and go on feeding the port.
step_move() {
	ip netns add away
	ip -n router link set eth0 netns away up
	tc -n away qdisc add dev eth0 root rostick "${OPTIONS[@]}"
	sleep 0.05
	ip -n away link set eth0 netns router up
	ip netns del away
	shaper add "${OPTIONS[@]}"
}

step_delete_namespace() {
	ip netns del router
	rig_router 10 11 20
	shaper add "${OPTIONS[@]}"
}

step_user_namespace() {
	unshare --map-root-user --net sh -ec "ip link add port up type veth
		tc qdisc add dev port root rostick ${OPTIONS[*]}"
}

step_unload() {
	refute rmmod sch_rostick
	tc -n router qdisc del dev eth0 root
	within 20 rmmod sch_rostick
	insmod "$ROSTICK_KMOD/sch_rostick.ko"
	shaper add "${OPTIONS[@]}"
}

# Each round takes every step once, in an order of its own.
test_any_order_of_changes_under_traffic() {
	local steps round i j step handle=1

	mapfile -t steps < <(compgen -A function step_)
	RANDOM=$SEED
	rig 10 11 20
	shaper add
	ip netns exec wire noise aggregates trunk "$SEED" 100000000 &
	for ((round = 0; round < SCALE; round++)); do
		for ((i = ${#steps[@]}; i > 0; i--)); do
			j=$((RANDOM % i))
			step=${steps[j]}
			steps[j]=${steps[i - 1]}
			steps[i - 1]=$step
			choose_options
			echo "$step: ${OPTIONS[*]}"
			"$step"
			sleep 0.0$((RANDOM % 10))
		done
	done
	kill $!
	nic router eth0 stalled 0
	expect_shaper_recovers
}

run_cases_with_nic "$@"
