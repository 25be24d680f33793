// SPDX-License-Identifier: GPL-2.0
/*
 * rostick: the root qdisc of a router with one port.
 *
 * On such a router, uploads and downloads both leave by the trunk. One qdisc
 * can therefore shape both, with no IFB, behind the flowtable, and knowing
 * which device of the house each packet belongs to.
 *
 * A packet is stamped with its origin as it arrives (stamp.c), and on its way
 * out falls into a lane: an uplink's upload if it leaves on that WAN's VLAN,
 * its download if it came from there, and otherwise the local lane. Each lane
 * has a virtual clock (pace.h) that is charged what the line spends on a packet
 * (packet.h). The lanes share one more clock, the trunk's.
 *
 * Within a lane hosts take turns, and within a host its flows (fair.h), each in
 * a queue of its own (flow.h) that CoDel keeps short (codel.h). A download lane
 * also makes room for what crossed the line but went elsewhere (ledger.c).
 * Every threshold follows from the rate, so rates are all that a user sets.
 *
 * It is cheap because of what it leaves out. Headers are read once. Aggregates
 * stay whole while they are short on the wire. The clock is read once for each
 * arrival and each batch, and the one timer runs only while packets wait. What
 * every packet goes through is in headers, and compiles into this file.
 */
#include <linux/if_arp.h>
#include <linux/module.h>
#include <linux/vmalloc.h>

#include "compat.h"
#include "fair.h"
#include "ledger.h"
#include "stamp.h"
#include "tcp.h"

/* On the trunk a frame also takes a tag, a checksum, a preamble and a gap. */
#define TRUNK_OVERHEAD 28
#define TRUNK_MPU 84
/* On a full trunk, a WAN lane gets this many bytes for each local one. */
#define WAN_WEIGHT 8
/* A flow that needs signals faster than this is not being slowed by them. */
#define RESPONSIVE_COUNT 16

static __always_inline void read_clock(struct shaper *q)
{
	q->now = ktime_get();
	q->now_jiffies = jiffies;
}

static __always_inline struct share *classify(struct shaper *q,
					      const struct sk_buff *skb,
					      u16 vlan, struct lane **lane)
{
	u32 uplink = q->tables->uplink_of[vlan];
	struct share *share;

	if (uplink) {
		*lane = uplink_lane(q, uplink - 1, UP);
		share = &(*lane)->shares[stamp_host(skb)];
	} else {
		*lane = stamp_lane(q, skb) ?: q->lanes[0];
		share = &(*lane)->shares[host_index(q, skb->data, vlan)];
	}
	if (unlikely(share->host->owner != atomic64_read(&share->host->key)))
		host_adopt(q, share->host);
	return share;
}

static __always_inline void admit(struct shaper *q, struct lane *lane,
				  struct flow *flow, struct sk_buff *skb,
				  enum tier tier, struct sk_buff **to_free)
{
	struct sk_buff *last = skb_peek_tail(&flow->packets);
	struct packet_cb *cb = packet_cb(skb);

	if (cb->tcp && unlikely(lane->mss))
		syn_lower_mss(skb, lane->mss);
	if (cb->tcp && lane->thin_acks)
		cb->plain_ack = ack_is_plain(skb);
	cb->arrived = q->now;
	/* The stamp is spent, and one transmit queue keeps the order we choose. */
	skb->tc_index = 0;
	skb_set_queue_mapping(skb, 0);

	flow_push(q, lane, flow, skb);
	if (!last)
		fair_wake(lane, flow, host_pace(flow->share->host, lane), tier);
	else if (cb->plain_ack && packet_cb(last)->plain_ack &&
		 ack_supersedes(skb, last))
		flow_drop(q, lane, flow, last, ROSTICK_STAT_ACKS_THINNED,
			  to_free);
}

