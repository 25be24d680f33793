/* SPDX-License-Identifier: GPL-2.0 */
/* The controller's probes: timestamps where a target gives them, else echoes. */
#ifndef ROSTICK_ADAPT_SCOUT_H
#define ROSTICK_ADAPT_SCOUT_H

#include "adapt/delay.h"
#include "bloat/prober.h"
#include "config/address.h"

struct scout_target {
	int echo, stamp; /* the prober's numbers; @stamp is -1 for IPv6 */
	unsigned int probes;
	unsigned int stamps_allowed; /* before one must be answered */
};

/* All zeros is closed. */
struct scout {
	struct prober *prober;
	struct scout_target targets[DELAY_TARGETS_MAX];
};

/* Describes the targets in @delay. Call scout_close() even if this fails. */
int scout_open(struct scout *scout, const struct egress *egress,
	       const struct address *addresses, int count, struct delay *delay);
void scout_close(struct scout *scout);

void scout_send(struct scout *scout, int number);
/* For when prober_fd() is readable. */
void scout_receive(struct scout *scout, struct delay *delay);

#endif
