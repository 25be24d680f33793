#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The shaper in a NAT router with flow offload, under real TCP.
# shellcheck source=selftests/lib/case.sh
. "$(dirname "$0")/../lib/case.sh"
# shellcheck source=selftests/lib/house.sh
. "$SELFTESTS/lib/house.sh"

# shape OPTION...: 1448 bytes of every 1514 that it counts are payload.
shape() {
	tc -n router qdisc replace dev eth0 root rostick "$@" overhead 14
}

# load HOST ADDRESS OPTION...: into a file named HOST. Slow start fills the
# modem, and only the 5% of the line that the shaper leaves can empty it.
load() {
	local host=$1

	on "$host" traffic run "$2" --warmup 5 --time 3 "${@:3}" >"$1"
}

# got HOST NAME
got() {
	figure "$(<"$1")" "$2"
}

# lane JQ_PATH: a statistic of the first uplink.
lane() {
	tc -n router -s -j qdisc show dev eth0 root | jq ".[0].uplinks[0] | $1"
}

# expect_flat_delay HOST [MOST_ADDED_MS]
expect_flat_delay() {
	expect_between "p99 round trip" "$(got "$1" rtt_p99_us)" 20000 $(((20 + ${2:-5}) * 1000))
	expect_equal "probes lost" "$(got "$1" probes_lost)" 0
}

# expect_even_shares down|up PC_SERVER HOG_SERVER
expect_even_shares() {
	local few many

	load hog "$3" "--$1" 24 --probe 0 &
	load pc "$2" "--$1" 2 --probe 0
	wait $!
	few=$(got pc "$1_kbit") many=$(got hog "$1_kbit")
	expect_between "$1: 2 flows beside 24, per cent" $((100 * few / (few + many))) 45 55
}

test_hosts_get_even_shares_behind_nat_and_offload() {
	house 20mbit 10mbit
	house_host hog 20
	house_router flowtable
	shape wan 10 down 19mbit up 9500kbit
	(sleep 3 && on router cat /proc/net/nf_conntrack >flows) &
	expect_even_shares down "$SERVER" "$SERVER"
	expect_between "offloaded flows" "$(grep -c OFFLOAD flows)" 26 -
	expect_even_shares up "$SERVER" "$SERVER"
	expect_even_shares down "$SERVER6" "$SERVER"
	expect_even_shares up "$SERVER" "$SERVER6"
}

test_lans_share_an_untagged_wan_but_a_copy_is_free() {
	house_switch
	house_line untagged 5mbit 2mbit
	house_host pc 20
	house_host tv 30
	house_router flowtable
	shape wan untagged down 4750kbit up 1900kbit
	load tv "$SERVER6" --down 2 --probe 0 &
	load pc "$SERVER" --down 2
	wait $!
	expect_between "together" $(($(got pc down_kbit) + $(got tv down_kbit))) 4100 4600
	expect_flat_delay pc 25

	# Now the copy wants all of a trunk that is slow, so as to be cheap to test.
	house_trunk_rate 40mbit
	tc -n router qdisc change dev eth0 root rostick trunk 38mbit
	on pc traffic serve
	load tv "${ADDRESS[pc]}" --down 2 --probe 0 --warmup 1 --time 2 &
	load pc "$SERVER" --down 2 --warmup 1 --time 2
	wait $!
	expect_between "copy" "$(got tv down_kbit)" 27000 32000
	expect_between "download beside it" "$(got pc down_kbit)" 4100 4600
	expect_flat_delay pc 25
}

test_tcp_is_slowed_by_marks_or_by_drops() {
	house 10mbit 5mbit
	house_router flowtable
	shape wan 10 down 9500kbit up 4750kbit
	load pc "$SERVER" --up 2 --ecn
	expect_between "marks" "$(got pc up_ce)" 10 -
	expect_equal "drops" "$(lane .up.drops_codel)" 0
	expect_between "upload" "$(got pc up_kbit)" 4400 4600
	load pc "$SERVER" --up 2
	expect_between "drops" "$(lane .up.drops_codel)" 10 -
	expect_between "queue" "$(lane .up.delay_mean_us)" 1000 20000
	expect_between "upload" "$(got pc up_kbit)" 4300 4600
	expect_flat_delay pc
}

