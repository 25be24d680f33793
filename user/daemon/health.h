/* SPDX-License-Identifier: GPL-2.0 */
/* With several uplinks, ping through each, since a VLAN's carrier says nothing. */
#ifndef ROSTICK_DAEMON_HEALTH_H
#define ROSTICK_DAEMON_HEALTH_H

#include "router/router.h"

/*
 * Call after each pass over the router. @on_change is called when an uplink has
 * gone silent or come back, and the router should be read again.
 */
void health_update(const struct router *router, void (*on_change)(void));

#endif
