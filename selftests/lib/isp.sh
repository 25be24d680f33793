# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The ISP's side of the test house, made of the daemons that real ones run.

# Its name server knows that www.example.com is $SERVER.
ISP_DNS=203.0.113.1
PPPOE_USER='home user@isp'
# shellcheck disable=SC2016 # it must stay text
PPPOE_PASSWORD='pa ss"wo\rd#$(reboot)'

isp_dnsmasq() {
	on isp dnsmasq --conf-file=/dev/null --pid-file= --no-resolv --no-hosts --no-ping \
		--bind-dynamic --except-interface=lo "$@"
}

isp_dns() {
	isp_dnsmasq --listen-address=$ISP_DNS --address="/www.example.com/$SERVER" "$@"
}

# isp_dhcp [DNSMASQ_OPTION...]: DNS, and a lease of 198.51.100.2 or 198.51.101.2.
isp_dhcp() {
	isp_dns --interface='line*' --dhcp-leasefile="$PWD/isp.leases" --dhcp-authoritative \
		--dhcp-range=198.51.100.2,198.51.100.2,2m --dhcp-range=198.51.101.2,198.51.101.2,2m \
		--dhcp-option=option:dns-server,$ISP_DNS "$@"
}

# isp_pppoe_server PPPD_OPTION...: sessions on line 1.
isp_pppoe_server() {
	printf '%s\n' "$@" >isp.ppp
	: >/etc/ppp/options
	rm -f /etc/ppp/ip{,v6}-{up,down} /etc/ppp/ip-pre-up
	ip -n isp address flush dev line1
	# Newer flowtables leave checksums to the port, and this server needs them done.
	on modem ethtool -K dsl1 tx off >/dev/null
	on isp pppoe-server -I line1 -L 198.51.100.1 -R 198.51.100.2 -N 1 -O "$PWD/isp.ppp"
}

# Those, for the account whose password is then in ./password.
isp_pppoe() {
	local escaped=${PPPOE_PASSWORD//\\/\\\\}

	(umask 077 && printf '%s\r\n' "$PPPOE_PASSWORD" >password)
	rm -f /etc/ppp/chap-secrets
	printf '"%s" * "%s" *\n' "$PPPOE_USER" "${escaped//\"/\\\"}" >/etc/ppp/chap-secrets
	isp_pppoe_server require-chap "ms-dns $ISP_DNS" +ipv6 "ifname session" nolog \
		"lcp-echo-interval 5" "lcp-echo-failure 2"
}

# isp_prefix DEVICE: delegate 2001:db8:4200::/56 there, and advertise a route.
isp_prefix() {
	cat >kea.json <<-EOF
		{ "Dhcp6": {
			"interfaces-config": { "interfaces": [ "$1" ] },
			"server-id": { "type": "LL", "htype": 1, "identifier": "020000000001", "persist": false },
			"lease-database": { "type": "memfile", "persist": false },
			"subnet6": [ {
				"id": 1, "subnet": "2001:db8:a1::/64", "interface": "$1",
				"pools": [ { "pool": "2001:db8:a1::2-2001:db8:a1::2" } ],
				"pd-pools": [ { "prefix": "2001:db8:4200::", "prefix-len": 56, "delegated-len": 56 } ]
			} ],
			"loggers": [ { "name": "kea-dhcp6", "severity": "WARN", "output_options": [ { "output": "stderr" } ] } ]
		} }
	EOF
	mkdir -p /run/kea /run/lock/kea
	on isp kea-dhcp6 -c kea.json >kea.log 2>&1 &
	isp_dnsmasq --port=0 --interface="$1" --dhcp-range=2001:db8:a1::,ra-only,64 \
		--ra-param="$1,10"
}
