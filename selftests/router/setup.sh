#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What setup builds, that it changes only what differs, and that down undoes it.
# shellcheck source=selftests/lib/router.sh
. "$(dirname "$0")/../lib/router.sh"

prepare() {
	house 10mbit 2mbit
}

test_the_bare_command_makes_a_working_house() {
	local said

	house_host laptop 20 bare
	isp_dhcp
	said=$(router setup eth0 10 20 2>&1)
	expect_match "what it built" "$said" "LAN 20 +eth0.20 +192.168.20.1/24, with DHCP and DNS"
	expect_match "the trunk's port" "$said" "tagged in VLAN 10, 20"
	expect_match "the modem's port" "$said" "untagged in VLAN 10 only, PVID 10"
	expect_match "the hint" "$said" "no shaping rates.*--down and --up"
	join laptop
	expect_match "the lease" "$(address_of laptop)" '^192\.168\.20\.'
	within 20 resolves laptop 192.168.20.1 www.example.com "$SERVER"
	expect_equal "NAT" "$(on laptop traffic check "$SERVER")" 198.51.100.2
	resolves pc 192.168.20.1 laptop.home.arpa "$(address_of laptop)"
	expect_equal "the host's name" "$(status '[.hosts[].name] | index("laptop") != null')" true
	router status
	router check
	expect_match "again" "$(router setup eth0 10 20)" "Nothing needed changing"
	router down
	expect_equal "what is left running" "$(ip netns pids router)" ""
	refute test -e /run/rostick
}

run_cases "$@"
