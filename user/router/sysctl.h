/* SPDX-License-Identifier: GPL-2.0 */
/* Forwarding, and the settings that go with it. */
#ifndef ROSTICK_ROUTER_SYSCTL_H
#define ROSTICK_ROUTER_SYSCTL_H

#include "router/plan.h"

int sysctl_converge(struct plan *plan, const struct router *router);
/* If the config no longer routes, put back what was there before. */
int sysctl_restore(struct plan *plan, const struct router *router);
bool sysctl_forwards_ipv4(void);
bool sysctl_allows_ipv6(void);

#endif
