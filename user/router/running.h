/* SPDX-License-Identifier: GPL-2.0 */
/* The router that is in force, for the verbs that only look at it. */
#ifndef ROSTICK_ROUTER_RUNNING_H
#define ROSTICK_ROUTER_RUNNING_H

#include "router/router.h"

/* Fills @config from the running one, or else from what the kernel shows. */
int running_read(struct router *router, struct config *config);

#endif
