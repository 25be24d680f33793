// SPDX-License-Identifier: GPL-2.0
/* A request is checked in full, then takes effect at once or not at all. */
#include <linux/vmalloc.h>

#include "hosts.h"

/* With this much more down than up, ACKs would take a quarter of the upload. */
#define CROWDED_RATIO 8
/* An upload frame should take no longer than this, if it can be helped. */
#define SLOW_FRAME_MS 8
#define MIN_MSS 536
#define FULL_MSS 1400

#define refuse(extack, attr, text)                       \
	({                                               \
		NL_SET_ERR_MSG_ATTR(extack, attr, text); \
		-EINVAL;                                 \
	})

struct request {
	u64 trunk_rate;
	u32 uplink_count;
	u32 cap_count;
	struct uplink uplinks[ROSTICK_MAX_UPLINKS];
	struct uplink adapt;
	struct {
		u64 key;
		u64 rates[LOCAL];
	} caps[ROSTICK_MAX_CAPS];
	struct lane *new_lanes[MAX_LANES];
	struct nlattr *given[TCA_ROSTICK_MAX + 1];
};

static const struct nla_policy options_policy[TCA_ROSTICK_MAX + 1] = {
	[TCA_ROSTICK_TRUNK_RATE] = { .type = NLA_U64 },
	[TCA_ROSTICK_MEMORY] = { .type = NLA_U32 },
	[TCA_ROSTICK_UPLINKS] = { .type = NLA_NESTED },
	[TCA_ROSTICK_CAPS] = { .type = NLA_NESTED },
	[TCA_ROSTICK_ADAPT] = { .type = NLA_NESTED },
};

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

static int parse_rate(const struct nlattr *attr, u64 *rate,
		      struct netlink_ext_ack *extack)
{
	if (attr)
		*rate = nla_get_u64(attr);
	if (*rate && (*rate < ROSTICK_MIN_RATE || *rate > ROSTICK_MAX_RATE))
		return refuse(extack, attr,
			      "a rate must be from 64 kbit/s to 100 Gbit/s");
	return 0;
}

static int parse_vlan(const struct nlattr *attr, u16 *vlan,
		      struct netlink_ext_ack *extack)
{
	if (!attr || nla_get_u16(attr) > ROSTICK_MAX_VLAN)
		return refuse(
			extack, attr,
			"a VLAN from 1 to 4094 is needed, or 0 for untagged");
	*vlan = nla_get_u16(attr);
	return 0;
}

static int parse_uplink(const struct nlattr *entry, struct uplink *uplink,
			struct netlink_ext_ack *extack)
{
	struct nlattr *tb[ROSTICK_UPLINK_MAX + 1];
	int err = nla_parse_nested(tb, ROSTICK_UPLINK_MAX, entry, uplink_policy,
				   extack);

	if (err || parse_vlan(tb[ROSTICK_UPLINK_VLAN], &uplink->vlan, extack) ||
	    parse_rate(tb[ROSTICK_UPLINK_DOWN], &uplink->ceiling[DOWN],
		       extack) ||
	    parse_rate(tb[ROSTICK_UPLINK_UP], &uplink->ceiling[UP], extack))
		return err ?: -EINVAL;
	uplink->overhead = ROSTICK_DEFAULT_OVERHEAD;
	if (tb[ROSTICK_UPLINK_OVERHEAD])
		uplink->overhead = nla_get_u16(tb[ROSTICK_UPLINK_OVERHEAD]);
	else
		uplink->mpu = ROSTICK_DEFAULT_MPU;
	if (tb[ROSTICK_UPLINK_MPU])
		uplink->mpu = nla_get_u16(tb[ROSTICK_UPLINK_MPU]);
	if (max(uplink->overhead, uplink->mpu) > ROSTICK_MAX_OVERHEAD)
		return refuse(extack, entry,
			      "overhead and mpu must be at most 256 bytes");
	if (tb[ROSTICK_UPLINK_FRAMING])
		uplink->framing = nla_get_u8(tb[ROSTICK_UPLINK_FRAMING]);
	if (tb[ROSTICK_UPLINK_ACK_THINNING])
		uplink->ack_thinning =
			nla_get_u8(tb[ROSTICK_UPLINK_ACK_THINNING]);
	uplink->keep_mss = tb[ROSTICK_UPLINK_KEEP_MSS];
	uplink->trust_dscp = tb[ROSTICK_UPLINK_TRUST_DSCP];
	return 0;
}

static int add_uplink(const struct nlattr *entry, struct request *request,
		      struct netlink_ext_ack *extack)
{
	u32 last = request->uplink_count++;
	int err;

	if (last == ROSTICK_MAX_UPLINKS)
		return refuse(extack, entry, "there can be at most 8 uplinks");
	err = parse_uplink(entry, &request->uplinks[last], extack);
	for (u32 i = 0; i < last && !err; i++)
		if (request->uplinks[i].vlan == request->uplinks[last].vlan)
			err = refuse(extack, entry,
				     "two uplinks have the same VLAN");
	return err;
}

