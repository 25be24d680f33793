// SPDX-License-Identifier: GPL-2.0
/*
 * One dhcpcd for each WAN's IPv4, and one for IPv6. They are apart so that a
 * new LAN, or a PPPoE reconnect, can restart the second and spare the lease.
 */
#include "array.h"
#include "router/helper/helper.h"
#include "router/helper/hook.h"

#define CONFIG_NAME "dhcpcd.conf"
#define RUN_PLACE "/run/dhcpcd"
#define LASTING_PLACE "/var/lib/dhcpcd"

static void write_common(FILE *out, const struct helper *helper)
{
	helper_write_identity(out, helper->device);
	/* After a power cut, the modem takes longer than dhcpcd would wait. */
	fprintf(out, "timeout 0\nnodev\nnodelay\nmetric %u\n",
		UPLINK_METRIC + helper->uplink->number);
}

static int write_config4(FILE *out, const struct router *router,
			 const struct helper *helper)
{
	const struct wan_config *wan = helper->uplink->config;

	write_common(out, helper);
	/* The identifier is the MAC address, which an ISP may be tied to. */
	fputs("ipv4only\nnoipv4ll\nnoarp\nclientid\n"
	      "option domain_name_servers, classless_static_routes\n",
	      out);
	if (*wan->vendor_class)
		fprintf(out, "vendorclassid \"%s\"\n", wan->vendor_class);
	return 0;
}

static int write_config6(FILE *out, const struct router *router,
			 const struct helper *helper)
{
	const struct wan_config *wan = helper->uplink->config;
	unsigned int subnet = 0;

	write_common(out, helper);
	for_each_item(lan, &router->lans)
		helper_write_identity(out, &lan->vlan);
	fprintf(out,
		"ipv6only\nnoipv6rs\nduid\noption dhcp6_name_servers\n"
		"interface %s\nipv6rs\niaid 1\nia_na 1\nia_pd 2",
		helper->device->name);
	if (wan->prefix_length.given)
		fprintf(out, "/::/%u", wan->prefix_length.value);
	for_each_item(lan, &router->lans)
		fprintf(out, " %s/%u/64", lan->vlan.name, subnet++);
	fputc('\n', out);
	return 0;
}

/* Its own directories keep it apart from any other dhcpcd on the machine. */
static int exec(const struct helper *helper, const char *program)
{
	const struct path config = helper_path(helper, CONFIG_NAME),
			  hook = helper_path(helper, HOOK_DHCPCD);
	const char *const argv[] = {
		program,    "--nobackground",	  "--quiet",
		"--config", config.text,	  "--script",
		hook.text,  helper->device->name, NULL,
	};

	return helper_add_hook(helper, HOOK_DHCPCD) ?:
		       helper_mount(helper_path(helper, "run").text, RUN_PLACE) ?:
		       helper_mount(state_lasting_path("dhcpcd").text, LASTING_PLACE) ?:
		       helper_exec(argv);
}

const struct helper_kind dhcpcd4_kind = { "dhcpcd", "dhcpcd-base", CONFIG_NAME,
					  write_config4, exec };
const struct helper_kind dhcpcd6_kind = { "dhcpcd", "dhcpcd-base", CONFIG_NAME,
					  write_config6, exec };
