// SPDX-License-Identifier: GPL-2.0
/*
 * Theory of operation
 *
 * Carrier says nothing about the far side of a switch. So in each round every
 * member sends an ordinary ARP request to one neighbour, the target. A reply
 * does not say which request it answers, and only a rostick bond makes sure to
 * answer on the link that asked. A member therefore passes a round if
 *  - a unicast frame other than an ARP request came in by it, or
 *  - as many replies came as requests went, by whatever member. That is how it
 *    looks behind a port group, which sends all the replies down one link.
 * After a few failed rounds it is silent. Only rounds in which the target
 * answers by some other way count: one that is switched off condemns no one.
 *
 * With no target given, one is looked for. A switch keeps a flow on one member,
 * so a neighbour whose flow keeps changing members is a bond like this one.
 */
#include <linux/etherdevice.h>
#include <linux/if_vlan.h>
#include <linux/inetdevice.h>
#include <linux/pkt_sched.h>
#include <net/arp.h>
#include <net/ip.h>

#include "probe.h"
#include "stripe.h"
#include "vlan.h"

#define SILENT_ROUNDS 3
#define STRIPED_MOVES 3
/* A target that has been away this long is asked only now and then. */
#define AWAY_ROUNDS 100
#define AWAY_STRIDE 10

struct arp_frame {
	struct arphdr header;
	u8 sender_mac[ETH_ALEN];
	__be32 sender;
	u8 target_mac[ETH_ALEN];
	__be32 target;
} __packed;

/* One round's request. @origin is the interface that has the @source address. */
struct question {
	__be32 target;
	u8 target_mac[ETH_ALEN];
	__be32 source;
	const struct net_device *origin;
	u16 vlan;
};

void probe_init(struct probe *probe)
{
	spin_lock_init(&probe->lock);
	probe->searching = true;
}

static void set_target(struct probe *probe, __be32 target)
{
	WRITE_ONCE(probe->searching,
		   !target && probe->mode == ROSTICK_BOND_PROBE_AUTO);
	probe->target = target;
	probe->asked = 0;
	probe->answers = 0;
	probe->unanswered = 0;
	probe->all_answered = false;
	probe->answered = false;
	probe->silent = 0;
	memset(probe->missed, 0, sizeof(probe->missed));
}

void probe_configure(struct probe *probe, enum rostick_bond_probe mode,
		     __be32 target)
{
	spin_lock_bh(&probe->lock);
	probe->mode = mode;
	probe->candidate.moves = 0;
	set_target(probe, target);
	spin_unlock_bh(&probe->lock);
}

void probe_forgive(struct probe *probe, unsigned int slot)
{
	spin_lock_bh(&probe->lock);
	probe->missed[slot] = 0;
	probe->silent &= ~BIT(slot);
	spin_unlock_bh(&probe->lock);
}

struct probe_report probe_report(struct probe *probe)
{
	struct probe_report report;

	spin_lock_bh(&probe->lock);
	report = (struct probe_report){ probe->mode, probe->target,
					probe->answered, probe->silent };
	spin_unlock_bh(&probe->lock);
	return report;
}

static void watch_flow(struct probe *probe, __be32 address, u32 ports,
		       unsigned int slot)
{
	struct probe_candidate *candidate = &probe->candidate;

	/* A stale look costs one observation, and saves a lock on every frame. */
	if (data_race(candidate->address == address &&
				      candidate->ports == ports ?
			      candidate->slot == slot :
			      !candidate->replaceable))
		return;
	spin_lock(&probe->lock);
	if (candidate->address != address || candidate->ports != ports)
		*candidate = (struct probe_candidate){ address, ports };
	else if (candidate->slot != slot && candidate->moves < STRIPED_MOVES)
		candidate->moves++;
	candidate->slot = slot;
	spin_unlock(&probe->lock);
}

static void watch_ipv4(struct probe *probe, const struct sk_buff *skb,
		       unsigned int slot)
{
	const struct iphdr *ip;
	struct iphdr copy;
	u32 ports = 0;

	ip = skb_header_pointer(skb, 0, sizeof(copy), &copy);
	if (!ip || ip_is_fragment(ip))
		return;
	if (ip->protocol == IPPROTO_TCP || ip->protocol == IPPROTO_UDP) {
		if (skb_copy_bits(skb, ip->ihl * 4, &ports, sizeof(ports)))
			return;
	} else if (ip->protocol != IPPROTO_ICMP) {
		return;
	}
	watch_flow(probe, ip->saddr, ports ^ ntohl(ip->daddr), slot);
}

static void receive_arp(struct probe *probe, const struct arp_frame *arp)
{
	spin_lock(&probe->lock);
	if (probe->target && arp->sender == probe->target) {
		probe->unanswered = min(probe->unanswered, SILENT_ROUNDS);
		if (arp->header.ar_op == htons(ARPOP_REPLY)) {
			memcpy(probe->target_mac, arp->sender_mac, ETH_ALEN);
			probe->answers++;
		}
	}
	spin_unlock(&probe->lock);
}

bool probe_receive(struct probe *probe, const struct sk_buff *skb,
		   unsigned int slot)
{
	const bool searching = READ_ONCE(probe->searching);
	struct arp_frame arp;

	if (unlikely(skb->protocol == htons(ETH_P_ARP))) {
		if (skb_copy_bits(skb, 0, &arp, sizeof(arp)) ||
		    arp.header.ar_pro != htons(ETH_P_IP) ||
		    arp.header.ar_hln != ETH_ALEN)
			return false;
		/* A host on another VLAN may claim the target's address. */
		if (vlan_of(skb) == READ_ONCE(probe->vlan))
			receive_arp(probe, &arp);
		if (searching && skb->pkt_type == PACKET_HOST)
			watch_flow(probe, arp.sender, 0, slot);
		/* A peer goes on probing a link that it has given up on. */
		if (arp.header.ar_op == htons(ARPOP_REQUEST))
			return true;
	} else if (searching && skb->protocol == htons(ETH_P_IP) &&
		   skb->pkt_type == PACKET_HOST) {
		watch_ipv4(probe, skb, slot);
	}
	if (!test_bit(slot, &probe->heard) &&
	    (skb->pkt_type == PACKET_HOST || skb->pkt_type == PACKET_OTHERHOST))
		set_bit(slot, &probe->heard);
	return false;
}

