// SPDX-License-Identifier: GPL-2.0
#include "array.h"
#include "router/addresses.h"
#include "router/bonds.h"
#include "router/converge.h"
#include "router/firewall.h"
#include "router/helper/helpers.h"
#include "router/resolvers.h"
#include "router/routing.h"
#include "router/shaping.h"
#include "router/sysctl.h"
#include "router/vlans.h"

/*
 * The order is what keeps a house safe if this stops anywhere: a network that
 * is no longer wanted goes while the old firewall still knows it, forwarding
 * ends before the firewall goes, and a new network comes after the firewall.
 */
static const struct part {
	int (*converge)(struct plan *plan, const struct router *router);
	bool vital; /* if it fails, nothing after it is safe */
} parts[] = {
	{ helpers_stop_unwanted, false },   { sysctl_restore, true },
	{ shaping_remove_unwanted, false }, { addresses_remove_unwanted, true },
	{ vlans_remove_unwanted, true },    { bonds_converge, false },
	{ firewall_converge, true },	    { vlans_converge, false },
	{ addresses_converge, false },	    { shaping_converge, false },
	{ sysctl_converge, false },	    { routing_converge, false },
	{ resolvers_converge, false },	    { helpers_start, false },
};

int converge(struct plan *plan, struct router *router,
	     const struct config *config)
{
	struct saved_error failure = { "" };

	if (router_read(router, config))
		return -1;
	for (const struct part *part = parts; part < parts + ARRAY_SIZE(parts);
	     part++) {
		const unsigned int steps = plan->steps;
		const int err = part->converge(plan, router);

		if (err && (part->vital || !plan->persevere))
			return -1;
		if (err && !*failure.text)
			failure = error_save();
		if (part->converge == vlans_converge ||
		    part->converge == addresses_converge)
			plan->network_steps += plan->steps - steps;
		if (plan->mode != PLAN_DRY && plan->steps != steps &&
		    router_read(router, config))
			return -1;
	}
	return *failure.text ? error_restore(&failure) : 0;
}
