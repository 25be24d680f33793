# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The test house. Each box is a network namespace; "on NAME COMMAND" enters it.
#
#                        +--------+
#                        | router |
#                        +--eth0--+
#                            | every VLAN in use, tagged
#   +------+ VLAN 20     +-trunk--+ VLAN 10 +-------+      +-------+    +--------+
#   | HOST eth0 ---------| switch |---------| modem |-- line1 isp  |----| server |
#   +------+             +--------+         +-------+      +-------+    +--------+
#   192.168.20.10, ...                    a rate and 250 ms     20 ms on the way
#   2001:db8:20::10, ...                  of buffer each way    to the server
#
#              the ISP's end ("line1" in isp)    what it expects of the router
#   line 1     198.51.100.1/24  2001:db8:a1::1   198.51.100.2  2001:db8:a1::2
#   line 2     198.51.101.1/24  2001:db8:a2::1   198.51.101.2  2001:db8:a2::2
#
# Hosts expect the router at 192.168.VLAN.1 and 2001:db8:VLAN::1. A VLAN may be
# "untagged", which counts as 1 in addresses. The ISP routes 2001:db8::/32 to
# line 1, and knows nothing of 192.168.0.0/16. "traffic serve" runs on the
# server. Commands are batched, since starting a process is slow under KASAN.

SERVER=203.0.113.2 SERVER6=2001:db8:ffff::2
# By host name.
declare -gA ADDRESS=() ADDRESS6=() MAC=()
# The VLANs in use, in the order of their first use.
declare -ga HOUSE_WANS=() HOUSE_LANS=()
house_index=100

on() {
	ip netns exec "$@"
}

# figure TEXT NAME: the value of NAME in the output of "traffic run".
figure() {
	if [[ $'\n'$1 =~ $'\n'$2=([^$'\n']*) ]]; then
		echo "${BASH_REMATCH[1]}"
	else
		echo "no figure '$2' in: $1" >&2
		return 1
	fi
}

# contend down|up FLOWS PC_SERVER HOG_SERVER OPTION...: two flows from "pc" beside
# FLOWS from "hog". Sets pc's PC_PERCENT and PC_RTT_P95_US, and BOTH_KBIT.
# shellcheck disable=SC2034 # for those who source this
contend() {
	local pc kbit

	on hog traffic run "$4" "--$1" "$2" "${@:5}" --probe 0 >hog.run &
	pc=$(on pc traffic run "$3" "--$1" 2 "${@:5}")
	wait $!
	kbit=$(figure "$pc" "$1_kbit")
	BOTH_KBIT=$(figure "$(<hog.run)" "$1_kbit")
	((BOTH_KBIT += kbit))
	PC_PERCENT=$(calc "100 * $kbit / $BOTH_KBIT")
	PC_RTT_P95_US=$(figure "$pc" rtt_p95_us)
}

# batch PROGRAM NAMESPACE LINE...: run many ip, tc or bridge commands at once.
batch() {
	local IFS=$'\n'

	"$1" -n "$2" -batch - <<<"${*:3}"
}

# house_cable NAMESPACE DEVICE NAMESPACE DEVICE: sets CABLE to an ip command.
# Ends that share an index would notice their carrier up to a second late.
house_cable() {
	house_index=$((house_index + 2))
	CABLE="link add $2 index $house_index netns $1 type veth"
	CABLE+=" peer name $4 index $((house_index + 1)) netns $3"
}

