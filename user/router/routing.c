// SPDX-License-Identifier: GPL-2.0
/*
 * Each uplink's default route is in the main table, and on most routers that is
 * all. Rules come in only with a second uplink, or a default route that someone
 * else made. That one must not win, and is not ours to remove; and a login that
 * came by it must be answered by it. So each such route is copied to a table of
 * its own, and the rules choose a table before the main one's defaults count.
 */
#include <linux/rtnetlink.h>
#include <stdlib.h>
#include <string.h>

#include "array.h"
#include "router/routing.h"
#include "router/uplink.h"

#define TABLE_UPLINK 0x72730000U /* plus the uplink's number */
#define TABLE_FOREIGN 0x72740000U /* plus the link's index */

/* Just ahead of the main table, so that a VPN's rules come first. */
enum {
	PRIORITY_NEARBY = 32750,
	PRIORITY_FROM_FOREIGN,
	PRIORITY_MARKED,
	PRIORITY_FROM_UPLINK,
	PRIORITY_OTHERWISE,
};

struct routing {
	struct route_list routes;
	struct route_rule_list rules;
	bool failed;
};

static bool has_route(const struct route_list *list, const struct route *wanted)
{
	for_each_item(route, list)
		if (route->ours && route_equal(route, wanted))
			return true;
	return false;
}

static bool has_rule(const struct route_rule_list *list,
		     const struct route_rule *wanted)
{
	for_each_item(rule, list)
		if (route_rule_equal(rule, wanted))
			return true;
	return false;
}

static void want_route(struct routing *wanted, struct route route,
		       uint32_t table)
{
	route.table = table;
	route.ours = true;
	if (!has_route(&wanted->routes, &route))
		wanted->failed |= list_append(&wanted->routes, &route);
}

static void want_rule(struct routing *wanted, struct route_rule rule)
{
	if (!has_rule(&wanted->rules, &rule))
		wanted->failed |= list_append(&wanted->rules, &rule);
}

static void want_source_rule(struct routing *wanted, uint32_t priority,
			     const struct address *source, uint32_t table)
{
	want_rule(wanted, (struct route_rule){ .family = source->family,
					       .priority = priority,
					       .source = *source,
					       .table = table });
}

static const struct route *route_of(const struct uplink *uplink, int family)
{
	return family == AF_INET ? &uplink->route4 : &uplink->route6;
}

static bool is_foreign(const struct router *router, const struct route *route)
{
	if (route->ours || route->table != RT_TABLE_MAIN)
		return false;
	for_each_item(uplink, &router->uplinks)
		if (route->link &&
		    route->link == device_index(&uplink->routed) &&
		    !route_of(uplink, route->family)->ours)
			return false;
	return true;
}

/* Returns whether there is any. */
static bool want_foreign_tables(struct routing *wanted,
				const struct router *router, int family)
{
	bool found = false;

	for_each_item(route, &router->routes) {
		const uint32_t table = TABLE_FOREIGN + route->link;

		if (route->family != family || !is_foreign(router, route))
			continue;
		found = true;
		for_each_item(own, &router->addresses) {
			if (own->link != route->link ||
			    own->address.family != family || own->ours)
				continue;
			want_route(wanted, *route, table);
			want_source_rule(wanted, PRIORITY_FROM_FOREIGN,
					 &own->address, table);
		}
	}
	return found;
}

static const struct uplink *preferred_for(const struct router *router,
					  int family)
{
	if (family == AF_INET)
		return uplink_preferred(router);
	for_each_item(uplink, &router->uplinks)
		if (uplink->route6.family)
			return uplink;
	return NULL;
}

