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
 * DSCP changes the length of turns. Voice gains only on its own host's other
 * flows. Background has a round of its own that gets a small part of its host's
 * share, and a host with nothing else gets a small part of the lane.
 */
#ifndef ROSTICK_SHAPER_FAIR_H
#define ROSTICK_SHAPER_FAIR_H

#include "flow.h"
#include "hosts.h"

#define VOICE_WEIGHT 8
#define BACKGROUND_PART 16

static inline s32 flow_quantum(const struct flow *flow, const struct pace *pace)
{
	return pace->quantum * (flow->tier == TIER_VOICE ? VOICE_WEIGHT : 1);
}

static __always_inline void fair_offer_express(struct lane *lane,
					       struct flow *flow)
{
	const struct sk_buff *skb = skb_peek(&flow->packets);
	struct share *share = flow->share;

	if (skb && (s32)packet_cb(skb)->charge <= flow->turn.deficit &&
	    flow->tier != TIER_BACKGROUND && !flow->turn.express.next)
		ring_add(&share->express, &flow->turn.express);
	if (share->express.tail && !share->turn.express.next)
		ring_add(&lane->express, &share->turn.express);
}

/* @flow was empty, and has just been given a packet. */
static __always_inline void fair_wake(struct lane *lane, struct flow *flow,
				      const struct pace *pace, enum tier tier)
{
	struct share *share = flow->share;

	if (!share->turn.round.next) {
		share->turn.deficit = lane->slowest->quantum;
		ring_add(&lane->round, &share->turn.round);
		lane->hosts++;
	}
	if (flow_is_idle(flow)) {
		flow->tier = tier;
		flow->turn.deficit = flow_quantum(flow, pace);
		ring_add(tier == TIER_BACKGROUND ? &share->background :
						   &share->round,
			 &flow->turn.round);
	} else if (packet_cb(skb_peek(&flow->packets))->plain_ack) {
		/* A busy ACK stream waits its turn, and is thinned meanwhile. */
		return;
	}
	fair_offer_express(lane, flow);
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
static __always_inline struct flow *share_next(struct share *share,
					       const struct pace *pace)
{
	struct flow *flow = share_next_express(share);

	while (!flow) {
		struct ring *round = &share->round;
		struct flow *first;

		if (unlikely(share->background.tail) &&
		    (!round->tail || share->background_credit > 0))
			round = &share->background;
		first = ring_first(round, struct flow, turn.round);
		if (first->turn.deficit <= 0) {
			first->turn.deficit += flow_quantum(first, pace);
			ring_rotate(round);
		} else if (!first->turn.memory) {
			ring_pop(round);
		} else {
			flow = first;
		}
	}
	return flow;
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
		     host_ready_at(share->host, lane, true) > now))
			continue;
		flow = share_next_express(share);
		if (flow)
			return flow;
	}
	return NULL;
}

/* Take the first share out of the round, if a cap holds it back. */
static inline bool fair_park(struct lane *lane, struct share *share,
			     ktime_t now)
{
	ktime_t at = host_ready_at(share->host, lane, false);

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
		u32 quantum = lane->slowest->quantum;

		if (share->turn.deficit <= 0) {
			if (unlikely(share->background.tail) &&
			    !share->round.tail)
				quantum /= BACKGROUND_PART;
			share->turn.deficit += quantum;
			ring_rotate(&lane->round);
		} else if (!share->turn.memory) {
			ring_pop(&lane->round);
			lane->hosts--;
		} else if (likely(!share->host->capped) ||
			   !fair_park(lane, share, now)) {
			return share_next(share, host_pace(share->host, lane));
		}
	}
	return NULL;
}

static inline ktime_t fair_ready_at(const struct lane *lane)
{
	if (lane->express.tail)
		return lane->pace.next - lane->pace.horizon;
	if (lane->round.tail)
		return lane->pace.next;
	return max(lane->pace.next, lane->unpark_at);
}

static __always_inline void fair_charge(struct flow *flow, s32 bytes)
{
	struct share *share = flow->share;

	flow->turn.deficit -= bytes;
	share->turn.deficit -= bytes;
	if (likely(!share->background.tail || !share->round.tail))
		return;
	if (flow->tier == TIER_BACKGROUND)
		bytes *= 1 - BACKGROUND_PART;
	share->background_credit =
		min(share->background_credit + bytes, FRAME_BYTES);
}

#endif
