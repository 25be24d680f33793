#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Who may talk to whom, in both families.
# shellcheck source=selftests/lib/router.sh
. "$(dirname "$0")/../lib/router.sh"

# The ISP is told the way to the house, as one that pried would find it.
prepare() {
	house 10mbit 10mbit
	ip -n isp route add 192.168.0.0/16 via 198.51.100.2
	on router traffic serve
	on pc traffic serve
}

test_nothing_from_the_wan_gets_in_unasked() {
	local address

	set_up 20
	on router nft 'add table ip docker; add chain ip docker published {
		type nat hook prerouting priority -101; }; add rule ip docker published' \
		"tcp dport 8000 dnat to ${ADDRESS[pc]}:5001"
	reaches pc "$SERVER"
	reaches pc "$SERVER6"
	reaches pc 192.168.20.1
	for address in 198.51.100.2 192.168.20.1 "${ADDRESS[pc]}" 2001:db8:a1::2 "${ADDRESS6[pc]}"; do
		blocked server "$address"
		blocked server "$address" --udp
	done
	blocked server 198.51.100.2 --port 8000
	refute on server ping -c1 -W0.5 198.51.100.2
	refute on server ping -c1 -W0.5 "${ADDRESS6[pc]}"
	# It was the table that stopped them, and not the lack of a route.
	kill_daemon
	on router nft delete table inet rostick
	reaches server "${ADDRESS[pc]}"
	reaches server "${ADDRESS6[pc]}"
	reaches server 198.51.100.2 --port 8000
}

test_guests_reach_the_internet_only() {
	house_host visitor 30
	house_host tv 40
	on visitor traffic serve
	on router traffic serve --port 53
	set_up 20 30 40 --guest 30 --lan 30=2001:db8:30::1/64
	reaches visitor "$SERVER"
	reaches visitor "$SERVER6"
	reaches visitor 192.168.30.1 --port 53 --udp
	reaches pc "${ADDRESS[visitor]}"
	reaches tv "${ADDRESS[pc]}"
	blocked visitor "${ADDRESS[pc]}"
	blocked visitor "${ADDRESS6[pc]}"
	blocked visitor 192.168.30.1
	blocked visitor 2001:db8:30::1
}

test_the_untagged_trunk_and_other_interfaces() {
	house_host old untagged
	ip netns add phone
	batch ip router "address add 192.168.1.1/24 dev eth0" \
		"link add wlan0 type veth peer eth0 netns phone" "link set wlan0 up" \
		"address add 10.9.0.1/24 dev wlan0"
	batch ip phone "link set eth0 up" "address add 10.9.0.2/24 dev eth0" "route add default via 10.9.0.1"
	set_up 20
	reaches old 192.168.1.1
	blocked old "$SERVER"
	blocked old "${ADDRESS[pc]}"
	within 3 reaches phone 10.9.0.1
	expect_equal "NAT" "$(on phone traffic check "$SERVER")" 198.51.100.2
}

test_forwards_with_hairpin_and_open_ports() {
	house_host laptop 20
	on pc traffic serve --port 6001
	on router traffic serve --port 51820
	set_up 20 --forward "tcp:8080:${ADDRESS[pc]}:5001" --forward "udp:6000-6002:${ADDRESS[pc]}" \
		--forward "tcp:5001:[::10]" --open udp:51820 --open ping
	expect_equal "from outside" "$(on server traffic check 198.51.100.2 --port 8080)" "$SERVER"
	reaches server 198.51.100.2 --port 6001 --udp
	reaches server "${ADDRESS6[pc]}"
	expect_equal "hairpin" "$(on laptop traffic check 198.51.100.2 --port 8080)" 192.168.20.1
	expect_exit 1 refused on laptop traffic check 192.168.20.1 --port 8080
	reaches server 198.51.100.2 --port 51820 --udp
	reaches server 2001:db8:a1::2 --port 51820 --udp
	on server ping -c1 -W1 198.51.100.2
	blocked server 198.51.100.2 --port 51820
	blocked server 198.51.100.2 --port 8080 --udp
	blocked server "${ADDRESS[pc]}"
	blocked server "${ADDRESS6[pc]}" --port 6001
	# nft(8) understands all that we wrote.
	on router nft list ruleset >rules
	on pc nft --check -f rules
}

test_an_open_login_survives_becoming_the_wan() {
	local reply

	house_host old untagged
	ip -n router address add 192.168.1.1/24 dev eth0
	on router busybox nc -ll -p 22 -e cat &
	sleep 0.2
	mkfifo typed
	on old busybox nc 192.168.1.1 22 <typed >echoed &
	exec {reply}>typed
	sleep 0.2
	router setup eth0 untagged 20 --wan manual --no-dhcp --force
	blocked old 192.168.1.1
	echo "still here" >&"$reply"
	within 2 grep "still here" echoed
}

run_cases "$@"