/* Returns a NET_XMIT code, or -EMSGSIZE if @skb must be split first. */
static int enqueue_whole(struct shaper *q, struct sk_buff *skb,
			 struct sk_buff **to_free)
{
	struct packet_cb *cb = packet_cb(skb);
	struct packet packet;
	struct share *share;
	struct lane *lane;
	struct flow *flow;
	u32 backlog;

	if (unlikely(!packet_pull(skb, ETH_HLEN)))
		return qdisc_drop(skb, q->sch, to_free);
	packet = packet_parse(skb);
	share = classify(q, skb, packet.vlan, &lane);
	cb->charge = packet_charge(skb, lane->uplink);
	if (cb->frames > 1 && cb->charge > host_pace(share->host, lane)->burst)
		return -EMSGSIZE;
	if (lane->ledger) {
		ledger_know(lane->ledger, cb->frames, skb->len - cb->ip_offset);
		if (!lane->uplink->trust_dscp)
			packet.dsfield = 0;
	}
	flow = flow_find(q->tables, share, packet_hash(skb, packet, q->seed));
	admit(q, lane, flow, skb, packet_tier(packet), to_free);

	backlog = flow->backlog;
	if (unlikely(q->memory > q->memory_limit))
		overflow_shed(q, to_free);
	q->memory_peak = max(q->memory_peak, q->memory);
	return flow->backlog < backlog ? NET_XMIT_CN : NET_XMIT_SUCCESS;
}

static noinline int enqueue_split(struct shaper *q, struct sk_buff *skb,
				  struct sk_buff **to_free)
{
	netdev_features_t features = netif_skb_features(skb);
	struct sk_buff *segments, *segment, *next;
	struct lane *lane = stamp_lane(q, skb);
	int result = NET_XMIT_SUCCESS;
	u32 repeated = -skb->len;

	segments = skb_gso_segment(skb, features & ~NETIF_F_GSO_MASK);
	if (IS_ERR_OR_NULL(segments))
		return qdisc_drop(skb, q->sch, to_free);
	/* With a frag list, @skb is itself the first segment, and held twice. */
	consume_skb(skb);

	skb_list_walk_safe(segments, segment, next) {
		skb_mark_not_on_list(segment);
		qdisc_skb_cb(segment)->pkt_len = segment->len;
		qdisc_skb_set_segs(segment, 1);
		repeated += segment->len - (next ? ETH_HLEN : 0);
		result = enqueue_whole(q, segment, to_free);
		if (result < 0)
			result = qdisc_drop(segment, q->sch, to_free);
	}
	/* The stamp counted the headers only once. */
	if (lane)
		lane->ledger->known_bytes -= (s32)repeated;
	return result;
}

static int shaper_enqueue(struct sk_buff *skb, struct Qdisc *sch,
			  struct sk_buff **to_free)
{
	struct shaper *q = qdisc_priv(sch);
	int result;

	read_clock(q);
	result = enqueue_whole(q, skb, to_free);
	return likely(result >= 0) ? result : enqueue_split(q, skb, to_free);
}

static inline bool mark(struct lane *lane, const struct flow *flow,
			struct sk_buff *skb)
{
	const struct packet_cb *cb = packet_cb(skb);

	if (!packet_mark(skb, cb->ip_offset, cb->ip_version))
		return false;
	flow_count(lane, flow, skb, ROSTICK_STAT_MARKS);
	return true;
}

static noinline void drop_first(struct shaper *q, struct lane *lane,
				struct flow *flow, enum codel_verdict verdict)
{
	struct sk_buff *skb = skb_peek(&flow->packets), *dropped = NULL;
	const struct packet_cb *cb = packet_cb(skb);

	/*
	 * A download has crossed the line already, so its drops use the rate up.
	 * Charging for a flood's would only make the lane slower still.
	 */
	if (lane->direction == DOWN && verdict == CODEL_SIGNAL &&
	    (cb->tcp || flow->codel.count <= RESPONSIVE_COUNT))
		pace_charge(&lane->pace, q->now, cb->charge);
	flow_drop(q, lane, flow, skb,
		  verdict == CODEL_SIGNAL ? ROSTICK_STAT_DROPS_CODEL :
					    ROSTICK_STAT_DROPS_OVERLOAD,
		  &dropped);
	kfree_skb(dropped);
}

