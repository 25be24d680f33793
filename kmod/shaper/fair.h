/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Whose packet is next in a lane: deficit round robin between hosts, and again
 * between the flows of each.
 *
 * A flow whose next packet fits in what is left of its turn need not wait for
 * the turn to come round: it also joins an express queue, which is served
 * first. Its host does the same one level up, on a small overdraft. Light
 * flows therefore never wait, yet nobody gains, since only the round itself
 * refills a deficit. On a slow line a turn is shorter than a full frame, so
 * only small packets go express.
 *
 * DSCP weights the turns of a host's flows, so voice gains only on that host's
 * other traffic. A host with nothing but background has short turns itself.
 */
#ifndef ROSTICK_SHAPER_FAIR_H
#define ROSTICK_SHAPER_FAIR_H

#include "flow.h"
#include "hosts.h"

#define WEIGHT_BACKGROUND 1
#define WEIGHT_NORMAL 16
#define WEIGHT_VOICE 128
/*
 * From this rate up, a stream of ACKs waits for its host's turn, and is thinned
 * meanwhile. Below it, so long a wait would make the download come in bursts.
 */
#define PATIENT_ACK_RATE 3000000

/* The limit that binds a host in a lane, which its queues are tuned to. */
static inline const struct pace *share_pace(const struct share *share)
{
	const struct pace *pace = share->lane->slowest;
	enum direction way = share->lane->direction;

	if (likely(!share->host->capped))
		return pace;
	pace = pace_slower(pace, &share->host->own_cap->pace[way]);
	return pace_slower(pace, &share->host->vlan_cap->pace[way]);
}

/* When a host's caps next let it send. */
static inline ktime_t share_ready_at(const struct share *share, bool express)
{
	enum direction way = share->lane->direction;

	return max(pace_ready_at(&share->host->own_cap->pace[way], express),
		   pace_ready_at(&share->host->vlan_cap->pace[way], express));
}

static inline s32 flow_quantum(const struct flow *flow)
{
	return share_pace(flow->share)->quantum * flow->weight / WEIGHT_NORMAL;
}

static inline s32 share_quantum(const struct share *share)
{
	u32 quantum = share->lane->slowest->quantum;
	const struct flow *flow;

	if (!share->round.tail)
		return quantum;
	flow = ring_first(&share->round, struct flow, turn.round);
	if (flow->weight == WEIGHT_BACKGROUND &&
	    flow->turn.memory == share->turn.memory)
		return quantum / WEIGHT_NORMAL;
	return quantum;
}

/* A small packet may overdraw a turn by as much as a full one does anyway. */
static __always_inline void fair_offer_express(struct flow *flow, bool hurry)
{
	const struct sk_buff *skb = skb_peek(&flow->packets);
	s32 charge = skb ? packet_cb(skb)->charge : S32_MAX;
	s32 overdraft = charge <= SMALL_BYTES ? FRAME_BYTES : 0;
	struct share *share = flow->share;

	if (charge <= flow->turn.deficit + overdraft &&
	    flow->weight != WEIGHT_BACKGROUND && !flow->turn.express.next)
		ring_add(&share->express, &flow->turn.express);
	if (hurry && share->express.tail && !share->turn.express.next)
		ring_add(&share->lane->express, &share->turn.express);
}

/* @flow was empty, and has just been given a packet. */
static __always_inline void fair_wake(struct flow *flow)
{
	struct share *share = flow->share;
	struct lane *lane = share->lane;
	bool hurry = !packet_cb(__skb_peek(&flow->packets))->plain_ack ||
		     lane->pace.rate < PATIENT_ACK_RATE;

	if (!share->turn.round.next) {
		share->turn.deficit = lane->slowest->quantum;
		ring_add(&lane->round, &share->turn.round);
		lane->hosts++;
	}
	if (flow_is_idle(flow)) {
		flow->turn.deficit = flow_quantum(flow);
		ring_add(&share->round, &flow->turn.round);
		hurry = true;
	}
	fair_offer_express(flow, hurry);
}

static __always_inline struct flow *share_next_express(struct share *share)
{
	while (share->express.tail) {
		struct flow *flow =
			ring_first(&share->express, struct flow, turn.express);

		ring_pop(&share->express);
		if (flow->turn.memory)
			return flow;
	}
	return NULL;
}

/* @share holds a packet. */
static __always_inline struct flow *share_next(struct share *share)
{
	struct flow *flow = share_next_express(share);

	if (flow)
		return flow;
	for (;;) {
		flow = ring_first(&share->round, struct flow, turn.round);
		if (flow->turn.deficit <= 0) {
			flow->turn.deficit += flow_quantum(flow);
			ring_rotate(&share->round);
		} else if (!flow->turn.memory) {
			ring_pop(&share->round);
		} else {
			return flow;
		}
	}
}

static __always_inline struct flow *fair_next_express(struct lane *lane,
						      ktime_t now)
{
	while (lane->express.tail) {
		struct share *share =
			ring_first(&lane->express, struct share, turn.express);
		s32 overdraft = 2 * FRAME_BYTES + lane->slowest->burst;
		struct flow *flow;

		ring_pop(&lane->express);
		if (share->turn.deficit < -overdraft ||
		    (unlikely(share->host->capped) &&
		     share_ready_at(share, true) > now))
			continue;
		flow = share_next_express(share);
		if (flow)
			return flow;
	}
	return NULL;
}

/* Take the first share out of the round, if a cap holds it back. */
static inline bool fair_park(struct share *share, ktime_t now)
{
	ktime_t at = share_ready_at(share, false);
	struct lane *lane = share->lane;

	if (at <= now)
		return false;
	lane->unpark_at = lane->parked.tail ? min(lane->unpark_at, at) : at;
	ring_pop(&lane->round);
	ring_add(&lane->parked, &share->turn.round);
	return true;
}

/* NULL if every host that has packets is waiting for a cap. */
static __always_inline struct flow *fair_next(struct lane *lane, ktime_t now)
{
	if (unlikely(lane->parked.tail) && lane->unpark_at <= now)
		ring_prepend(&lane->round, &lane->parked);

	while (lane->round.tail) {
		struct share *share =
			ring_first(&lane->round, struct share, turn.round);

		if (share->turn.deficit <= 0) {
			share->turn.deficit += share_quantum(share);
			ring_rotate(&lane->round);
		} else if (!share->turn.memory) {
			ring_pop(&lane->round);
			lane->hosts--;
		} else if (likely(!share->host->capped) ||
			   !fair_park(share, now)) {
			return share_next(share);
		}
	}
	return NULL;
}

static inline ktime_t fair_ready_at(const struct lane *lane)
{
	if (lane->express.tail || lane->round.tail)
		return pace_ready_at(&lane->pace, lane->express.tail);
	return max(lane->pace.next, lane->unpark_at);
}

static inline void fair_charge(struct flow *flow, s32 bytes)
{
	flow->turn.deficit -= bytes;
	flow->share->turn.deficit -= bytes;
}

#endif
