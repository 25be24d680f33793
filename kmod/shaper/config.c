// SPDX-License-Identifier: GPL-2.0
/* A request is checked in full, then takes effect at once or not at all. */
#include "hosts.h"

/* With this much more down than up, ACKs would take a quarter of the upload. */
#define CROWDED_RATIO 8
/* An upload frame should take no longer than this, if it can be helped. */
#define SLOW_FRAME_MS 10
#define MIN_MSS 536
#define FULL_MSS 1400

#define refuse(extack, text) (({ NL_SET_ERR_MSG(extack, text); }), -EINVAL)

static const struct nla_policy uplink_policy[ROSTICK_UPLINK_MAX + 1] = {
	[ROSTICK_UPLINK_VLAN] = { .type = NLA_U16 },
	[ROSTICK_UPLINK_DOWN] = { .type = NLA_U64 },
	[ROSTICK_UPLINK_UP] = { .type = NLA_U64 },
	[ROSTICK_UPLINK_OVERHEAD] = { .type = NLA_U16 },
	[ROSTICK_UPLINK_MPU] = { .type = NLA_U16 },
	[ROSTICK_UPLINK_FRAMING] = NLA_POLICY_MAX(NLA_U8, ROSTICK_FRAMING_PTM),
	[ROSTICK_UPLINK_ACK_THINNING] =
		NLA_POLICY_MAX(NLA_U8, ROSTICK_ACK_THINNING_OFF),
	[ROSTICK_UPLINK_KEEP_MSS] = { .type = NLA_FLAG },
	[ROSTICK_UPLINK_TRUST_DSCP] = { .type = NLA_FLAG },
};

static const struct nla_policy cap_policy[ROSTICK_CAP_MAX + 1] = {
	[ROSTICK_CAP_VLAN] = { .type = NLA_U16 },
	[ROSTICK_CAP_MAC] = NLA_POLICY_ETH_ADDR,
	[ROSTICK_CAP_DOWN] = { .type = NLA_U64 },
	[ROSTICK_CAP_UP] = { .type = NLA_U64 },
};

static const struct nla_policy options_policy[TCA_ROSTICK_MAX + 1] = {
	[TCA_ROSTICK_TRUNK_RATE] = { .type = NLA_U64 },
	[TCA_ROSTICK_MEMORY] = { .type = NLA_U32 },
	[TCA_ROSTICK_UPLINKS] = NLA_POLICY_NESTED_ARRAY(uplink_policy),
	[TCA_ROSTICK_CAPS] = NLA_POLICY_NESTED_ARRAY(cap_policy),
	[TCA_ROSTICK_ADAPT] = NLA_POLICY_NESTED(uplink_policy),
};

/* The number in @nest, whose policy has seen to its size. */
static u64 number(const struct nlattr *nest, int type, u64 fallback)
{
	const struct nlattr *attr = nla_find_nested(nest, type);

	if (!attr)
		return fallback;
	if (nla_len(attr) == sizeof(u64))
		return nla_get_u64(attr);
	return nla_len(attr) == sizeof(u16) ? nla_get_u16(attr) :
					      nla_get_u8(attr);
}

/* Also reads the VLAN and the rates of a cap. */
static struct line read_line(const struct nlattr *entry)
{
	bool plain = !nla_find_nested(entry, ROSTICK_UPLINK_OVERHEAD);

	return (struct line){
		.vlan = number(entry, ROSTICK_UPLINK_VLAN, 0),
		.ceiling[DOWN] = number(entry, ROSTICK_UPLINK_DOWN, 0),
		.ceiling[UP] = number(entry, ROSTICK_UPLINK_UP, 0),
		.overhead = number(entry, ROSTICK_UPLINK_OVERHEAD,
				   ROSTICK_DEFAULT_OVERHEAD),
		.mpu = number(entry, ROSTICK_UPLINK_MPU,
			      plain ? ROSTICK_DEFAULT_MPU : 0),
		.framing = number(entry, ROSTICK_UPLINK_FRAMING, 0),
		.ack_thinning = number(entry, ROSTICK_UPLINK_ACK_THINNING, 0),
		.keep_mss = nla_find_nested(entry, ROSTICK_UPLINK_KEEP_MSS),
		.trust_dscp = nla_find_nested(entry, ROSTICK_UPLINK_TRUST_DSCP),
	};
}

/* 0 unless @entry names either a VLAN or one device. */
static u64 read_key(const struct nlattr *entry)
{
	const struct nlattr *mac = nla_find_nested(entry, ROSTICK_CAP_MAC);
	u32 vlan = number(entry, ROSTICK_CAP_VLAN, U32_MAX);

	if (mac && vlan == U32_MAX && is_valid_ether_addr(nla_data(mac)))
		return key_of_mac(nla_data(mac));
	return !mac && vlan <= ROSTICK_MAX_VLAN ? key_of_vlan(vlan) : 0;
}