/* The first packet of @flow that CoDel lets by. It never takes the last. */
static __always_inline struct sk_buff *
first_survivor(struct shaper *q, struct lane *lane, struct flow *flow)
{
	const struct pace *pace = host_pace(flow->share->host, lane);

	for (;;) {
		struct sk_buff *skb = __skb_peek(&flow->packets);
		const struct packet_cb *cb = packet_cb(skb);
		u32 behind = flow->backlog - cb->charge;
		s64 delay = q->now - cb->arrived;
		enum codel_verdict verdict;

		/* A frame or so is no standing queue, however long it waits. */
		verdict = codel_judge(&flow->codel, pace, q->now,
				      behind > FRAME_BYTES ? delay : 0);
		if (likely(verdict == CODEL_PASS)) {
			if (unlikely(cb->l4s) && behind &&
			    delay > pace->l4s_target)
				mark(lane, flow, skb);
			return skb;
		}
		if (verdict == CODEL_SIGNAL && mark(lane, flow, skb))
			return skb;
		drop_first(q, lane, flow, verdict);
	}
}

static __always_inline void charge(struct shaper *q, struct lane *lane,
				   struct flow *flow, const struct sk_buff *skb)
{
	const struct packet_cb *cb = packet_cb(skb);
	u32 length = qdisc_pkt_len(skb), frames = cb->frames,
	    bytes = cb->charge;
	u32 wire = max_t(u32, length + frames * TRUNK_OVERHEAD, TRUNK_MPU);
	struct host *host = flow->share->host;
	ktime_t now = q->now;
	u32 delay_us = (u32)min_t(u64, now - cb->arrived, U32_MAX) / 1000;

	if (lane->ledger && unlikely(!ledger_is_clear(lane->ledger)))
		ledger_collect(lane, now, bytes);
	pace_charge(&lane->pace, now, bytes);
	pace_charge(&q->trunk, now, wire);
	if (unlikely(host->capped))
		host_charge(host, lane, now, bytes);
	fair_charge(flow, bytes);

	/* Start-time fair queueing: a lane saves nothing up while it rests. */
	q->trunk_used = max(q->trunk_used, lane->trunk_used);
	lane->trunk_used = q->trunk_used +
			   wire * (lane->direction == LOCAL ? WAN_WEIGHT : 1);

	_bstats_update(&q->sch->bstats, length, frames);
	tally_sent(&lane->tally, now, frames, length, bytes, delay_us);
	if (lane->direction != LOCAL)
		tally_sent(&host->tally[lane->direction], now, frames, length,
			   bytes, delay_us);
}

/* NULL if the lane turns out to have nothing due; it then knows as much. */
static __always_inline struct sk_buff *lane_dequeue(struct shaper *q,
						    struct lane *lane)
{
	struct flow *flow = fair_next_express(lane, q->now);
	bool express = flow;
	struct sk_buff *skb;

	if (!flow && lane->pace.next <= q->now)
		flow = fair_next(lane, q->now);
	if (!flow)
		return NULL;
	skb = first_survivor(q, lane, flow);
	charge(q, lane, flow, skb);
	flow_remove(q, lane, flow, skb);
	if (express)
		fair_offer_express(lane, flow);
	return skb;
}

/* The due lane that has had least of the trunk; or else, when one will be. */
static __always_inline struct lane *due_lane(const struct shaper *q,
					     ktime_t *due_at)
{
	struct lane *best = NULL;
	ktime_t soonest = KTIME_MAX;

	for (u32 busy = q->busy; busy; busy &= busy - 1) {
		struct lane *lane = q->lanes[__ffs(busy)];
		ktime_t at = max(fair_ready_at(lane), q->trunk.next);

		if (at > q->now)
			soonest = min(soonest, at);
		else if (!best || lane->trunk_used < best->trunk_used)
			best = lane;
	}
	*due_at = soonest;
	return best;
}

