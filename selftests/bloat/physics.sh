#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The added delay is the queue's length over its rate, within 10% or 1 ms.
# shellcheck source=selftests/lib/case.sh
. "$(dirname "$0")/../lib/case.sh"
# shellcheck source=selftests/lib/house.sh
. "$SELFTESTS/lib/house.sh"
# shellcheck source=selftests/lib/bloat.sh
. "$SELFTESTS/lib/bloat.sh"

# check_fifo PACKETS: the FIFO must also have been put to use.
check_fifo() {
	local margin

	fifo_experiment "$1" 2
	margin=$(calc "($BACKLOG_MS > 10 ? $BACKLOG_MS / 10 : 1)")
	expect_between "backlog over rate, ms" "$BACKLOG_MS" "$(calc "$1 * 0.121 / 5")" -
	expect_between "added delay, ms" "$(jq .upload.added_ms.mean run.json)" \
		"$(calc "$BACKLOG_MS - $margin")" "$(calc "$BACKLOG_MS + $margin")"
}

test_fifo_of_10() {
	check_fifo 10
}

test_fifo_of_100() {
	check_fifo 100
}

test_fifo_of_1000() {
	check_fifo 1000
}

run_cases "$@"
