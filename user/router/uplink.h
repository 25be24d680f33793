/* SPDX-License-Identifier: GPL-2.0 */
/* What each uplink has from its ISP, and which of them take new connections. */
#ifndef ROSTICK_ROUTER_UPLINK_H
#define ROSTICK_ROUTER_UPLINK_H

#include "router/router.h"

void uplinks_read(struct router *router);
/* The one that the router itself uses, or NULL if none has a route. */
const struct uplink *uplink_preferred(const struct router *router);
/* The one that asks its ISP for an IPv6 prefix, or NULL. */
const struct uplink *uplink_for_ipv6(const struct router *router);

/* The mark, under ROUTE_MARK_MASK, of the connections that use it. */
uint32_t uplink_mark(const struct uplink *uplink);
/* What to ping through it: those given, or else its gateway and name servers. */
struct server_list uplink_probe_targets(const struct uplink *uplink);
/* Tell later commands, and router_read(), what the probes found. */
int uplink_record_silence(uint16_t vlan, bool silent);

#endif
