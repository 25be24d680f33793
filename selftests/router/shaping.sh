#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Shaping without the module, on an untagged WAN, and without the router.
# shellcheck source=selftests/lib/router.sh
. "$(dirname "$0")/../lib/router.sh"

RATES=(--down 9mbit --up 1800kbit --overhead 14)

# expect_shaped WHAT: the 10/2 line is nearly full, and its queue is empty.
expect_shaped() {
	local run

	run=$(on pc traffic run "$SERVER" --down 2 --up 2 --time 4)
	expect_between "$1: download" "$(figure "$run" down_kbit)" 7000 8700
	expect_between "$1: upload" "$(figure "$run" up_kbit)" 1200 1750
	expect_between "$1: delay" "$(figure "$run" rtt_p50_us)" 20000 40000
}

test_without_the_module_it_falls_back_and_says_so() {
	local before

	house 10mbit 2mbit
	before=$(snapshot)
	within 20 rmmod sch_rostick
	trap 'insmod "$ROSTICK_KMOD/sch_rostick.ko"' EXIT
	expect_exit 0 "shaped by cake.*module is not loaded, so shaping falls back to cake" set_up 20 "${RATES[@]}"
	expect_match "status" "$(router status)" "Shaper +cake, as a fallback"
	expect_match "again" "$(set_up 20 "${RATES[@]}")" "Nothing needed changing"
	expect_shaped cake
	set_up 20 "${RATES[@]}" --shaper htb
	expect_equal "kind" "$(status .shaper.kind)" htb
	expect_shaped htb
	insmod "$ROSTICK_KMOD/sch_rostick.ko"
	trap - EXIT
	set_up 20 "${RATES[@]}"
	expect_no_match "with the module" "$(tc -n router qdisc; ip -n router link)" "htb|clsact|ifb-"
	set_up 20 --shaper cake
	router down
	expect_snapshot "after down" "$before"
}

test_a_shaper_from_tc_is_taken_over() {
	local shaper

	house_switch
	for shaper in rostick cake; do
		tc -n router qdisc add dev eth0 root rostick wan 10 down 1mbit
		router setup eth0 10 20 "${FIXED[@]}" "${RATES[@]}" --shaper "$shaper"
		expect_equal "kind" "$(status .shaper.kind)" "$shaper"
		router down
		expect_no_match "after $shaper" "$(tc -n router qdisc)" rostick
	done
}

test_an_untagged_wan_does_not_slow_the_lans() {
	local shaper

	house_switch
	house_line untagged 10mbit 2mbit
	house_host pc 20
	house_host nas 30
	house_trunk_rate 50mbit
	on nas traffic serve
	for shaper in rostick cake; do
		router setup eth0 untagged 20 30 "${FIXED[@]}" "${RATES[@]}" --shaper "$shaper"
		expect_shaped "$shaper"
		expect_between "$shaper: a copy" \
			"$(figure "$(on pc traffic run "${ADDRESS[nas]}" --down 1 --warmup 0.5 --time 1)" down_kbit)" 40000 -
	done
}

test_shape_only_touches_nothing_but_the_qdisc() {
	local before

	house 10mbit 2mbit
	house_router
	before=$(snapshot)
	router setup eth0 10 20 --shape-only "${RATES[@]}"
	expect_equal "the rest" "$(snapshot | grep -v 'dev eth0 root')" "$(grep -v 'dev eth0 root' <<<"$before")"
	expect_shaped routed
	router down
	expect_snapshot "after down" "$before"
}

test_shape_only_on_a_transparent_bridge() {
	house 10mbit 2mbit
	batch ip router "link add br0 type bridge" "link add eth0.10 link eth0 type vlan id 10" \
		"link add eth0.20 link eth0 type vlan id 20" "link set "{eth0.10,eth0.20}" master br0 up" \
		"link set br0 up"
	batch ip pc "address add 198.51.100.2/24 dev eth0" "route replace default via 198.51.100.1"
	router setup eth0 10 20 --shape-only "${RATES[@]}"
	within 3 reaches pc "$SERVER"
	expect_shaped bridged
}

test_caps_and_framing_reach_the_shaper() {
	house 10mbit 2mbit
	house_host tv 30
	set_up 20 30 --down 9mbit --up 1800kbit --link adsl --trunk-rate 100mbit \
		--cap 30=2mbit:none --cap "${MAC[pc]}=none:500kbit"
	expect_match "tc" "$(tc -n router qdisc show dev eth0)" "100Mbit.* atm"
	expect_between "the capped LAN" "$(figure "$(on tv traffic run "$SERVER" --down 2 --time 3)" down_kbit)" 1500 2000
	expect_between "the capped host" "$(figure "$(on pc traffic run "$SERVER" --up 2 --time 3)" up_kbit)" 300 500
}

run_cases "$@"
