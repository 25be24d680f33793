// SPDX-License-Identifier: GPL-2.0
#include <netinet/in.h>
#include <linux/netfilter.h>
#include <linux/netfilter_ipv4.h>
#include <sys/param.h>

#include "array.h"
#include "router/balance.h"
#include "router/uplink.h"

/* New connections are dealt in rounds of this many. */
#define TURNS 24

static const struct nft_hook before_routing = { "filter", NF_INET_PRE_ROUTING,
						NF_IP_PRI_MANGLE };

/* By download rate, or evenly if one is unknown; and none is left out. */
static int64_t weigh(const struct router *router,
		     int64_t weights[CONFIG_MAX_WANS])
{
	int64_t rates = 0, total = 0;
	bool known = true;

	for_each_item(uplink, &router->uplinks) {
		rates += uplink->in_use ? (int64_t)uplink->config->down : 0;
		known &= !uplink->in_use || uplink->config->down;
	}
	for_each_item(uplink, &router->uplinks) {
		const int64_t weight =
			known ? MAX((int64_t)uplink->config->down,
				    rates / (TURNS / 2)) :
				1;

		weights[uplink->number] = uplink->in_use ? weight : 0;
		total += weights[uplink->number];
	}
	return total;
}

/*
 * Each rule takes the first of every so many connections that reach it, so the
 * rules take turns. Each turn goes to the uplink that is owed the most, which
 * spreads even a handful of connections by weight.
 */
static void add_turns(struct nft_table *table, const struct router *router)
{
	int64_t weights[CONFIG_MAX_WANS] = { 0 }, owed[CONFIG_MAX_WANS] = { 0 };
	const int64_t total = weigh(router, weights);

	for (uint32_t left = TURNS; total && left; left--) {
		const struct uplink *next = router->uplinks.items;

		for_each_item(uplink, &router->uplinks) {
			owed[uplink->number] += weights[uplink->number];
			if (owed[uplink->number] > owed[next->number])
				next = uplink;
		}
		owed[next->number] -= total;
		nft_rule(table, nft_turns(1, left),
			 nft_mark_connection(uplink_mark(next),
					     ROUTE_MARK_MASK),
			 nft_return());
	}
}

void balance_build(struct nft_table *table, const struct router *router)
{
	nft_add_chain(table, "deal", NULL);
	for_each_item(uplink, &router->uplinks)
		nft_rule(table, nft_from(uplink->routed.name),
			 nft_mark_connection(uplink_mark(uplink),
					     ROUTE_MARK_MASK),
			 nft_return());
	nft_rule(table, nft_is_reply(), nft_return());
	nft_rule(table, nft_destination_is_local(), nft_return());
	add_turns(table, router);

	nft_add_chain(table, "uplinks", &before_routing);
	nft_rule(table, nft_family(AF_INET),
		 nft_connection_marked(0, ROUTE_MARK_MASK), nft_jump("deal"));
	for_each_item(uplink, &router->uplinks)
		nft_rule(table,
			 nft_connection_marked(uplink_mark(uplink),
					       ROUTE_MARK_MASK),
			 nft_mark_packet(uplink_mark(uplink), ROUTE_MARK_MASK));
}
