#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Every other scenario trusts the test house and "traffic". Here they are held
# against figures that follow from arithmetic.
# shellcheck source=selftests/lib/case.sh
. "$(dirname "$0")/../lib/case.sh"
# shellcheck source=selftests/lib/house.sh
. "$SELFTESTS/lib/house.sh"

prepare() {
	house 10mbit 2mbit
}

test_the_server_sees_who_calls() {
	house_host old untagged
	house_router flowtable
	expect_equal "IPv4" "$(on pc traffic check "$SERVER")" 198.51.100.2
	expect_equal "untagged" "$(on old traffic check "$SERVER" --udp)" 198.51.100.2
	expect_equal "IPv6" "$(on pc traffic check "$SERVER6" --udp)" "${ADDRESS6[pc]}"
	expect_exit 1 refused on pc traffic check "$SERVER" --port 9
	house_line_silence 1
	expect_exit 1 "timed out" on pc traffic check "$SERVER"
	expect_exit 1 "never connected" on pc traffic run "$SERVER" --down 1
	house_line_restore 1
	within 5 on pc traffic check "$SERVER"
}

# 1448 bytes of every 1514 are payload.
test_tcp_fills_the_line_and_its_buffer() {
	local run

	house_router
	(sleep 5 && house_line_rate 1 5mbit 2mbit) &
	run=$(on pc traffic run "$SERVER" --down 2 --time 8 --phase fast=3-5 --phase slow=7-10)
	expect_between "at 10 Mbit/s" "$(figure "$run" fast_down_kbit)" 9000 10100
	expect_between "at 5 Mbit/s" "$(figure "$run" slow_down_kbit)" 4400 5200
	expect_between "bloat" "$(figure "$run" slow_rtt_p95_us)" 150000 280000
	run=$(on pc traffic run "$SERVER6" --up 1 --cc bbr)
	expect_between "upload" "$(figure "$run" up_kbit)" 1750 1950
}

test_udp_loss_and_marks_are_counted() {
	local run

	house_router
	run=$(on pc traffic run "$SERVER" --udp-down 1mbit --udp-up 4mbit --udp-size 1000 \
		--udp-flows 3 --tos 3 --time 2 --warmup 1)
	expect_equal "sent down" "$(figure "$run" udp_down_sent)" 250
	expect_equal "lost down" "$(figure "$run" udp_down_lost)" 0
	expect_equal "marked down" "$(figure "$run" udp_down_ce)" 250
	expect_between "lost up" "$(figure "$run" udp_up_lost)" 480 540
	expect_between "arrived up" "$(figure "$run" udp_up_kbit)" 1880 1990
}

test_an_idle_line_shows_its_delay() {
	local run

	house_router
	house_delay 50ms
	run=$(on pc traffic run "$SERVER" --web 1 --web-size 1000 --time 2)
	expect_between "round trip" "$(figure "$run" rtt_p50_us)" 50000 50500
	expect_between "fetch" "$(figure "$run" web_p50_us)" 100000 102000
	expect_equal "lost" "$(figure "$run" probes_lost)" 0
}

run_cases "$@"
