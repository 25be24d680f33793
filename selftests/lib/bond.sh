# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Two hosts, joined by several links through a VLAN switch. Needs house.sh.
#
#   +------+           +------------------+           +------+
#   |     eth1 ------- a1   VLAN 101    b1 ------- eth1      |
#   | a   eth2 ------- a2   VLAN 102    b2 ------- eth2    b |
#   +------+  ...      +------switch------+      ...  +------+
#   bond0: 10.0.0.1, 2001:db8::1            bond0: 10.0.0.2, 2001:db8::2

# shellcheck disable=SC2034 # for those who source this
A=10.0.0.1 B=10.0.0.2 A6=2001:db8::1 B6=2001:db8::2
declare -ga LINKS=()

# pair_links COUNT: the hosts, the switch and the cables. LINKS names the ports.
pair_links() {
	local n host cables=() ports=() vlans=()

	for ((n = 1; n <= $1; n++)); do
		LINKS+=("eth$n")
		for host in a b; do
			house_cable switch $host$n $host eth$n
			cables+=("$CABLE")
			ports+=("link set $host$n addrgenmode none"
				"link set $host$n mtu 9000 master switch up")
			vlans+=("vlan add dev $host$n vid $((100 + n)) pvid untagged")
		done
	done
	printf '%s\n' "netns add "{a,b,switch} "${cables[@]}" | ip -batch -
	batch ip switch "link add switch type bridge vlan_filtering 1 vlan_default_pvid 0 mcast_snooping 0" \
		"link set switch addrgenmode none" "link set switch up" "${ports[@]}"
	batch bridge switch "${vlans[@]}"
}

# pair_cards MBIT...: in place of pair_links, model cards on direct cables. They
# push back, so a sender keeps its queues short. Needs rostick_nic loaded.
pair_cards() {
	local n host

	printf 'netns add %s\n' a b | ip -batch -
	for ((n = 1; n <= $#; n++)); do
		LINKS+=("eth$n")
		for host in a b; do
			ip -n $host link add "eth$n" group $((n - 1)) type rostick_nic
			on $host tee "/sys/class/net/eth$n/mbit" <<<"${!n}" >/dev/null
		done
	done
}

# pair_shape NETEM...: one set of netem options for each link, used both ways.
pair_shape() {
	local n lines=()

	for ((n = 1; n <= $#; n++)); do
		lines+=("qdisc replace dev eth$n root netem limit 300 ${!n}")
	done
	batch tc a "${lines[@]}"
	batch tc b "${lines[@]}"
}

# pair_replug N NETEM...: a new cable for host a's link N.
pair_replug() {
	house_cable switch "a$1" a "eth$1"
	ip -batch - <<<"$CABLE"
	tc -n a qdisc add dev "eth$1" root netem limit 300 "${@:2}"
	ip -n switch link set "a$1" mtu 9000 master switch up
	bridge -n switch vlan add dev "a$1" vid "10$1" pvid untagged
}

# pair_address HOST [DEVICE]
pair_address() {
	local n=1 device=${2-bond0}

	[[ $1 == a ]] || n=2
	batch ip "$1" "link set lo up" "link set $device up" \
		"address add 10.0.0.$n/24 dev $device" "address add 2001:db8::$n/64 dev $device nodad"
}

# pair_bond HOST rostick [OPTION...] | pair_bond HOST balance-rr [--mtu N]
pair_bond() {
	local link lines=()

	if [[ $2 == rostick ]]; then
		on "$1" rostick bond add bond0 "${LINKS[@]}" "${@:3}" >/dev/null
	else
		for link in "${LINKS[@]}"; do
			lines+=("link set $link down" "link set $link master bond0")
		done
		batch ip "$1" "link add bond0 mtu ${4-1500} type bond mode balance-rr miimon 100" \
			"${lines[@]}"
	fi
	pair_address "$1"
}

# pair KIND KIND [OPTION...]: a bond on each host, and "traffic serve" on a.
pair() {
	pair_bond a "$1" "${@:3}"
	pair_bond b "$2" "${@:3}"
	on a traffic serve
}

# percent_out_of_order TEXT: of a download, from the output of "traffic run".
percent_out_of_order() {
	calc "100 * $(figure "$1" down_out_of_order) / $(figure "$1" down_segments)"
}

# bond_query HOST FILTER: a jq filter applied to the host's first bond.
bond_query() {
	on "$1" rostick bond show --json | jq -r ".bonds[0] | $2"
}

# bond_states HOST: "active down ..."
bond_states() {
	on "$1" rostick bond show | awk '$3 ~ /%$/ { printf "%s%s", gap, $2; gap = " " }'
}

# pair_frames: no GSO at the sender, so that the bond and the links see single
# frames, as they do when a host forwards without GRO.
pair_frames() {
	ip -n a link set bond0 gso_max_segs 1
}

# pair_cut PORT...: the switch sends nothing out of these, which keep carrier.
pair_cut() {
	local port

	for port; do
		echo "qdisc replace dev $port root netem loss 100%"
	done | tc -n switch -batch -
}

pair_mend() {
	printf 'qdisc del dev %s root\n' "$@" | tc -n switch -batch -
}

# wires: in place of the two hosts, four cables from wire1 to eth1 and so on, in
# this namespace. "noise" needs their indexes in a row.
wires() {
	local n

	sysctl -qw net.ipv6.conf.default.disable_ipv6=1
	for n in 1 2 3 4; do
		echo "link add wire$n index 10$n mtu 9000 up type veth peer name eth$n index 20$n"
	done | ip -batch -
}

# wires_bond: those, and a bond with the addresses that "noise" sends to.
wires_bond() {
	wires
	rostick bond add bond0 eth{1..4} --mtu 9000 >/dev/null
	ip -batch - <<-EOF
		link set bond0 address 02:00:00:00:00:01
		address add 198.51.100.2/24 dev bond0
	EOF
}

# wires_counter NAME: of that bond's resequencer.
wires_counter() {
	rostick bond show --json | jq ".bonds[0].resequencer.$1"
}

# bond_open_accounts [on HOST]: before any frame arrives. With GRO off, each one
# that the bond passes up can be counted.
bond_open_accounts() {
	"$@" ethtool -K bond0 gro off
	"$@" nft 'add table netdev count
		add chain netdev count in { type filter hook ingress device bond0 priority 0; }
		add rule netdev count in counter'
}

# expect_bond_balance [on HOST]: after the longest hold, all that came in has gone up.
# The kernel may take INNER_TAGS more tags off each frame in between.
expect_bond_balance() {
	local received received_bytes passed passed_bytes

	sleep 0.065
	read -r _ received_bytes received _ < <("$@" grep bond0: /proc/net/dev)
	read -r passed _ passed_bytes < <("$@" nft list chain netdev count in | grep -oP 'packets \K.*')
	expect_between "frames received" "$received" 100 -
	expect_equal "frames passed up" "$passed" "$received"
	expect_between "bytes missing, beyond Ethernet's header" \
		$((received_bytes - passed_bytes - 14 * received)) 0 $((4 * ${INNER_TAGS-0} * received))
	expect_equal "bytes held" \
		"$("$@" rostick bond show --json | jq '.bonds[0].resequencer.memory_bytes')" 0
}