static int check_rate(u64 rate, struct netlink_ext_ack *ack)
{
	if (rate && (rate < ROSTICK_MIN_RATE || rate > ROSTICK_MAX_RATE))
		return refuse(ack, "rates go from 64 kbit/s to 100 Gbit/s");
	return 0;
}

static int check_entry(const struct nlattr *entry, struct netlink_ext_ack *ack)
{
	struct line line = read_line(entry);

	if (!read_key(entry))
		return refuse(ack, "name a VLAN up to 4094, or one device");
	if (max(line.overhead, line.mpu) > ROSTICK_MAX_OVERHEAD)
		return refuse(ack, "overhead and mpu go up to 256 bytes");
	return check_rate(line.ceiling[DOWN], ack) ?:
		       check_rate(line.ceiling[UP], ack);
}

/* Returns the number of entries, or an error. */
static int check_list(const struct nlattr *list, int most,
		      struct netlink_ext_ack *ack)
{
	const struct nlattr *entry, *other;
	int left, others_left, count = 0;

	if (!list)
		return 0;
	nla_for_each_nested(entry, list, left) {
		if (count++ == most)
			return refuse(ack, "the most is 8 uplinks, 256 caps");
		if (check_entry(entry, ack))
			return -EINVAL;
		nla_for_each_nested(other, list, others_left)
			if (other < entry && read_key(other) == read_key(entry))
				return refuse(ack, "a VLAN or MAC comes twice");
	}
	return count;
}

/* Returns the number of uplinks in the request, or an error. */
static int check_request(const struct shaper *q, struct nlattr **tb,
			 struct netlink_ext_ack *ack)
{
	const struct nlattr *trunk = tb[TCA_ROSTICK_TRUNK_RATE];
	const struct nlattr *memory = tb[TCA_ROSTICK_MEMORY];
	const struct nlattr *adapt = tb[TCA_ROSTICK_ADAPT];

	if (memory && (nla_get_u32(memory) < ROSTICK_MIN_MEMORY ||
		       nla_get_u32(memory) > ROSTICK_MAX_MEMORY))
		return refuse(ack, "memory goes from 256 KiB to 256 MiB");
	if ((trunk && check_rate(nla_get_u64(trunk), ack)) ||
	    (adapt && check_entry(adapt, ack)) ||
	    check_list(tb[TCA_ROSTICK_CAPS], ROSTICK_MAX_CAPS, ack) < 0)
		return -EINVAL;
	if (adapt && (tb[TCA_ROSTICK_UPLINKS] ||
		      !q->tables->uplink_of[read_line(adapt).vlan]))
		return refuse(ack, "only an existing uplink can adapt");
	return check_list(tb[TCA_ROSTICK_UPLINKS], ROSTICK_MAX_UPLINKS, ack);
}

/* No packet can reach the lane until its uplink is set, under the lock. */
static int add_lane(struct shaper *q, u32 index)
{
	struct lane *lane = table_alloc(sizeof(*lane));

	if (!lane)
		return -ENOMEM;
	lane->bit = BIT(index);
	lane->direction = index ? (index - 1) % 2 : LOCAL;
	if (lane->direction == DOWN)
		lane->ledger = &q->ledgers[(index - 1) / 2];
	lane->line.overhead = ETH_HLEN + TRUNK_OVERHEAD;
	pace_set_rate(&lane->pace, 0, 0);
	for (u32 i = 0; i < ROSTICK_MAX_HOSTS; i++) {
		struct share *share = &lane->shares[i];

		share->host = &q->tables->hosts[i];
		share->lane = lane;
		share->spare.share = share;
		__skb_queue_head_init(&share->spare.packets);
	}
	q->lanes[index] = lane;
	return 0;
}

/* Lanes of an uplink that goes are kept, and send what they still hold. */
static void set_uplinks(struct shaper *q, const struct nlattr *list)
{
	u8 *uplink_of = q->tables->uplink_of;
	const struct nlattr *entry;
	int left, count = 0;

	nla_for_each_nested(entry, list, left) {
		struct line line = read_line(entry);
		bool same = uplink_of[line.vlan] == count + 1;

		for (int way = DOWN; way <= UP; way++) {
			struct lane *lane = uplink_lane(q, count, way);

			if (!same ||
			    lane->line.ceiling[way] != line.ceiling[way])
				pace_set_rate(&lane->pace, line.ceiling[way],
					      q->now);
			lane->line = line;
		}
		WRITE_ONCE(uplink_of[line.vlan], ++count);
	}
	q->uplink_count = count;
	for (u32 vlan = 0; vlan < VLAN_N_VID; vlan++) {
		u32 i = uplink_of[vlan] - 1;

		if (uplink_of[vlan] &&
		    (i >= count || uplink_lane(q, i, UP)->line.vlan != vlan))
			WRITE_ONCE(uplink_of[vlan], 0);
	}
}