static int add_cap(const struct nlattr *entry, struct request *request,
		   struct netlink_ext_ack *extack)
{
	struct nlattr *tb[ROSTICK_CAP_MAX + 1], *mac;
	u32 last = request->cap_count++;
	u16 vlan = 0;
	u64 *rates;
	int err;

	if (last == ROSTICK_MAX_CAPS)
		return refuse(extack, entry, "there can be at most 256 caps");
	err = nla_parse_nested(tb, ROSTICK_CAP_MAX, entry, cap_policy, extack);
	if (err)
		return err;
	mac = tb[ROSTICK_CAP_MAC];
	rates = request->caps[last].rates;
	if (mac &&
	    (tb[ROSTICK_CAP_VLAN] || !is_valid_ether_addr(nla_data(mac))))
		return refuse(extack, mac,
			      "a cap is for either a VLAN or one device's MAC");
	if ((!mac && parse_vlan(tb[ROSTICK_CAP_VLAN], &vlan, extack)) ||
	    parse_rate(tb[ROSTICK_CAP_DOWN], &rates[DOWN], extack) ||
	    parse_rate(tb[ROSTICK_CAP_UP], &rates[UP], extack))
		return -EINVAL;
	request->caps[last].key = mac ? key_of_mac(nla_data(mac)) :
					key_of_vlan(vlan);
	for (u32 i = 0; i < last; i++)
		if (request->caps[i].key == request->caps[last].key)
			return refuse(extack, entry,
				      "two caps are for the same VLAN or MAC");
	return 0;
}

static int parse_list(const struct nlattr *list, typeof(add_cap) *add,
		      struct request *request, struct netlink_ext_ack *extack)
{
	const struct nlattr *entry;
	int left, err;

	if (!list)
		return 0;
	nla_for_each_nested(entry, list, left) {
		if (nla_type(entry) != ROSTICK_ENTRY)
			return refuse(extack, entry,
				      "a list holds only entries");
		err = add(entry, request, extack);
		if (err)
			return err;
	}
	return left ? refuse(extack, list, "a list is cut short") : 0;
}

static int parse_request(const struct shaper *q, const struct nlattr *options,
			 struct request *request,
			 struct netlink_ext_ack *extack)
{
	struct nlattr **tb = request->given, *memory, *adapt;
	int err = nla_parse_nested(tb, TCA_ROSTICK_MAX, options, options_policy,
				   extack);

	if (err)
		return err;
	memory = tb[TCA_ROSTICK_MEMORY];
	if (memory && (nla_get_u32(memory) < ROSTICK_MIN_MEMORY ||
		       nla_get_u32(memory) > ROSTICK_MAX_MEMORY))
		return refuse(
			extack, memory,
			"the memory limit must be from 256 KiB to 256 MiB");
	adapt = tb[TCA_ROSTICK_ADAPT];
	if (adapt) {
		err = parse_uplink(adapt, &request->adapt, extack);
		if (err)
			return err;
		if (tb[TCA_ROSTICK_UPLINKS] ||
		    !q->tables->uplink_of[request->adapt.vlan])
			return refuse(
				extack, adapt,
				"only an uplink that is already there can adapt");
	}
	err = parse_rate(tb[TCA_ROSTICK_TRUNK_RATE], &request->trunk_rate,
			 extack);
	if (!err)
		err = parse_list(tb[TCA_ROSTICK_UPLINKS], add_uplink, request,
				 extack);
	return err   ?:
		       parse_list(tb[TCA_ROSTICK_CAPS], add_cap, request,
				  extack);
}

static struct lane *lane_new(struct shaper *q, u32 index)
{
	/* Local traffic is charged as plain tagged Ethernet. */
	static const struct uplink ethernet = { .overhead = 42, .mpu = 84 };
	struct lane *lane =
		__vmalloc(sizeof(*lane), GFP_KERNEL_ACCOUNT | __GFP_ZERO);

	if (!lane)
		return NULL;
	lane->bit = BIT(index);
	lane->direction = index ? (index - 1) % 2 : LOCAL;
	lane->uplink = index ? &q->uplinks[(index - 1) / 2] : &ethernet;
	if (lane->direction == DOWN)
		lane->ledger = &q->ledgers[(index - 1) / 2];
	pace_set_rate(&lane->pace, 0, 0);
	for (u32 i = 0; i < ROSTICK_MAX_HOSTS; i++) {
		struct share *share = &lane->shares[i];

		share->host = &q->tables->hosts[i];
		share->spare.share = share;
		__skb_queue_head_init(&share->spare.packets);
	}
	return lane;
}

/* Lanes of an uplink that goes are kept, and send what they still hold. */
static void set_uplinks(struct shaper *q, const struct request *request)
{
	u8 *uplink_of = q->tables->uplink_of;

	for (u32 i = 0; i < q->uplink_count; i++)
		if (i >= request->uplink_count ||
		    q->uplinks[i].vlan != request->uplinks[i].vlan)
			WRITE_ONCE(uplink_of[q->uplinks[i].vlan], 0);
	for (u32 i = 0; i < request->uplink_count; i++) {
		const struct uplink *new = &request->uplinks[i];
		bool same = uplink_of[new->vlan] == i + 1;

		for (int way = DOWN; way <= UP; way++)
			if (!same ||
			    q->uplinks[i].ceiling[way] != new->ceiling[way])
				pace_set_rate(&uplink_lane(q, i, way)->pace,
					      new->ceiling[way], q->now);
		q->uplinks[i] = *new;
		WRITE_ONCE(uplink_of[new->vlan], i + 1);
	}
	q->uplink_count = request->uplink_count;
}

