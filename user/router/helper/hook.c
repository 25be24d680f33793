// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "array.h"
#include "config/value.h"
#include "router/helper/hook.h"
#include "router/resolvers.h"

/* The values come from the ISP, so only what parses as an address is kept. */
static int record(const char *interface, enum resolver_source source,
		  const char *words, const char *more)
{
	struct server_list servers = { 0 };
	char name[IFNAMSIZ];

	if (value_interface.parse(interface ?: "", name))
		return -1;
	resolvers_parse(words, &servers);
	resolvers_parse(more, &servers);
	return resolvers_record(name, source, &servers);
}

static int on_dhcpcd_event(void)
{
	static const struct {
		const char *protocol, *variable;
		enum resolver_source source;
	} protocols[] = {
		{ "dhcp", "new_domain_name_servers", RESOLVERS_DHCP },
		{ "dhcp6", "new_dhcp6_name_servers", RESOLVERS_DHCP6 },
		{ "ra", "nd1_rdnss1_servers", RESOLVERS_RA },
	};
	const char *protocol = getenv("protocol") ?: "";

	/* That one is about a LAN. */
	if (!strcmp(getenv("reason") ?: "", "DELEGATED6"))
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(protocols); i++)
		if (!strcmp(protocol, protocols[i].protocol))
			return record(getenv("interface"), protocols[i].source,
				      getenv(protocols[i].variable), NULL);
	return 0;
}

int hook_run(const char *name)
{
	if (!strcmp(name, HOOK_DHCPCD))
		return on_dhcpcd_event();
	if (!strcmp(name, HOOK_PPP_UP))
		return record(getenv("IFNAME"), RESOLVERS_PPP, getenv("DNS1"),
			      getenv("DNS2"));
	if (!strcmp(name, HOOK_PPP_DOWN))
		return record(getenv("IFNAME"), RESOLVERS_PPP, NULL, NULL);
	return 1;
}