static void adapt(struct shaper *q, struct line wanted)
{
	u32 uplink = q->tables->uplink_of[wanted.vlan] - 1;

	for (int way = DOWN; way <= UP; way++) {
		struct lane *lane = uplink_lane(q, uplink, way);
		u64 rate = min_not_zero(wanted.ceiling[way],
					lane->line.ceiling[way]);

		pace_set_rate(&lane->pace, rate, q->now);
	}
}

static void set_caps(struct shaper *q, const struct nlattr *list)
{
	const struct nlattr *entry;
	int left;

	q->cap_count = 0;
	nla_for_each_nested(entry, list, left) {
		struct cap *cap = &q->tables->caps[q->cap_count++];

		cap->key = read_key(entry);
		for (int way = DOWN; way <= UP; way++) {
			struct pace *pace = &cap->pace[way];
			u64 rate = number(entry, ROSTICK_CAP_DOWN + way, 0);

			pace_set_rate(pace, rate, q->now);
			/* Once due, it may have to wait for the other hosts. */
			pace->credit += pace_time(pace, FRAME_BYTES);
		}
	}
	for (u32 i = 0; i < ROSTICK_MAX_HOSTS; i++)
		host_find_caps(q, &q->tables->hosts[i]);
}

static void help_narrow_upload(struct lane *down, struct lane *up)
{
	const struct line *line = &up->line;
	/* A connection keeps its MSS for life, so a dip in the rate is ignored. */
	u64 rate = line->ceiling[UP] ?: up->pace.rate;
	s64 frame = div_u64(rate * SLOW_FRAME_MS, 8 * MSEC_PER_SEC);
	s64 mss = max_t(s64, frame - line->overhead - 40, MIN_MSS);

	down->mss = rate && mss < FULL_MSS && !line->keep_mss ? mss : 0;
	if (line->ack_thinning == ROSTICK_ACK_THINNING_AUTO)
		up->thin_acks = rate && down->pace.rate / CROWDED_RATIO >=
						up->pace.rate;
	else
		up->thin_acks = line->ack_thinning == ROSTICK_ACK_THINNING_ON;
}

static void commit(struct shaper *q, struct nlattr **tb)
{
	const struct nlattr *trunk = tb[TCA_ROSTICK_TRUNK_RATE];

	read_clock(q);
	if (trunk)
		pace_set_rate(&q->trunk, nla_get_u64(trunk), q->now);
	if (tb[TCA_ROSTICK_MEMORY])
		q->memory_limit = nla_get_u32(tb[TCA_ROSTICK_MEMORY]);
	if (tb[TCA_ROSTICK_UPLINKS])
		set_uplinks(q, tb[TCA_ROSTICK_UPLINKS]);
	if (tb[TCA_ROSTICK_ADAPT])
		adapt(q, read_line(tb[TCA_ROSTICK_ADAPT]));
	if (tb[TCA_ROSTICK_CAPS])
		set_caps(q, tb[TCA_ROSTICK_CAPS]);

	q->memory_peak = min(q->memory_peak, q->memory_limit);
	/* Newer kernels bound the packets that wait for our lock by this. */
	q->sch->limit = q->memory_limit / SKB_TRUESIZE(0);
	for (u32 i = 0; i < MAX_LANES && q->lanes[i]; i++) {
		struct lane *lane = q->lanes[i];

		lane->slowest = pace_slower(&lane->pace, &q->trunk);
		lane->unpark_at = 0;
		if (lane->direction == UP)
			help_narrow_upload(q->lanes[i - 1], lane);
	}
	q->wake_at = q->now;
	if (q->busy)
		qdisc_watchdog_schedule_ns(&q->watchdog, q->now);
}

int shaper_configure(struct Qdisc *sch, struct nlattr *options,
		     struct netlink_ext_ack *ack)
{
	struct nlattr *tb[TCA_ROSTICK_MAX + 1] = {};
	struct shaper *q = qdisc_priv(sch);
	struct sk_buff *dropped = NULL;
	int uplinks;

	if (options &&
	    nla_parse_nested(tb, TCA_ROSTICK_MAX, options, options_policy, ack))
		return -EINVAL;
	uplinks = check_request(q, tb, ack);
	if (uplinks < 0)
		return uplinks;
	for (u32 i = 0; i <= 2 * uplinks; i++)
		if (!q->lanes[i] && add_lane(q, i))
			return -ENOMEM;
	spin_lock_bh(qdisc_lock(sch));
	commit(q, tb);
	overflow_shed(q, q->memory_limit, &dropped);
	spin_unlock_bh(qdisc_lock(sch));
	kfree_skb_list(dropped);
	return 0;
}
