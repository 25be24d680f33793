/* SPDX-License-Identifier: GPL-2.0 */
/* The shaper's state. qdisc.c explains it. The qdisc lock guards all of it. */
#ifndef ROSTICK_SHAPER_SHAPER_H
#define ROSTICK_SHAPER_SHAPER_H

#include <linux/if_vlan.h>
#include <linux/netfilter.h>
#include <net/pkt_sched.h>

#include "codel.h"
#include "ring.h"
#include "tally.h"

#define FLOW_BITS 12
#define FLOW_WAYS 8
#define MAX_LANES (1 + 2 * ROSTICK_MAX_UPLINKS)

enum direction {
	DOWN,
	UP,
	LOCAL
};

enum tier {
	TIER_NORMAL,
	TIER_VOICE,
	TIER_BACKGROUND
};

/* A place in a round robin; fair.h. */
struct turn {
	struct link round;
	struct link express;
	s32 deficit;
	u32 memory; /* taken by its packets */
};

struct flow {
	struct turn turn;
	struct sk_buff_head packets;
	struct share *share;
	struct codel codel;
	u32 backlog; /* line bytes */
	enum tier tier;
};

/* What one host has waiting in one lane. */
struct share {
	struct turn turn;
	struct ring express;
	struct ring round;
	struct ring background;
	s32 background_credit;
	u32 spare_users; /* a bit for each hash that is in @spare */
	struct host *host;
	struct flow spare; /* for flows that find the table full */
};

struct host {
	/* The stamp writes these two without the lock. */
	atomic64_t key;
	unsigned long seen;
	u64 owner; /* the key that the rest belongs to */
	bool capped;
	struct pace *caps[LOCAL + 1][2]; /* the device's and its VLAN's */
	struct tally tally[LOCAL];
};

struct cap {
	u64 key; /* a host's key with only its MAC, or only its VLAN */
	struct pace pace[LOCAL];
};

/* What an uplink carried that did not come through its download lane. */
struct ledger {
	atomic64_t arrived_bytes; /* counted by the stamp */
	atomic64_t arrived_frames;
	u64 known_bytes; /* of those, what has been accounted for */
	u64 known_frames;
	s64 strays; /* line time owed for traffic that went elsewhere */
	s64 own; /* and for traffic to the router itself */
	struct codel codel;
	u64 signals;
};

struct uplink {
	u64 ceiling[LOCAL];
	u16 vlan;
	u16 overhead;
	u16 mpu;
	u8 framing;
	u8 ack_thinning;
	bool keep_mss;
	bool trust_dscp;
};

struct lane {
	struct pace pace;
	const struct pace *slowest; /* of its own and the trunk's */
	struct ring express;
	struct ring round;
	struct ring parked; /* shares that wait for a cap */
	ktime_t unpark_at;
	u64 trunk_used;
	u32 hosts; /* in @round and @parked */
	u32 frames;
	u32 backlog;
	u32 bit; /* in shaper.busy */
	enum direction direction;
	bool thin_acks;
	u16 mss; /* what SYNs in this lane may offer, or 0 */
	const struct uplink *uplink;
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
	u32 memory;
	u32 memory_limit;
	u32 memory_peak;
	u32 seed;
	u16 wan_stamp;
	struct pace trunk;
	u64 trunk_used;
	/* The local lane, then two for each uplink that there has ever been. */
	struct lane *lanes[MAX_LANES];
	u32 uplink_count;
	u32 cap_count;
	struct uplink uplinks[ROSTICK_MAX_UPLINKS];
	struct ledger ledgers[ROSTICK_MAX_UPLINKS];
	struct qdisc_watchdog watchdog;
	struct nf_hook_ops hooks[2];
	bool hooked;
};

#define uplink_lane(q, uplink, direction) \
	((q)->lanes[1 + 2 * (uplink) + (direction)])

int shaper_configure(struct Qdisc *sch, struct nlattr *options,
		     struct netlink_ext_ack *extack);
int shaper_dump(struct Qdisc *sch, struct sk_buff *skb);
int shaper_dump_stats(struct Qdisc *sch, struct gnet_dump *dump);
extern const struct Qdisc_class_ops shaper_class_ops;

void overflow_shed(struct shaper *q, struct sk_buff **to_free);

#endif
