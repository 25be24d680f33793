/* SPDX-License-Identifier: GPL-2.0 */
/* A packet that leaves is charged to each clock above it, and counted. */
#ifndef ROSTICK_SHAPER_CHARGE_H
#define ROSTICK_SHAPER_CHARGE_H

#include "fair.h"

/* On a full trunk, a WAN lane gets this many bytes for each local one. */
#define WAN_WEIGHT 8

static __always_inline void charge_sent(struct shaper *q, struct share *share,
					struct sk_buff *skb, u32 delay_us)
{
	u32 frames = packet_cb(skb)->frames, bytes = packet_cb(skb)->charge;
	u32 length = qdisc_pkt_len(skb);
	u32 wire = max_t(u32, length + frames * TRUNK_OVERHEAD, TRUNK_MPU);
	struct lane *lane = share->lane;
	struct host *host = share->host;
	enum direction way = lane->direction;
	ktime_t now = q->now;

	if (lane->ledger && unlikely(ledger_in_debt(lane->ledger)))
		ledger_collect(lane, now, bytes);
	pace_charge(&lane->pace, now, bytes);
	pace_charge(&q->trunk, now, wire);
	if (unlikely(host->capped)) {
		pace_charge(&host->own_cap->pace[way], now, bytes);
		pace_charge(&host->vlan_cap->pace[way], now, bytes);
	}
	/* Start-time fair queueing: a lane saves nothing up while it rests. */
	q->trunk_used = max(q->trunk_used, lane->trunk_used);
	lane->trunk_used =
		q->trunk_used + wire * (way == LOCAL ? WAN_WEIGHT : 1);

	tally_sent(&lane->tally, now, frames, length, bytes, delay_us);
	if (way != LOCAL)
		tally_sent(&host->tally[way], now, frames, length, bytes,
			   delay_us);
}

#endif
