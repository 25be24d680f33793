/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's own shapers, for when rostick's module is missing. */
#ifndef ROSTICK_NET_STOCK_QDISC_H
#define ROSTICK_NET_STOCK_QDISC_H

#include <stdbool.h>

#include "config/framing.h"

struct stock_lane {
	uint64_t rate; /* bits per second; 0 for fair queueing alone */
	struct framing framing;
	bool download;
};

/* Each attaches a root qdisc. errno is ENOENT if the kernel lacks it. */
int stock_qdisc_add_cake(int link, const struct stock_lane *lane);
int stock_qdisc_add_htb(int link, const struct stock_lane *lane);

/*
 * Pass the untagged frames that @link receives, or sends, through the qdisc of
 * the IFB device @ifb. Deleting the link's TC_H_INGRESS qdisc ends both.
 */
int stock_qdisc_redirect(int link, bool received, int ifb);

#endif
