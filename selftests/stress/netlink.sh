#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Random netlink requests to the shaper, while it holds packets.
# shellcheck source=selftests/lib/case.sh
. "$(dirname "$0")/../lib/case.sh"
# shellcheck source=selftests/lib/stress.sh
. "$SELFTESTS/lib/stress.sh"

test_a_request_takes_effect_whole_or_not_at_all() {
	local run

	rig 10 11 20
	shaper add
	ip netns exec wire noise aggregates trunk "$SEED" 100000000 &
	run=$(on router noise shaper eth0 "$SEED" $((100 * SCALE)))
	kill $!
	expect_between "taken" "$(figure "$run" taken)" 20 -
	expect_between "refused" "$(figure "$run" refused)" 20 -
	expect_shaper_recovers
}

run_cases_with_nic "$@"
