/* SPDX-License-Identifier: GPL-2.0 */
/* Where a packet came in, as written in skb->tc_index. */
#ifndef ROSTICK_SHAPER_STAMP_H
#define ROSTICK_SHAPER_STAMP_H

#include "hosts.h"

#define STAMP_KIND GENMASK(15, 14)
#define STAMP_LAN BIT(15) /* and the host's index */
#define STAMP_WAN \
	STAMP_KIND /* and the trunk's ifindex, and the uplink's index */

int stamp_start(struct shaper *q);
void stamp_stop(struct shaper *q);

/* Anyone may have written tc_index, so both of these bound what they read. */
static inline u32 stamp_host(const struct sk_buff *skb)
{
	if ((skb->tc_index & STAMP_KIND) != STAMP_LAN)
		return HOST_ROUTER;
	return skb->tc_index % ROSTICK_MAX_HOSTS;
}

/* NULL unless @skb came from one of this trunk's uplinks. */
static inline struct lane *stamp_lane(const struct shaper *q,
				      const struct sk_buff *skb)
{
	u32 uplink = skb->tc_index ^ q->wan_stamp;

	return uplink < q->uplink_count ? uplink_lane(q, uplink, DOWN) : NULL;
}

#endif
