#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Two lines on one port.
# shellcheck source=selftests/lib/router.sh
. "$(dirname "$0")/../lib/router.sh"

prepare() {
	house 10mbit 2mbit
	house_line 11 4mbit 2mbit
	isp_dhcp
	# Like real ISPs, each line takes only its own customer's address.
	on isp sysctl -qw net.ipv4.conf.all.rp_filter=1
	on router sysctl -qw net.ipv4.conf.{all,default}.rp_filter=1
}

# The first line's address is fixed, and the second's is leased.
set_up_both() {
	router setup eth0 10,11 20 --no-dhcp --ipv6 no --lan 20=2001:db8:20::1/64 \
		--wan 10=198.51.100.2/24,2001:db8:a1::2/64 --gateway 10=198.51.100.1,2001:db8:a1::1 \
		--down 10=9500kbit --down 11=3800kbit --up 10=1900kbit --up 11=1900kbit --overhead 14 "$@"
	within 20 status_is '.wans[1].addresses' '["198.51.101.2/24"]'
	sleep 3
}

# lines_used COUNT: how that many new connections fall, as "5 100, 2 101".
lines_used() {
	# shellcheck disable=SC2016 # for the inner shell
	on pc bash -c 'for ((i = 0; i < $2; i++)); do traffic check "$1" --timeout 0.5; done' - "$SERVER" "$1" |
		cut -d. -f3 | sort | uniq -c | awk '{ printf "%s%s %s", (NR > 1 ? ", " : ""), $1, $2 }'
}

test_connections_are_dealt_by_rate_and_fill_both() {
	local run

	set_up_both
	expect_equal "seven connections" "$(lines_used 7)" "5 100, 2 101"
	run=$(on pc traffic run "$SERVER" --down 16 --warmup 4 --time 6)
	expect_between "of the lines' 14000 kbit/s" "$(figure "$run" down_kbit)" 11900 -
	expect_between "delay" "$(figure "$run" rtt_p95_us)" 20000 45000
}

test_replies_leave_by_the_line_that_they_came_on() {
	local address

	on pc traffic serve
	on router traffic serve --port 22
	set_up_both --forward "tcp:80:${ADDRESS[pc]}:5001" --open tcp:22
	for address in 198.51.10{0,1}.2; do
		reaches server "$address" --port 80
		reaches server "$address" --port 22
	done
}

test_a_silent_modem_is_left_and_used_again() {
	local run

	set_up_both
	on pc traffic run "$SERVER" --warmup 0 --time 8 --phase late=5-8 >call &
	sleep 1
	house_line_silence 1
	sleep 2.9
	expect_equal "within 3 s" "$(lines_used 4)" "4 101"
	expect_equal "the router's own" "$(on router traffic check "$SERVER")" 198.51.101.2
	expect_exit 1 unreachable on pc traffic check "$SERVER6"
	expect_exit 1 "WAN 10 does not answer" router check
	wait $!
	run=$(<call)
	expect_equal "what a call that was on it loses afterwards" "$(figure "$run" late_probes_lost)" 0
	house_line_restore 1
	sleep 5
	expect_equal "when it is back" "$(lines_used 7)" "5 100, 2 101"
	reaches pc "$SERVER6"
}

test_a_standby_is_used_only_in_need() {
	set_up_both --standby 11
	expect_equal "at first" "$(lines_used 4)" "4 100"
	house_line_silence 1
	sleep 2.9
	expect_equal "in need" "$(lines_used 2)" "2 101"
	house_line_restore 1
	sleep 5
	expect_equal "afterwards" "$(lines_used 4)" "4 100"
}

run_cases "$@"