static noinline struct sk_buff *dequeue_busy(struct shaper *q)
{
	bool fresh = q->now_jiffies != jiffies;

	if (fresh)
		read_clock(q);
	for (;;) {
		ktime_t due_at;
		struct lane *lane = due_lane(q, &due_at);
		struct sk_buff *skb;

		if (lane) {
			skb = lane_dequeue(q, lane);
			if (skb)
				return skb;
			continue;
		}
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
		read_clock(q);
		fresh = true;
	}
}

static struct sk_buff *shaper_dequeue(struct Qdisc *sch)
{
	struct shaper *q = qdisc_priv(sch);

	return q->busy ? dequeue_busy(q) : NULL;
}

/* Overflow with no room at all empties every queue, and counts the loss. */
static void shaper_reset(struct Qdisc *sch)
{
	struct shaper *q = qdisc_priv(sch);
	struct sk_buff *dropped = NULL;
	u32 limit = q->memory_limit;

	qdisc_watchdog_cancel(&q->watchdog);
	q->memory_limit = 0;
	overflow_shed(q, &dropped);
	q->memory_limit = limit;
	kfree_skb_list(dropped);
}

static int shaper_init(struct Qdisc *sch, struct nlattr *options,
		       struct netlink_ext_ack *extack)
{
	struct shaper *q = qdisc_priv(sch);
	int err;

	q->sch = sch;
	qdisc_watchdog_init(&q->watchdog, sch);
	if (sch->parent != TC_H_ROOT || qdisc_dev(sch)->type != ARPHRD_ETHER) {
		NL_SET_ERR_MSG(
			extack,
			"rostick must be the root qdisc of an Ethernet port");
		return -EOPNOTSUPP;
	}
	q->tables =
		__vmalloc(sizeof(*q->tables), GFP_KERNEL_ACCOUNT | __GFP_ZERO);
	if (!q->tables)
		return -ENOMEM;
	for (u32 i = 0; i < ARRAY_SIZE(q->tables->flows); i++)
		__skb_queue_head_init(&q->tables->flows[i].packets);
	q->seed = get_random_u32();
	q->memory_limit = ROSTICK_DEFAULT_MEMORY;
	sch->flags |= TCQ_F_ONETXQUEUE;

	err = shaper_configure(sch, options, extack);
	if (err)
		return err;
	err = stamp_start(q);
	if (err == -EOPNOTSUPP)
		NL_SET_ERR_MSG(
			extack,
			"rostick needs a kernel with CONFIG_NETFILTER_INGRESS");
	return err;
}

static void shaper_destroy(struct Qdisc *sch)
{
	struct shaper *q = qdisc_priv(sch);

	stamp_stop(q);
	qdisc_watchdog_cancel(&q->watchdog);
	for (u32 i = 0; i < MAX_LANES; i++)
		vfree(q->lanes[i]);
	vfree(q->tables);
}

static struct Qdisc_ops shaper_ops __read_mostly = {
	.id = ROSTICK_QDISC_KIND,
	.cl_ops = &shaper_class_ops,
	.priv_size = sizeof(struct shaper),
	.enqueue = shaper_enqueue,
	.dequeue = shaper_dequeue,
	.peek = qdisc_peek_dequeued,
	.init = shaper_init,
	.reset = shaper_reset,
	.destroy = shaper_destroy,
	.change = shaper_configure,
	.dump = shaper_dump,
	.dump_stats = shaper_dump_stats,
	.owner = THIS_MODULE,
};

module_driver(shaper_ops, register_qdisc, unregister_qdisc);

MODULE_ALIAS("net-sch-" ROSTICK_QDISC_KIND);
MODULE_DESCRIPTION("Shaper for a router with one port");
MODULE_LICENSE("GPL");