test_a_slow_line_has_smaller_frames() {
	house 10mbit 1mbit
	house_router flowtable
	shape wan 10 down 9500kbit up 950kbit
	load pc "$SERVER" --down 4 --up 4
	expect_between "upload's MSS" "$(got pc up_mss)" 1100 1150
	expect_equal "download's MSS" "$(got pc down_mss)" 1448
	expect_between "download" "$(got pc down_kbit)" 8500 9100
	expect_between "upload" "$(got pc up_kbit)" 600 900
	expect_flat_delay pc 12
}

# Unthinned, the ACKs would take 1 Mbit/s of the upload.
test_thinning_frees_a_crowded_upload() {
	house 50mbit 4mbit
	house_router flowtable
	shape wan 10 down 47500kbit up 3800kbit
	load pc "$SERVER" --down 2 --up 2 --warmup 3 --time 2
	expect_between "ACKs thinned" "$(lane .up.acks_thinned)" 2000 -
	expect_between "download" "$(got pc down_kbit)" 44000 -
	expect_between "upload" "$(got pc up_kbit)" 2900 -
}

test_the_routers_own_traffic_is_accounted_for() {
	house 50mbit 5mbit
	house_router flowtable
	shape wan 10 down 47500kbit up 4750kbit
	load router "$SERVER" --down 4 --probe 0 --warmup 3 --time 2 &
	load pc "$SERVER" --down 4 --warmup 3 --time 2
	wait $!
	expect_between "the router" "$(got router down_kbit)" 15000 -
	expect_between "the host" "$(got pc down_kbit)" 15000 -
	expect_flat_delay pc 10
	load router "$SERVER6" --down 1 --warmup 1 --time 2
	expect_between "the router alone" "$(got router down_kbit)" 33000 -
	expect_flat_delay router 10
}

# The flood is smaller than the line, or nothing on this side of it could help.
test_a_flood_from_the_wan_takes_no_more_than_a_share() {
	house 10mbit 2mbit
	house_router flowtable
	shape wan 10 down 9500kbit up 1900kbit
	on router nft -f - <<<"table inet wall { chain input {
		type filter hook input priority 0; meta l4proto udp drop; }; }"
	load router "$SERVER" --udp-down 3mbit --probe 0 &
	load pc "$SERVER" --down 2
	wait $!
	expect_between "beside a small flood" "$(got pc down_kbit)" 5600 6300
	expect_flat_delay pc 10

	# With room on the line, what holds the host back is the accounting alone.
	house_line_rate 1 40mbit 2mbit
	load router "$SERVER" --udp-down 15mbit --probe 0 &
	load pc "$SERVER" --down 2
	wait $!
	expect_between "beside a great one" "$(got pc down_kbit)" 4000 4800
}

test_a_capped_vlan_leaves_the_rest_to_the_house() {
	house 10mbit 5mbit
	house_host guest 30
	house_router flowtable
	shape cap 30 down 2mbit up 1mbit wan 10 down 9500kbit up 4750kbit
	load guest "$SERVER" --down 4 --probe 0 &
	load pc "$SERVER" --down 2 --probe 0
	wait $!
	expect_between "guest down" "$(got guest down_kbit)" 1700 2000
	expect_between "house down" "$(got pc down_kbit)" 6600 7300
	load guest "$SERVER6" --up 2
	expect_between "guest up" "$(got guest up_kbit)" 850 970
	expect_flat_delay guest
}

test_the_stamp_survives_pppoe() {
	house 10mbit 10mbit
	house_host hog 20
	house_router flowtable
	: >/etc/ppp/options
	rm -f /etc/ppp/ip-{up,pre-up}
	echo noauth >/etc/ppp/pppoe-server-options
	on isp pppoe-server -I line1 -L 100.64.0.1 -R 100.64.0.2
	on router pppd plugin pppoe.so nic-eth0.10 noauth noipdefault noipv6 updetach >/dev/null
	ip -n router route replace default dev ppp0
	tc -n router qdisc add dev eth0 root rostick wan 10 down 9500kbit up 9500kbit overhead 22
	expect_equal "address" "$(on pc traffic check "$SERVER")" 100.64.0.2
	expect_even_shares up "$SERVER" "$SERVER"
	load pc "$SERVER" --down 2
	expect_between "download" "$(got pc down_kbit)" 8600 9100
	expect_between "bytes in its lane" "$(lane .down.bytes)" 8000000 -
}

run_cases "$@"
