// SPDX-License-Identifier: GPL-2.0
#include "report/names.h"
#include "router/fallback.h"
#include "router/shaping.h"
#include "uapi/rostick_shaper.h"

const char *wan_method_name(const struct wan_config *wan)
{
	static const char *const names[] = {
		[WAN_DHCP] = "dhcp",
		[WAN_PPPOE] = "pppoe",
		[WAN_MANUAL] = "manual",
		[WAN_STATIC] = "static",
	};

	return names[wan_method(wan)];
}

const char *shaper_in_use(const struct router *router)
{
	const struct qdisc *stock =
		router->uplinks.count ?
			fallback_qdisc(router, router->uplinks.items, true) :
			NULL;

	if (shaping_is_native(router))
		return ROSTICK_QDISC_KIND;
	return stock ? stock->kind : NULL;
}

const char *shaper_planned(const struct router *router)
{
	if (shaping_wants_native(router))
		return ROSTICK_QDISC_KIND;
	return router->config->shaper == SHAPER_HTB ? "htb" : "cake";
}