bool probe_is_reply(const struct sk_buff *skb)
{
	struct arphdr header;

	return !skb_copy_bits(skb, ETH_HLEN, &header, sizeof(header)) &&
	       header.ar_op == htons(ARPOP_REPLY);
}

static __be32 address_towards(const struct net_device *dev, __be32 target)
{
	struct in_device *in_dev = __in_dev_get_rcu(dev);

	if (!in_dev)
		return 0;
	return inet_confirm_addr(dev_net(dev), in_dev, target, 0,
				 RT_SCOPE_LINK);
}

/* The target's subnet may be on the bond, or on a VLAN or bridge above it. */
static bool find_origin(struct net_device *bond, struct question *question)
{
	struct net_device *upper;
	struct list_head *iter;

	question->origin = bond;
	question->source = address_towards(bond, question->target);
	if (question->source)
		return true;
	netdev_for_each_upper_dev_rcu(bond, upper, iter) {
		question->source = address_towards(upper, question->target);
		if (question->source && upper->addr_len == ETH_ALEN) {
			question->origin = upper;
			if (is_vlan_dev(upper))
				question->vlan = vlan_dev_vlan_id(upper);
			return true;
		}
	}
	question->source = 0;
	return false;
}

static void consider_candidate(struct probe *probe, struct net_device *bond)
{
	struct probe_candidate *candidate = &probe->candidate;
	struct question question = { .target = candidate->address };

	candidate->replaceable = true;
	if (candidate->moves < STRIPED_MOVES)
		return;
	candidate->moves = 0;
	if (question.target && question.target != probe->target &&
	    find_origin(bond, &question))
		set_target(probe, question.target);
}

static void judge_round(struct probe *probe, u8 passed, u8 excused)
{
	const bool all_answered = probe->answers >= probe->asked;

	/* Twice, since late replies can make up the number in one round. */
	if (all_answered && probe->all_answered)
		passed = U8_MAX;
	probe->all_answered = all_answered;
	for (unsigned int slot = 0; slot < ROSTICK_BOND_MAX_MEMBERS; slot++) {
		u8 *missed = &probe->missed[slot];

		if (passed & BIT(slot)) {
			*missed = 0;
			probe->silent &= ~BIT(slot);
		} else if (probe->answers && !(excused & BIT(slot))) {
			*missed = min(*missed + 1, SILENT_ROUNDS);
			if (*missed == SILENT_ROUNDS)
				probe->silent |= BIT(slot);
		}
	}
}

/* Whether to ask in the round that begins. */
static bool turn_round(struct probe *probe, u8 passed, u8 excused)
{
	if (probe->asked || probe->answers)
		judge_round(probe, passed, excused);
	if (probe->answers)
		probe->unanswered = 0;
	else if (++probe->unanswered == AWAY_ROUNDS + AWAY_STRIDE)
		probe->unanswered = AWAY_ROUNDS;
	probe->answered = probe->answers || (probe->answered &&
					     probe->unanswered < SILENT_ROUNDS);
	probe->answers = 0;
	probe->asked = 0;
	if (probe->mode == ROSTICK_BOND_PROBE_AUTO)
		WRITE_ONCE(probe->searching, !probe->answered);
	return probe->unanswered <= AWAY_ROUNDS;
}

static bool ask(const struct question *question, struct net_device *member)
{
	struct sk_buff *skb = arp_create(ARPOP_REQUEST, ETH_P_ARP,
					 question->target, member,
					 question->source, question->target_mac,
					 question->origin->dev_addr, NULL);

	if (!skb)
		return false;
	if (question->vlan)
		__vlan_hwaccel_put_tag(skb,
				       vlan_dev_vlan_proto(question->origin),
				       question->vlan);
	skb->priority = TC_PRIO_CONTROL;
	return stripe_send_on(member, skb);
}

u8 probe_round(struct probe *probe, struct net_device *bond,
	       struct net_device *const *members, u8 excused)
{
	const u8 heard = xchg(&probe->heard, 0);
	struct question question = {};
	u8 asking = 0, refused = 0;

	for (unsigned int slot = 0; slot < ROSTICK_BOND_MAX_MEMBERS; slot++)
		asking |= members[slot] ? BIT(slot) : 0;

	spin_lock_bh(&probe->lock);
	if (probe->searching)
		consider_candidate(probe, bond);
	if (probe->target && turn_round(probe, heard | ~asking, excused)) {
		question.target = probe->target;
		probe->asked = hweight8(asking);
	}
	if (probe->answered && is_valid_ether_addr(probe->target_mac))
		memcpy(question.target_mac, probe->target_mac, ETH_ALEN);
	else
		eth_broadcast_addr(question.target_mac);
	spin_unlock_bh(&probe->lock);
	if (!question.target)
		return 0;

	find_origin(bond, &question);
	WRITE_ONCE(probe->vlan, question.vlan);
	for (unsigned int slot = 0; slot < ROSTICK_BOND_MAX_MEMBERS; slot++)
		if (members[slot] && !ask(&question, members[slot]))
			refused |= BIT(slot);
	return refused;
}