static void want_family(struct routing *wanted, const struct plan *plan,
			const struct router *router, int family)
{
	const bool several = family == AF_INET && router->uplinks.count > 1;
	const struct uplink *preferred = preferred_for(router, family);
	bool ruled, failed;

	if (!preferred)
		return;
	/* IPv6 cannot move to another line, but devices can be told so at once. */
	failed = preferred->silent && !preferred->in_use;
	ruled = want_foreign_tables(wanted, router, family) || several ||
		failed;
	for_each_item(uplink, &router->uplinks) {
		const struct route *route = route_of(uplink, family);
		const uint32_t table = TABLE_UPLINK + uplink->number;

		if (!route->family || !plan_reaches(plan, &uplink->routed))
			continue;
		if (route->ours)
			want_route(wanted, *route, RT_TABLE_MAIN);
		if (ruled)
			want_route(wanted, *route, table);
		if (several)
			want_rule(wanted, (struct route_rule){
						  .family = family,
						  .priority = PRIORITY_MARKED,
						  .mark = uplink_mark(uplink),
						  .table = table });
		if (several && uplink->address.family)
			want_source_rule(wanted, PRIORITY_FROM_UPLINK,
					 &uplink->address, table);
	}
	if (ruled)
		want_rule(wanted,
			  (struct route_rule){
				  .family = family,
				  .priority = PRIORITY_OTHERWISE,
				  .table = failed ?
						   0 :
						   TABLE_UPLINK +
							   preferred->number });
	if (ruled)
		want_rule(wanted,
			  (struct route_rule){ .family = family,
					       .priority = PRIORITY_NEARBY,
					       .skip_default = true,
					       .table = RT_TABLE_MAIN });
}

struct description {
	char text[128];
};

static const char *family_name(int family)
{
	return family == AF_INET ? "IPv4" : "IPv6";
}

static struct description describe_route(const struct route *route)
{
	struct description out;
	const int used = snprintf(out.text, sizeof(out.text),
				  "the %s default route%s%s",
				  family_name(route->family),
				  route->gateway.family ? " via " : "",
				  address_format(&route->gateway).text);

	if (route->table != RT_TABLE_MAIN)
		snprintf(out.text + used, sizeof(out.text) - used,
			 " in table %u", route->table);
	return out;
}

static struct description describe_rule(const struct route_rule *rule)
{
	struct description out;

	snprintf(out.text, sizeof(out.text),
		 "%s routing rule %u, from %s to table %u",
		 family_name(rule->family), rule->priority,
		 rule->source.family ? address_format(&rule->source).text :
				       "all",
		 rule->table);
	return out;
}

static int converge_routes(struct plan *plan, const struct route_list *found,
			   const struct route_list *wanted)
{
	for_each_item(route, found)
		if (route->ours && !has_route(wanted, route) &&
		    plan_do(plan, route_delete(route), "remove %s",
			    describe_route(route).text))
			return -1;
	for_each_item(route, wanted)
		if (!has_route(found, route) &&
		    plan_do(plan, route_add(route), "add %s",
			    describe_route(route).text))
			return -1;
	return 0;
}

/*
 * Rules come in the order of their priority and go in the reverse, so that the
 * last, which catches everything, is never there without those that exempt.
 */
static int converge_rules(struct plan *plan,
			  const struct route_rule_list *found,
			  const struct route_rule_list *wanted)
{
	for (uint32_t priority = PRIORITY_NEARBY;
	     priority <= PRIORITY_OTHERWISE; priority++)
		for_each_item(rule, wanted)
			if (rule->priority == priority &&
			    !has_rule(found, rule) &&
			    plan_do(plan, route_rule_add(rule), "add %s",
				    describe_rule(rule).text))
				return -1;
	for (size_t i = found->count; i--;) {
		const struct route_rule *rule = &found->items[i];

		if (!has_rule(wanted, rule) &&
		    plan_do(plan, route_rule_delete(rule), "remove %s",
			    describe_rule(rule).text))
			return -1;
	}
	return 0;
}

int routing_converge(struct plan *plan, const struct router *router)
{
	struct routing wanted = { 0 };
	int err = -1;

	if (router_routes(router)) {
		want_family(&wanted, plan, router, AF_INET);
		want_family(&wanted, plan, router, AF_INET6);
	}
	if (!wanted.failed)
		err = converge_routes(plan, &router->routes, &wanted.routes) ?:
			      converge_rules(plan, &router->rules,
					     &wanted.rules);
	free(wanted.routes.items);
	free(wanted.rules.items);
	return err;
}
