// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <sys/param.h>

#include "array.h"
#include "router/helper/helper.h"
#include "router/helper/leases.h"
#include "router/resolvers.h"

#define CONFIG_NAME "dnsmasq.conf"
#define DOMAIN "home.arpa"

/* The low addresses are left for devices that are set by hand. */
static void write_range(FILE *out, const struct lan *lan)
{
	const struct address subnet = address_subnet(&lan->address),
			     mask = address_mask(&lan->address);
	const uint32_t base = address_to_number(&subnet),
		       size = 1U << (32 - subnet.length);
	const struct address first =
		address_from_number(base + MIN(100, size * 100 / 256), 32);
	const struct address last = address_from_number(base + size - 2, 32);

	fprintf(out, "dhcp-range=%s,%s,%s,12h\n", address_format(&first).text,
		address_format(&last).text, address_format(&mask).text);
}

static void write_lan(FILE *out, const struct lan *lan, bool ipv6)
{
	const char *name = lan->vlan.name;

	fprintf(out, "interface=%s\ninterface-name=router." DOMAIN ",%s/4\n",
		name, name);
	write_range(out, lan);
	/* This follows whatever IPv6 prefix the interface has. */
	if (ipv6)
		fprintf(out, "dhcp-range=::,constructor:%s,ra-stateless\n",
			name);
}

static void write_host(FILE *out, const struct host_config *host)
{
	if (!host->address.family && !*host->name)
		return;
	fprintf(out, "dhcp-host=%s", mac_format(host->mac).text);
	if (host->address.family)
		fprintf(out, ",%s", address_format(&host->address).text);
	if (*host->name)
		fprintf(out, ",%s", host->name);
	fputc('\n', out);
}

static int write_config(FILE *out, const struct router *router,
			const struct helper *helper)
{
	bool sole_server = true;

	/* Bound so, it leaves port 53 on other addresses to systemd-resolved. */
	fputs("keep-in-foreground\npid-file=\nbind-dynamic\nexcept-interface=lo\n"
	      "no-hosts\ndomain-needed\nbogus-priv\nlocalise-queries\ncache-size=4096\n"
	      "domain=" DOMAIN "\nlocal=/" DOMAIN "/\n"
	      "dhcp-lease-max=16384\nquiet-ra\nquiet-dhcp6\n"
	      "dhcp-name-match=set:wpad,wpad\ndhcp-ignore-names=tag:wpad\n",
	      out);
	fprintf(out, "dhcp-leasefile=%s\n",
		state_lasting_path(LEASES_FILE).text);
	if (resolvers_expected(router))
		fprintf(out, "resolv-file=%s\n",
			state_path(RESOLVERS_FILE).text);
	for_each_item(lan, &router->lans) {
		if (lan->config->dhcp == TOGGLE_OFF)
			continue;
		write_lan(out, lan, router->has_ipv6);
		/* The old router may still be serving the untagged network. */
		sole_server &= lan->config->vlan != VLAN_UNTAGGED;
	}
	if (sole_server)
		fputs("dhcp-authoritative\n", out);
	for (size_t i = 0; i < router->config->host_count; i++)
		write_host(out, &router->config->hosts[i]);
	return 0;
}

static int exec(const struct helper *helper, const char *program)
{
	char option[sizeof(struct path) + 16];
	const char *const argv[] = { program, option, NULL };

	snprintf(option, sizeof(option), "--conf-file=%s",
		 helper_path(helper, CONFIG_NAME).text);
	return helper_exec(argv);
}

const struct helper_kind dnsmasq_kind = { "dnsmasq", "dnsmasq-base",
					  CONFIG_NAME, write_config, exec };
