#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The shaper as tc's users meet it, with the plugin and without.
# shellcheck source=selftests/lib/case.sh
. "$(dirname "$0")/../lib/case.sh"

prepare() {
	ip -batch - <<<$'link add eth0 up type dummy\naddress add 192.168.1.1/24 dev eth0'
}

settings() {
	tc qdisc show dev eth0 | sed 's/.*refcnt [0-9]* //; s/ *$//'
}

change() {
	tc qdisc change dev eth0 root rostick "$@"
}

test_what_it_prints_it_takes_back() {
	local words all="trunk 950Mbit memory 1048576 wan 10 down 95Mbit up 1500Kbit"

	all+=" overhead 40 mpu 64 atm ack-thinning off keep-mss trust-dscp"
	all+=" wan untagged down 10Gbit overhead 22 mpu 0 ptm"
	read -ra words <<<"$all"
	tc qdisc add dev eth0 root rostick "${words[@]}"
	expect_equal "all settings" "$(settings)" "$all"
	change memory 2m trunk unlimited
	expect_equal "the rest kept" "$(settings)" "memory 2097152 ${all#*1048576 }"
	change wan 5
	expect_equal "defaults" "$(settings)" "memory 2097152 wan 5 overhead 44 mpu 96"
	change no-wan
	expect_equal "no uplink" "$(settings)" "memory 2097152"
}

test_statistics_in_text_and_json() {
	tc qdisc add dev eth0 root handle 1: rostick wan untagged down 8mbit up 2mbit \
		cap 30 down 5mbit cap 02:00:00:00:00:07 up 1mbit
	change adapt untagged down 4mbit
	echo hello >/dev/udp/192.168.1.2/9

	expect_match "lanes" "$(tc -s qdisc show dev eth0)" \
		'uplink 1.*down +bytes 0 .*rate_bps 4000000 .*up +bytes [1-9].*local'
	expect_equal "JSON" "$(tc -s -j qdisc show dev eth0 | jq -c '.[0] |
		[.options.uplinks[0].down_bps, .uplinks[0].down.rate_bps,
		 .packets > 0 and .packets == .uplinks[0].up.packets]')" '[8000000,4000000,true]'
	expect_match "classes" "$(tc -s class show dev eth0)" \
		'cap vlan 30 down 5Mbit.*cap 02:00:00:00:00:07 up 1Mbit.*router.*up +bytes [1-9]'
	change no-cap
	expect_no_match "no caps" "$(tc class show dev eth0)" cap
}

test_mistakes_are_named() {
	local words

	tc qdisc add dev eth0 root handle 1: rostick wan 10
	expect_exit 1 Usage change help
	expect_exit 1 'unexpected word "down"' change down 5mbit
	expect_exit 1 'bad value "fast"' change wan 10 up fast
	expect_exit 1 'no value for "up"' change wan 10 up
	expect_exit 1 'bad VLAN or MAC "tv"' change cap tv
	expect_exit 2 'from 64 kbit/s' change wan 10 up 5kbit
	read -ra words <<<"$(printf 'wan %d ' {1..9})"
	expect_exit 2 '8 uplinks' change "${words[@]}"
	read -ra words <<<"$(printf 'cap %d ' {1..257})"
	expect_exit 2 '256 caps' change "${words[@]}"
	expect_equal "settings" "$(settings)" "memory 16777216 wan 10 overhead 44 mpu 96"
}

test_it_is_a_root_with_no_children() {
	expect_exit 2 "Ethernet port" tc qdisc add dev lo root rostick
	tc qdisc add dev eth0 root handle 1: prio
	expect_exit 2 "root" tc qdisc add dev eth0 parent 1:1 rostick
	TC_LIB_DIR=/nowhere tc qdisc replace dev eth0 root handle 2: rostick
	change cap 30 up 1mbit
	refute tc qdisc add dev eth0 parent 2:100 pfifo
	refute tc class del dev eth0 classid 2:100
	refute tc filter add dev eth0 parent 2: matchall
	expect_equal "settings" "$(settings)" "memory 16777216"
}

run_cases "$@"
