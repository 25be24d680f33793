/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROSTICK_ROUTER_CONVERGE_H
#define ROSTICK_ROUTER_CONVERGE_H

#include "router/plan.h"

/*
 * Bring the kernel and the helpers to @config, from whatever they are now. An
 * all-zero config removes the router. @router is left as they then are.
 */
int converge(struct plan *plan, struct router *router,
	     const struct config *config);

#endif