static void set_adapted_rates(struct shaper *q, const struct uplink *wanted)
{
	u32 i = q->tables->uplink_of[wanted->vlan] - 1;

	for (int way = DOWN; way <= UP; way++)
		pace_set_rate(&uplink_lane(q, i, way)->pace,
			      min_not_zero(wanted->ceiling[way],
					   q->uplinks[i].ceiling[way]),
			      q->now);
}

static void set_caps(struct shaper *q, const struct request *request)
{
	q->cap_count = request->cap_count;
	for (u32 i = 0; i < q->cap_count; i++) {
		struct cap *cap = &q->tables->caps[i];

		cap->key = request->caps[i].key;
		for (int way = DOWN; way <= UP; way++) {
			struct pace *pace = &cap->pace[way];

			pace_set_rate(pace, request->caps[i].rates[way],
				      q->now);
			/* Once due, it may have to wait for the other hosts. */
			pace->credit += pace_time(pace, FRAME_BYTES);
		}
	}
	for (u32 i = 0; i < ROSTICK_MAX_HOSTS; i++)
		host_find_caps(q, &q->tables->hosts[i]);
}

static void help_narrow_upload(struct lane *down, struct lane *up)
{
	const struct uplink *uplink = up->uplink;
	u64 rate = up->pace.rate;
	s64 mss = div_u64(rate * SLOW_FRAME_MS, 8 * MSEC_PER_SEC) - 40 -
		  uplink->overhead;

	up->thin_acks = uplink->ack_thinning == ROSTICK_ACK_THINNING_ON ||
			(uplink->ack_thinning == ROSTICK_ACK_THINNING_AUTO &&
			 rate && down->pace.rate >= CROWDED_RATIO * rate);
	down->mss = 0;
	if (rate && mss < FULL_MSS && !uplink->keep_mss)
		down->mss = max_t(s64, mss, MIN_MSS);
}

static void commit(struct shaper *q, const struct request *request)
{
	struct nlattr *const *given = request->given;

	q->now = ktime_get();
	for (u32 i = 0; i < MAX_LANES; i++)
		q->lanes[i] = q->lanes[i] ?: request->new_lanes[i];
	pace_set_rate(&q->trunk, request->trunk_rate, q->now);
	if (given[TCA_ROSTICK_MEMORY]) {
		q->memory_limit = nla_get_u32(given[TCA_ROSTICK_MEMORY]);
		q->memory_peak = min(q->memory_peak, q->memory_limit);
	}
	/* Newer kernels bound the packets that wait for our lock by this. */
	q->sch->limit = q->memory_limit / SKB_TRUESIZE(0);
	if (given[TCA_ROSTICK_UPLINKS])
		set_uplinks(q, request);
	if (given[TCA_ROSTICK_ADAPT])
		set_adapted_rates(q, &request->adapt);
	if (given[TCA_ROSTICK_CAPS])
		set_caps(q, request);

	for (u32 i = 0; i < q->uplink_count; i++)
		help_narrow_upload(uplink_lane(q, i, DOWN),
				   uplink_lane(q, i, UP));
	for (u32 i = 0; i < MAX_LANES && q->lanes[i]; i++) {
		q->lanes[i]->slowest =
			pace_slower(&q->lanes[i]->pace, &q->trunk);
		q->lanes[i]->unpark_at = 0;
	}
	if (q->busy) {
		q->wake_at = q->now;
		qdisc_watchdog_schedule_ns(&q->watchdog, q->now);
	}
}

int shaper_configure(struct Qdisc *sch, struct nlattr *options,
		     struct netlink_ext_ack *extack)
{
	struct request *request = kzalloc(sizeof(*request), GFP_KERNEL);
	struct shaper *q = qdisc_priv(sch);
	struct sk_buff *dropped = NULL;
	int err;

	if (!request)
		return -ENOMEM;
	request->trunk_rate = q->trunk.rate;
	err = options ? parse_request(q, options, request, extack) : 0;
	for (u32 i = 0; !err && i <= 2 * request->uplink_count; i++) {
		if (!q->lanes[i])
			request->new_lanes[i] = lane_new(q, i);
		if (!q->lanes[i] && !request->new_lanes[i])
			err = -ENOMEM;
	}
	if (!err) {
		spin_lock_bh(qdisc_lock(sch));
		commit(q, request);
		overflow_shed(q, &dropped);
		spin_unlock_bh(qdisc_lock(sch));
		kfree_skb_list(dropped);
	}
	for (u32 i = 0; err && i < MAX_LANES; i++)
		vfree(request->new_lanes[i]);
	kfree(request);
	return err;
}