# house_addresses DEVICE IPV4 IPV6: sets ADDRESSES to ip commands that bring
# DEVICE up, without the wait for duplicate address detection.
house_addresses() {
	ADDRESSES="link set $1 addrgenmode none
		link set $1 up
		address add $2/24 dev $1
		address add fe80::${3##*:}/64 dev $1 nodad
		address add $3/64 dev $1 nodad"
}

# house_plug PORT VLAN: make PORT of the switch an access port.
house_plug() {
	batch ip switch "link set $1 addrgenmode none" "link set $1 master switch up"
	[[ $2 == untagged ]] || batch bridge switch "vlan del dev $1 vid 1" \
		"vlan add dev $1 vid $2 pvid untagged" "vlan add dev trunk vid $2"
}

# house_trunk: the router's cable. stress.sh has another kind.
house_trunk() {
	house_cable switch trunk router eth0
	ip -batch - <<<"$CABLE"
}

# house_switch: the switch, and a router that has nothing but its port. Like
# the Raspberry Pi's, that port neither segments nor tags in hardware.
house_switch() {
	ip -batch - <<<$'netns add switch\nnetns add router'
	house_trunk
	batch ip switch "link add switch type bridge vlan_filtering 1 mcast_snooping 0" \
		"link set switch addrgenmode none" "link set switch up" \
		"link set trunk addrgenmode none" "link set trunk master switch up"
	batch ip router "link set lo up" "link set eth0 up"
	on router ethtool -K eth0 tso off txvlan off rxvlan off >/dev/null
}

# house_host NAME VLAN [bare]: a bare host has no address, and is for DHCP.
house_host() {
	local name=$1 net=${2/untagged/1} number=$((10 + ${#MAC[@]}))

	[[ " ${HOUSE_LANS[*]} " == *" $2 "* ]] || HOUSE_LANS+=("$2")
	printf -v "MAC[$name]" 02:00:00:00:00:%02x $number
	house_cable switch "to-$name" "$name" eth0
	ip -batch - <<<"netns add $name"$'\n'"$CABLE address ${MAC[$name]}"
	house_plug "to-$name" "$2"
	on "$name" ethtool -K eth0 tso off gso off >/dev/null
	if [[ ${3-} == bare ]]; then
		batch ip "$name" "link set lo up" "link set eth0 up"
		return
	fi
	ADDRESS[$name]=192.168.$net.$number
	ADDRESS6[$name]=2001:db8:$net::$number
	house_addresses eth0 "${ADDRESS[$name]}" "${ADDRESS6[$name]}"
	batch ip "$name" "link set lo up" "$ADDRESSES" \
		"route add default via 192.168.$net.1" "route add ::/0 via 2001:db8:$net::1"
}

# house_internet: the ISP and the server. The first house_line calls it.
house_internet() {
	house_cable isp core server eth0
	ip -batch - <<<$'netns add modem\nnetns add isp\nnetns add server\n'"$CABLE"
	house_addresses core 203.0.113.1 2001:db8:ffff::1
	batch ip isp "link set lo up" "$ADDRESSES"
	house_addresses eth0 $SERVER $SERVER6
	batch ip server "link set lo up" "$ADDRESSES" \
		"route add default via 203.0.113.1" "route add ::/0 via 2001:db8:ffff::1"
	on isp sysctl -qw net.ipv4.ip_forward=1 net.ipv6.conf.all.forwarding=1
	on server ethtool -K eth0 tso off gso off >/dev/null
	house_delay 20ms
	on server traffic serve
}

# house_delay TIME [NETEM_OPTION...]: the round trip to the server.
house_delay() {
	tc -n isp qdisc replace dev core root netem limit 100000 delay "$@"
}

# house_line VLAN DOWN UP: one more line. Rates are like 100mbit or 1500kbit.
house_line() {
	local n=$((${#HOUSE_WANS[@]} + 1)) first routes=

	((n > 1)) || house_internet
	((n > 1)) || routes="route add 2001:db8::/32 via 2001:db8:a1::2"
	HOUSE_WANS+=("$1")
	house_cable switch to-modem$n modem lan$n
	first=$CABLE
	house_cable modem dsl$n isp line$n
	batch ip modem "$first" "$CABLE" "link add modem$n type bridge mcast_snooping 0" \
		"link set "{modem,lan,dsl}"$n addrgenmode none" "link set modem$n up" \
		"link set "{lan,dsl}"$n master modem$n up"
	house_plug to-modem$n "$1"
	house_addresses line$n 198.51.$((99 + n)).1 2001:db8:a$n::1
	batch ip isp "$ADDRESSES" "$routes"
	house_line_rate $n "$2" "$3"
}

# house_bucket RATE: sets BUCKET to a tbf with a burst of 0.5 ms.
house_bucket() {
	local bits=${1/gbit/000mbit} burst

	bits=${bits/mbit/000kbit}
	bits=${bits/kbit/000}
	burst=$((bits / 16000))
	BUCKET="tbf rate $1 burst $((burst > 3100 ? burst : 3100))"
}

# house_line_rate LINE DOWN UP: lines count from 1. Safe under traffic.
house_line_rate() {
	local down

	house_bucket "$2"
	down=$BUCKET
	house_bucket "$3"
	batch tc modem "qdisc replace dev lan$1 root handle 1: $down latency 250ms" \
		"qdisc replace dev dsl$1 root handle 1: $BUCKET latency 250ms"
}

# house_line_silence LINE: the modem passes nothing, but keeps its carrier.
house_line_silence() {
	ip -n modem link set "dsl$1" nomaster
}

house_line_restore() {
	ip -n modem link set "dsl$1" master "modem$1"
}

# house_trunk_rate RATE: what the router's cable carries each way, with 256 kB
# of buffer. Unlike a real port, it never pushes back on the router's qdisc.
house_trunk_rate() {
	house_bucket "$1"
	BUCKET+=" overhead 24 limit 256k"
	batch ip switch "link add cable type ifb" "link set cable addrgenmode none" \
		"link set cable up"
	batch tc switch "qdisc add dev "{trunk,cable}" root $BUCKET" \
		"qdisc add dev trunk ingress" \
		"filter add dev trunk ingress matchall action mirred egress redirect dev cable"
}

# house DOWN UP: the usual house, with a line on VLAN 10 and "pc" on VLAN 20.
house() {
	house_switch
	house_line 10 "$1" "$2"
	house_host pc 20
}

# house_port VLAN IPV4 IPV6: adds to PORTS the ip commands for a router's VLAN.
house_port() {
	local device=eth0.$1

	if [[ $1 == untagged ]]; then
		PORTS+=("address add $2/24 dev eth0" "address add $3/64 dev eth0 nodad")
		return
	fi
	house_addresses "$device" "$2" "$3"
	PORTS+=("link add $device link eth0 type vlan id $1" "$ADDRESSES")
}

# house_router [flowtable]: a NAT router made by hand for the lines and hosts
# so far, with no shaper and no firewall. Its default route is line 1.
house_router() {
	local vlan net n=0 PORTS=() offload=

	for vlan in "${HOUSE_WANS[@]}"; do
		n=$((n + 1))
		house_port "$vlan" 198.51.$((99 + n)).2 2001:db8:a$n::2
	done
	for vlan in "${HOUSE_LANS[@]}"; do
		net=${vlan/untagged/1}
		house_port "$vlan" "192.168.$net.1" "2001:db8:$net::1"
	done
	batch ip router "${PORTS[@]}" "route add default via 198.51.100.1" \
		"route add ::/0 via 2001:db8:a1::1"
	on router sysctl -qw net.ipv4.ip_forward=1 net.ipv6.conf.all.forwarding=1
	[[ ${1-} != flowtable ]] || offload="
		flowtable fast { hook ingress priority 0; devices = { eth0 }; }
		chain forward {
			type filter hook forward priority 0
			meta l4proto { tcp, udp } flow add @fast
		}"
	on router nft -f - <<-EOF
		table inet house {
			$offload
			chain postrouting {
				type nat hook postrouting priority 100
				ip saddr 192.168.0.0/16 ip daddr != 192.168.0.0/16 masquerade
			}
		}
	EOF
}
