#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Getting on line: DHCP, PPPoE and IPv6, against an ISP's real daemons.
# shellcheck source=selftests/lib/router.sh
. "$(dirname "$0")/../lib/router.sh"

prepare() {
	house 10mbit 2mbit
}

has_prefix() {
	[[ $(address_of "$1" -6) == "$2"* ]]
}

has_session() {
	[[ $(ip -n isp -6 address show dev session -tentative 2>&1) == *fe80* ]]
}

# expect_fair SERVER DIRECTION
expect_fair() {
	contend "$2" 12 "$1" "$1" --ecn --time 6
	expect_between "delay, $2" "$PC_RTT_P95_US" 20000 40000
	expect_between "share, $2" "$PC_PERCENT" 42 58
}

test_the_lan_works_while_the_modem_is_late() {
	house_host laptop 20 bare
	house_line_silence 1
	isp_dhcp
	on router sysctl -qw net.ipv6.conf.all.disable_ipv6=1
	router setup eth0 10 20 --lease "${MAC[laptop]}=192.168.20.5,nas"
	join laptop
	expect_equal "the fixed lease" "$(address_of laptop)" 192.168.20.5
	resolves pc 192.168.20.1 nas.home.arpa 192.168.20.5
	sleep 300
	expect_exit 1 "nothing tagged with VLAN 10 has arrived.*WAN 10 has no DHCP lease" router check
	house_line_restore 1
	within 70 status_is '.wans[0].in_use' true
	within 3 resolves laptop 192.168.20.1 www.example.com "$SERVER"
}

test_a_fussy_isp_gets_its_mac_class_and_priority() {
	isp_dhcp --dhcp-host=02:00:5e:00:00:42,set:cloned --dhcp-vendorclass=set:box,"the box #1" \
		--dhcp-ignore=tag:!cloned --dhcp-ignore=tag:!box
	on switch nft 'add table netdev isp; add chain netdev isp in {
		type filter hook ingress device trunk priority 0; }
		add rule netdev isp in vlan id 10 vlan pcp != 6 drop'
	router setup eth0 10 20 --ipv6 no --mac 02:00:5e:00:00:42 --vendor-class "the box #1" --priority 6 \
		--dns 198.51.100.1
	within 15 status_is '.wans[0] | [.in_use, .dns]' '[true,["198.51.100.1"]]'
	expect_between "download" "$(figure "$(on pc traffic run "$SERVER" --down 1 --time 2)" down_kbit)" 8000 -
}

test_pppoe_is_shaped_and_clamped_across_a_reconnect() {
	local way

	house_host hog 20
	isp_pppoe
	isp_dns
	# Only the clamp can make room for PPPoE's header.
	on isp nft 'add table ip blind; add chain ip blind out { type filter hook output priority 0; }
		add rule ip blind out icmp type destination-unreachable drop'
	router setup eth0 10 20 --wan pppoe --user "$PPPOE_USER" --password-file "$PWD/password" \
		--down 9500kbit --up 1900kbit --overhead 22 --ipv6 no
	within 20 resolves pc 192.168.20.1 www.example.com "$SERVER"
	expect_no_match "the saved state" "$(cat /run/rostick/*/running.conf; ps -eo args)" reboot
	expect_equal "who can read pppd's options" "$(stat -c %a /run/rostick/*/helpers/pppd-10/options)" 600
	house_line_silence 1
	within 60 status_is '.wans[0].addresses' '[]'
	house_line_restore 1
	within 90 reaches pc "$SERVER"
	for way in down up; do
		expect_fair "$SERVER" "$way"
		expect_between "marks, $way" "$(status ".wans[0].$way.marks")" 1 -
	done
	on router traffic serve
	blocked server 198.51.100.2
}

test_a_delegated_prefix_reaches_each_lan() {
	house_host laptop 20 bare
	house_host visitor 30 bare
	isp_dhcp
	isp_prefix line1
	router setup eth0 10 20 30 --guest 30 --down 9500kbit --up 1900kbit --overhead 14
	within 60 has_prefix laptop 2001:db8:4200::
	within 60 has_prefix visitor 2001:db8:4200:1:
	within 10 reaches laptop "$SERVER6"
	expect_equal "no NAT" "$(on laptop traffic check "$SERVER6")" "$(address_of laptop -6)"
	on laptop traffic serve
	blocked server "$(address_of laptop -6)"
	blocked visitor "$(address_of laptop -6)"
	within 20 reaches pc "$SERVER"
	on visitor traffic run "$SERVER6" --down 12 --time 6 >heavy &
	expect_between "IPv4 beside 12 flows of IPv6" \
		"$(figure "$(on pc traffic run "$SERVER" --down 2 --time 5)" down_kbit)" 4000 5000
}

test_the_prefix_comes_back_after_a_pppoe_reconnect() {
	local round

	house_host laptop 20 bare
	isp_pppoe
	router setup eth0 10 20 --wan pppoe --user "$PPPOE_USER" --password-file "$PWD/password"
	for round in first second; do
		within 60 has_session
		# Kea would take the far end of a point-to-point address for its own.
		batch ip isp "address flush dev session scope link" \
			"address add "{fe80::1,2001:db8:a1::1}"/64 dev session nodad" \
			"route replace 2001:db8:4200::/56 dev session"
		isp_prefix session
		within 60 reaches laptop "$SERVER6"
		[[ $round == second ]] && break
		pkill --ns "$(pgrep -o pppoe-server)" --nslist net -x 'pppd|kea-dhcp6|dnsmasq'
		sleep 1
		refute reaches laptop "$SERVER6"
	done
}

run_cases "$@"
