#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A setup that fails or is killed part-way, or meets another, or a full disk.
# A run takes every STRIDEth step from a seeded start; ROSTICK_SCALE=5 takes all.
# shellcheck source=selftests/lib/router.sh
. "$(dirname "$0")/../lib/router.sh"

STRIDE=$(((5 + ${ROSTICK_SCALE:-1} - 1) / ${ROSTICK_SCALE:-1}))
FIRST=$((1 + ${ROSTICK_SEED:-1} % STRIDE))
OLD=(eth0 10 20 --wan 198.51.100.2/24 --gateway 198.51.100.1 --down 9mbit)
NEW=(eth0 11 20 30 --wan 198.51.101.2/24 --gateway 198.51.101.1 --down 5mbit --save)

prepare() {
	house_switch
	batch ip router "address add 192.168.1.50/24 dev eth0" "route add default via 192.168.1.1"
}

# sabotage FAIL|KILL STEP ARGUMENT...: false once setup has fewer steps than that.
sabotage() {
	local status=0

	on router env LD_PRELOAD="$ROSTICK_BUILD/lib/sabotage.so" "SABOTAGE_$1=$2" \
		rostick setup "${@:3}" >/dev/null 2>said || status=$?
	grep -q sabotaged said || return 1
	echo "step $2: $(<said)"
	# Only what a router can do without may fail unreported.
	SURVIVED=$((status == 0))
	# shellcheck disable=SC2016 # for the inner shell
	on router bash -c '! grep -q 1 /proc/sys/net/ipv{4/ip_forward,6/conf/all/forwarding} ||
		nft list chain inet rostick forward >/dev/null' || fail "step $2: forwarding, with no firewall"
}

test_a_first_setup_that_fails_leaves_nothing() {
	local before step

	before=$(outline)
	for ((step = FIRST; ; step += STRIDE)); do
		sabotage FAIL "$step" "${OLD[@]}" || break
		expect_outline "step $step" "$before"
		expect_equal "step $step: processes" "$(ip netns pids router)" ""
	done
	expect_between "steps" "$step" 15 -
}

test_a_first_setup_that_is_killed_is_put_right() {
	local before whole step round=0

	before=$(outline)
	router setup "${OLD[@]}"
	whole=$(outline)
	for ((step = FIRST; ; step += STRIDE)); do
		((step > FIRST)) || router down
		sabotage KILL "$step" "${OLD[@]}" || break
		if ((round++ % 2 || STRIDE == 1)); then
			router setup "${OLD[@]}"
			expect_outline "step $step, then setup" "$whole"
			((STRIDE > 1)) || { router down && sabotage KILL "$step" "${OLD[@]}"; }
		fi
		router down
		expect_outline "step $step, then down" "$before"
		expect_equal "step $step: processes" "$(ip netns pids router)" ""
	done
	expect_between "steps" "$step" 15 -
}

test_a_change_that_fails_or_is_killed_leaves_a_whole_router() {
	local old new how step

	router setup "${NEW[@]}"
	new=$(outline)
	router setup "${OLD[@]}"
	old=$(outline)
	for how in FAIL KILL; do
		for ((step = FIRST; ; step += STRIDE)); do
			rm -f /etc/rostick.conf
			sabotage "$how" "$step" "${NEW[@]}" || break
			sleep 1
			# Past the point of no return, the new one stands.
			if grep -q 'wan 11' /run/rostick/*/running.conf; then
				[[ $how == KILL ]] || ((SURVIVED)) || fail "step $step: it failed, and yet stands"
				expect_outline "$how at step $step" "$new"
				router setup "${OLD[@]}"
			else
				expect_outline "$how at step $step" "$old"
			fi
		done
		expect_between "steps" "$step" 15 -
		router setup "${OLD[@]}"
	done
}

test_two_at_once_do_not_interleave() {
	local old new now first

	router setup "${OLD[@]}" && old=$(outline)
	router setup "${NEW[@]}" && new=$(outline)
	router down
	router setup "${OLD[@]}" &
	first=$!
	router setup "${NEW[@]}" &
	wait "$first"
	wait $!
	now=$(outline)
	[[ $now == "$old" || $now == "$new" ]] || fail "a mixture: $now"
}

test_a_full_disk_spares_the_saved_config() {
	local old saved

	mkdir small
	mount -t tmpfs -o size=8k tmpfs small
	touch small/rostick.conf
	ln -s "$PWD/small/rostick.conf" /etc/rostick.conf
	router setup "${OLD[@]}" --save
	old=$(outline) saved=$(<small/rostick.conf)
	expect_match "the saved config" "$saved" "down = 9mbit"
	refute cp /dev/zero small/filler
	expect_exit 1 "cannot write .*rostick.conf: No space left" router setup "${NEW[@]}"
	expect_equal "the saved config" "$(</etc/rostick.conf)" "$saved"
	expect_outline "the router" "$old"
}

run_cases "$@"
