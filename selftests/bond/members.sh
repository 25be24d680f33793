#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Making a bond, and what happens to the interfaces that join and leave it.
# shellcheck source=selftests/lib/case.sh
. "$(dirname "$0")/../lib/case.sh"

# ports COUNT: eth1 and so on, each with a live cable.
ports() {
	local n

	for ((n = 1; n <= $1; n++)); do
		echo "link add eth$n address 02:00:00:00:00:0$n type veth peer name far$n"
		echo "link set far$n up"
	done | ip -batch -
}

# describe [DEVICE...]: a line of settings for each, or for all.
describe() {
	ip -d -j link show | jq -r '.[] | select($ARGS.positional == [] or
			(.ifname | IN($ARGS.positional[]))) |
		"\(.ifname) \(.address) mtu \(.mtu) master \(.master) " +
		"up \(any(.flags[]; . == "UP")) promiscuity \(.promiscuity) allmulti \(.allmulti)"' \
		--args "$@"
}

test_add_show_del() {
	local plan shown

	ports 8
	plan=$(rostick bond add bond0 eth1:300mbit eth{2..8} --mtu 9000)
	expect_match "between hosts" "$plan" 'VLAN 101, untagged: the port of eth1.*VLAN 108'
	expect_match "as a trunk" "$plan" 'static port group \(no LACP\) with the ports of eth1, eth2'
	expect_match "jumbo frames" "$plan" '9022 bytes'
	shown=$(rostick bond show)
	expect_match heading "$shown" '^bond0: up, MTU 9000'
	expect_match member "$shown" 'eth1 +active +[0-9.]+% +0  300 Mbit/s \(given\)'
	expect_match resequencer "$shown" 'TCP segments: 0 in order, 0 held'
	expect_equal JSON "$(rostick bond show --json | jq -c '.bonds[0] |
		[.name, (.members | length), .members[0].rate, .resequencer.held]')" \
		'["bond0",8,300000000,0]'
	expect_exit 0 'is up' rostick bond add bond0 eth1:300mbit eth{2..8} --mtu 9000
	expect_exit 1 'exists with other settings' rostick bond add bond0 eth1 eth2
	expect_exit 1 'not a rostick bond' rostick bond del eth1
	rostick bond del bond0
	expect_exit 0 'no bonds' rostick bond show
}

test_bad_members_change_nothing() {
	local before

	ports 4
	ip -batch - <<-EOF
		link add br0 type bridge
		link set eth3 master br0
		link add mac4 link eth4 type macvlan
		link add eth1.5 link eth1 type vlan id 5
		link set eth1 mtu 1400 up
	EOF
	before=$(describe)
	expect_exit 1 'no interface eth9' rostick bond add bond0 eth1 eth9
	expect_exit 1 'eth3 is already a member of br0' rostick bond add bond0 eth1 eth3
	expect_exit 1 'lo is not an Ethernet' rostick bond add bond0 eth1 lo
	expect_exit 2 'member of itself' rostick bond add bond0 eth1 bond0
	expect_exit 2 'listed twice' rostick bond add bond0 eth1 eth1
	expect_exit 2 'needs 2 to 8' rostick bond add bond0 eth1
	expect_exit 2 'one too many' rostick bond add bond0 eth{1..9}
	expect_exit 2 'eth1: .*300' rostick bond add bond0 eth1:300 eth2
	expect_exit 2 'cannot probe' rostick bond add bond0 eth1 eth2 --probe 224.0.0.1
	# Only the module can tell, by when the first member has joined.
	expect_exit 1 'eth4.*macvlan has it' rostick bond add bond0 eth1 eth4
	expect_exit 1 'eth1.5.*beneath another member' rostick bond add bond0 eth1 eth1.5
	expect_exit 1 'eth1.5.*smaller MTU' rostick bond add bond0 eth2 eth1.5 --mtu 9000
	expect_equal interfaces "$(describe)" "$before"
}

test_module_refuses_without_the_tool() {
	ports 9
	rostick bond add bond0 eth{1..7}
	ip link add bond0.5 link bond0 type vlan id 5
	expect_exit 2 'cannot be a member' ip link set bond0 master bond0
	expect_exit 2 'stands on the bond itself' ip link set bond0.5 master bond0
	expect_exit 2 'not a full Ethernet' ip link set lo master bond0
	expect_exit 2 'busy' ip link set eth1 mtu 1400
	expect_exit 2 'change the bond instead' ip link set eth1 address 02:00:00:00:00:77
	ip link set eth8 master bond0
	expect_exit 2 'all the members that it can take' ip link set eth9 master bond0
}

test_settings_reach_members_and_come_back() {
	local before

	ports 3
	ip -batch - <<<$'link set eth2 mtu 1400 up\nlink set eth3 promisc on'
	before=$(describe eth{1..3})
	rostick bond add bond0 eth1 eth2 --mtu 9000
	expect_match "first member's MAC" "$(describe eth2)" '00:01 mtu 9000 master bond0 up true'
	ip maddress add 01:00:5e:01:02:03 dev bond0
	ip -batch - <<-EOF
		link set bond0 address 02:00:00:00:00:77 mtu 4000 promisc on allmulticast on
		link add mac0 link bond0 address 02:00:00:00:00:88 up type macvlan
		link set eth3 master bond0
	EOF
	expect_match "early member" "$(describe eth2)" \
		'00:77 mtu 4000 master bond0 up true promiscuity [12] allmulti 1'
	expect_match "late member" "$(describe eth3)" \
		'00:77 mtu 4000 master bond0 up true promiscuity [23] allmulti 1'
	expect_equal "address lists" "$(bridge fdb show |
		grep -cE '^(01:00:5e:01:02:03|02:00:00:00:00:88) dev eth')" 6
	expect_equal "members' IPv6 addresses" "$(ip -6 address show master bond0)" ''
	ip link set eth2 nomaster
	rostick bond del bond0
	expect_equal "released" "$(describe eth{1..3})" "$before"
	expect_no_match "address lists" "$(bridge fdb show)" '01:00:5e:01:02:03|02:00:00:00:00:88'
}

test_refused_mtu_is_undone() {
	ports 2
	ip -batch - <<<$'link set eth2 up\nlink add eth2.5 link eth2 type vlan id 5'
	rostick bond add bond0 eth1 eth2.5
	refute ip link set bond0 mtu 9000
	expect_equal MTUs "$(describe bond0 eth1 eth2.5 | grep -c 'mtu 1500')" 3
	sleep 1.2
	expect_match "a VLAN that fits its port" "$(rostick bond show)" 'eth2.5 +active'
	ip link set eth2 mtu 1400
	sleep 0.2
	expect_match "one that does not" "$(rostick bond show)" 'eth2.5 +down'
}

test_limits_and_speed_follow_members() {
	ports 2
	rostick bond add bond0 eth1:1gbit eth2:300mbit
	expect_match speed "$(ethtool bond0)" 'Speed: 1300Mb/s'
	expect_match offloads "$(ethtool -k bond0)" \
		'tcp-segmentation-offload: on.*tx-vlan-offload: on'
	ip link set far1 down
	sleep 0.2
	expect_match "speed of one" "$(ethtool bond0)" 'Speed: 300Mb/s'
	ip link set far2 down
	sleep 0.2
	expect_match "with no link" "$(rostick bond show)" 'bond0: no carrier'
}

run_cases "$@"
