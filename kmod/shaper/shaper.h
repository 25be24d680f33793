/* SPDX-License-Identifier: GPL-2.0 */
/* The shaper's state. qdisc.c explains it. The qdisc lock guards all of it. */
#ifndef ROSTICK_SHAPER_SHAPER_H
#define ROSTICK_SHAPER_SHAPER_H

#include <linux/if_vlan.h>
#include <linux/netfilter.h>
#include <linux/vmalloc.h>
#include <net/pkt_sched.h>

#include "codel.h"
#include "ring.h"
#include "tally.h"

#define FLOW_BITS 12
#define MAX_LANES (1 + 2 * ROSTICK_MAX_UPLINKS)
/* On the trunk a frame also takes a tag, a checksum, a preamble and a gap. */
#define TRUNK_OVERHEAD 28
#define TRUNK_MPU 84

enum direction {
	DOWN,
	UP,
	LOCAL
};

/* A place in a round robin; fair.h. */
struct turn {
	struct link round, express;
	s32 deficit;
	u32 memory; /* taken by its packets */
};

struct flow {
	struct turn turn;
	struct sk_buff_head packets;
	struct share *share;
	struct codel codel;
	u32 backlog; /* line bytes */
	u32 weight; /* from the DSCP */
};

/* What one host has waiting in one lane. */
struct share {
	struct turn turn;
	struct ring express, round;
	u32 spare_users; /* a bit for each hash that is in @spare */
	struct host *host;
	struct lane *lane;
	struct flow spare; /* for flows that find the table full */
};

struct host {
	atomic64_t key; /* the stamp writes this and @seen without the lock */
	unsigned long seen;
	u64 owner; /* the key that the rest belongs to */
	bool capped;
	struct cap *own_cap, *vlan_cap; /* each may be shaper.no_cap */
	struct tally tally[LOCAL];
};

struct cap {
	u64 key; /* a host's key with only its MAC, or only its VLAN */
	struct pace pace[LOCAL + 1]; /* the local one never has a limit */
};

/* What an uplink carried that did not come through its download lane. */
struct ledger {
	atomic64_t arrived_bytes, arrived_frames; /* counted by the stamp */
	u64 known_bytes, known_frames; /* of those, what is accounted for */
	s64 strays; /* line time owed for traffic that went elsewhere */
	s64 own; /* and for traffic to the router itself */
	struct codel codel;
	u64 signals;
};

/* An uplink's settings. */
struct line {
	u64 ceiling[LOCAL];
	u16 vlan, overhead, mpu;
	u8 framing, ack_thinning;
	bool keep_mss, trust_dscp;
};

struct lane {
	struct pace pace;
	const struct pace *slowest; /* of its own and the trunk's */
	struct ring express, round;
	struct ring parked; /* shares that wait for a cap */
	ktime_t unpark_at;
	u64 trunk_used;
	u32 hosts; /* in @round and @parked */
	u32 frames, backlog;
	u32 bit; /* in shaper.busy */
	enum direction direction;
	bool thin_acks;
	u16 mss; /* what SYNs in this lane may offer, or 0 */
	struct line line;
	struct ledger *ledger; /* download lanes only */
	struct tally tally;
	struct share shares[ROSTICK_MAX_HOSTS];
};

struct tables {
	u32 tags[1 << FLOW_BITS];
	struct flow flows[1 << FLOW_BITS];
	struct host hosts[ROSTICK_MAX_HOSTS];
	struct cap caps[ROSTICK_MAX_CAPS];
	u8 uplink_of[VLAN_N_VID]; /* index + 1; read without the lock */
};

struct shaper {
	struct Qdisc *sch;
	struct tables *tables;
	ktime_t now; /* the last reading of the clock, */
	unsigned long now_jiffies; /* and when it was taken */
	ktime_t wake_at;
	u32 busy; /* lanes that hold packets */
	u32 memory, memory_limit, memory_peak;
	u32 seed;
	u16 wan_stamp;
	struct pace trunk;
	u64 trunk_used;
	/* The local lane, then two for each uplink that there has ever been. */
	struct lane *lanes[MAX_LANES];
	u32 uplink_count, cap_count;
	struct cap no_cap;
	struct ledger ledgers[ROSTICK_MAX_UPLINKS];
	struct qdisc_watchdog watchdog;
	struct nf_hook_ops hooks[2];
	bool hooked;
};

/* Anyone with a user namespace can make a qdisc, so its memory is accounted. */
#define table_alloc(size) __vmalloc(size, GFP_KERNEL_ACCOUNT | __GFP_ZERO)
#define uplink_lane(q, uplink, way) ((q)->lanes[1 + 2 * (uplink) + (way)])

static inline void read_clock(struct shaper *q)
{
	q->now = ktime_get();
	q->now_jiffies = jiffies;
}

/* This much of what the stamp counted has turned up. */
static inline void ledger_know(struct ledger *ledger, u32 frames, u32 bytes)
{
	ledger->known_frames += frames;
	ledger->known_bytes += bytes;
}

static inline bool ledger_in_debt(const struct ledger *ledger)
{
	return ledger->own || ledger->strays > 0 ||
	       atomic64_read(&ledger->arrived_frames) != ledger->known_frames;
}

int shaper_enqueue(struct sk_buff *skb, struct Qdisc *sch,
		   struct sk_buff **to_free);
struct sk_buff *shaper_dequeue(struct Qdisc *sch);
int shaper_configure(struct Qdisc *sch, struct nlattr *options,
		     struct netlink_ext_ack *extack);
int shaper_dump(struct Qdisc *sch, struct sk_buff *skb);
int shaper_dump_stats(struct Qdisc *sch, struct gnet_dump *dump);
extern const struct Qdisc_class_ops shaper_class_ops;

int stamp_start(struct shaper *q, struct netlink_ext_ack *extack);
void stamp_stop(struct shaper *q);
void ledger_collect(struct lane *lane, ktime_t now, u32 sent_bytes);
enum codel_verdict ledger_own(struct lane *lane, const struct sk_buff *skb);
void overflow_shed(struct shaper *q, u32 limit, struct sk_buff **to_free);
bool ack_is_plain(struct sk_buff *skb);
bool ack_supersedes(const struct sk_buff *skb, const struct sk_buff *older);
void syn_lower_mss(struct sk_buff *skb, u16 mss);

#endif
