#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A week of uptime on the simulated clock, mostly idle. The suite stops after
# the first wrap-around.
# guest: uml|icount
CASE_SECONDS=$((9 * 86400))
# shellcheck source=selftests/lib/case.sh
. "$(dirname "$0")/../lib/case.sh"
# shellcheck source=selftests/lib/stress.sh
. "$SELFTESTS/lib/stress.sh"

# When 32 bits of jiffies wrap, then signed and unsigned microseconds, then
# signed and unsigned units of 1,024 ns, then microseconds after long gaps.
WRAPS=(300 2147 2199 4295 4398 $((20 * 4294967 / 1000)) $((141 * 4294967 / 1000)))
((SCALE > 1)) || WRAPS=("${WRAPS[@]:0:1}")

KMEMLEAK=/sys/kernel/debug/kmemleak

uptime_seconds() {
	local seconds

	IFS=. read -r seconds _ </proc/uptime
	echo "$seconds"
}

# busy_spell: nanoseconds wrap during it, as they do every 4.3 s.
busy_spell() {
	local run

	run=$(on pc traffic run "$SERVER" --udp-down 1500kbit --udp-up 750kbit --udp-size 700 \
		--probe 200 --warmup 1 --time 4)
	expect_between "down" "$(figure "$run" udp_down_kbit)" 980 1005
	expect_between "up" "$(figure "$run" udp_up_kbit)" 480 505
	expect_between "round trip" "$(figure "$run" rtt_p50_us)" 20000 36000
}

# In kB, for the whole guest.
kernel_memory() {
	awk '/^(SUnreclaim|VmallocUsed):/ { sum += $2 } END { print sum }' /proc/meminfo
}

test_the_rates_hold_and_memory_is_flat() {
	local wrap memory=

	# Else it would scan a thousand times.
	[[ ! -e $KMEMLEAK ]] || echo scan=off >"$KMEMLEAK"
	house 10mbit 10mbit
	house_router flowtable
	shaper add wan 10 down 1mbit up 500kbit overhead 0
	open_accounts
	for wrap in "${WRAPS[@]}"; do
		sleep $((wrap - 3 - $(uptime_seconds)))
		busy_spell
		memory=${memory:-$(kernel_memory)}
	done
	expect_balance
	# KASAN holds on to what is freed; there, kmemleak is the judge.
	[[ -e $KMEMLEAK ]] || expect_between "kB of growth" $(($(kernel_memory) - memory)) - 512
}

run_cases_with_nic "$@"
