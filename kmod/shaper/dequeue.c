// SPDX-License-Identifier: GPL-2.0
/* Which lane sends next, and when; and what CoDel takes from it. */
#include "charge.h"

/* A flow that needs signals faster than this is not being slowed by them. */
#define RESPONSIVE_COUNT 16

/* The kernel would count an aggregate from a virtual card as no frames. */
static inline void count_sent(struct Qdisc *sch, const struct sk_buff *skb)
{
	_bstats_update(&sch->bstats, qdisc_pkt_len(skb),
		       packet_cb(skb)->frames);
}

static bool mark(const struct flow *flow, struct sk_buff *skb)
{
	const struct packet_cb *cb = packet_cb(skb);

	if (!packet_mark(skb, cb->ip_offset, cb->ip_words))
		return false;
	flow_count(flow, skb, ROSTICK_STAT_MARKS);
	return true;
}

static noinline void drop(struct shaper *q, struct flow *flow,
			  struct sk_buff *skb, int cause)
{
	const struct packet_cb *cb = packet_cb(skb);
	struct lane *lane = flow->share->lane;
	struct sk_buff *dropped = NULL;

	/*
	 * A download has crossed the line already, so its drops use the rate up.
	 * Charging for a flood's would only make the lane slower still.
	 */
	if (lane->direction == DOWN && cause == ROSTICK_STAT_DROPS_CODEL &&
	    (cb->tcp || flow->codel.count <= RESPONSIVE_COUNT)) {
		pace_charge(&lane->pace, q->now, cb->charge);
		fair_charge(flow, cb->charge);
	}
	flow_drop(q, flow, skb, cause, &dropped);
	kfree_skb(dropped);
}

/* The first packet of @flow that CoDel lets by. It never takes the last. */
static struct sk_buff *first_survivor(struct shaper *q, struct flow *flow)
{
	const struct pace *pace = share_pace(flow->share);

	for (;;) {
		struct sk_buff *skb = __skb_peek(&flow->packets);
		const struct packet_cb *cb = packet_cb(skb);
		u32 behind = flow->backlog - cb->charge;
		s64 delay = q->now - cb->arrived;

		/* A frame or so is no standing queue, however long it waits. */
		switch (codel_judge(&flow->codel, pace, q->now,
				    behind > FRAME_BYTES ? delay : 0)) {
		case CODEL_PASS:
			if (cb->l4s && behind && delay > pace->l4s_target)
				mark(flow, skb);
			return skb;
		case CODEL_SIGNAL:
			if (mark(flow, skb))
				return skb;
			drop(q, flow, skb, ROSTICK_STAT_DROPS_CODEL);
			break;
		case CODEL_OVERLOAD:
			drop(q, flow, skb, ROSTICK_STAT_DROPS_OVERLOAD);
		}
	}
}

/* NULL if the lane turns out to have nothing due; it then knows as much. */
static struct sk_buff *lane_dequeue(struct shaper *q, struct lane *lane)
{
	struct flow *flow = fair_next_express(lane, q->now);
	bool express = flow;
	struct sk_buff *skb;
	u32 delay;

	if (!flow && lane->pace.next <= q->now)
		flow = fair_next(lane, q->now);
	if (!flow)
		return NULL;
	skb = first_survivor(q, flow);
	delay = min_t(u64, q->now - packet_cb(skb)->arrived, U32_MAX);
	charge_sent(q, flow->share, skb, delay / 1000);
	fair_charge(flow, packet_cb(skb)->charge);
	count_sent(q->sch, skb);
	flow_remove(q, flow, skb);
	if (express)
		fair_offer_express(flow, true);
	return skb;
}

/* The due lane that has had least of the trunk; or else, when one will be. */
static struct lane *due_lane(const struct shaper *q, ktime_t *due_at)
{
	struct lane *best = NULL;

	for (u32 busy = q->busy; busy; busy &= busy - 1) {
		struct lane *lane = q->lanes[__ffs(busy)];
		ktime_t at = max(fair_ready_at(lane), q->trunk.next);

		if (at > q->now)
			*due_at = min(*due_at, at);
		else if (!best || lane->trunk_used < best->trunk_used)
			best = lane;
	}
	return best;
}

/* An old reading of the clock will do for sending, but not for sleeping. */
static noinline struct sk_buff *dequeue_busy(struct shaper *q)
{
	for (bool fresh = q->now_jiffies != jiffies;; fresh = true) {
		ktime_t due_at = KTIME_MAX;
		struct sk_buff *skb;
		struct lane *lane;

		if (fresh)
			read_clock(q);
		lane = due_lane(q, &due_at);
		skb = lane ? lane_dequeue(q, lane) : NULL;
		if (skb)
			return skb;
		if (lane)
			continue;
		due_at = max(due_at, q->now + BATCH_NS);
		if (hrtimer_is_queued(&q->watchdog.timer) &&
		    q->wake_at <= due_at)
			return NULL;
		if (fresh) {
			q->wake_at = due_at;
			qdisc_qstats_overlimit(q->sch);
			qdisc_watchdog_schedule_ns(&q->watchdog, due_at);
			return NULL;
		}
	}
}

struct sk_buff *shaper_dequeue(struct Qdisc *sch)
{
	struct shaper *q = qdisc_priv(sch);
	struct sk_buff *skb = __qdisc_dequeue_head(&sch->q);

	if (!skb)
		return q->busy ? dequeue_busy(q) : NULL;
	qdisc_qstats_backlog_dec(sch, skb);
	count_sent(sch, skb);
	return skb;
}
