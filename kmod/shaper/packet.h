/* SPDX-License-Identifier: GPL-2.0 */
/* One look at a frame's headers, and what the frame costs on a line. */
#ifndef ROSTICK_SHAPER_PACKET_H
#define ROSTICK_SHAPER_PACKET_H

#include <linux/if_pppox.h>
#include <linux/jhash.h>
#include <linux/ppp_defs.h>
#include <net/inet_ecn.h>
#include <net/ip.h>
#include <net/ipv6.h>

#include "shaper.h"

/* Kept with a packet while it waits. */
struct packet_cb {
	ktime_t arrived;
	u32 charge; /* line bytes */
	u32 memory;
	u16 frames;
	u8 ip_offset; /* the length of the link's headers */
	u8 ip_version : 3; /* 0 unless a whole IP header is there to use */
	u8 l4s : 1;
	u8 tcp : 1; /* TCP follows a plain IP header */
	u8 plain_ack : 1;
} __packed __aligned(4);

/* Needed only on the way in. */
struct packet {
	u16 vlan;
	u8 dsfield;
	bool has_ports; /* straight after a plain IP header */
};

static inline struct packet_cb *packet_cb(const struct sk_buff *skb)
{
	qdisc_cb_private_validate(skb, sizeof(struct packet_cb));
	return (struct packet_cb *)qdisc_skb_cb(skb)->data;
}

static inline void *packet_ip(const struct sk_buff *skb)
{
	return skb->data + packet_cb(skb)->ip_offset;
}

static inline u32 packet_l4_offset(const struct sk_buff *skb)
{
	const struct packet_cb *cb = packet_cb(skb);

	return cb->ip_offset + (cb->ip_version == 4 ? sizeof(struct iphdr) :
						      sizeof(struct ipv6hdr));
}

static __always_inline bool packet_pull(struct sk_buff *skb, u32 length)
{
	return likely(length <= skb_headlen(skb)) ||
	       (!skb_shared(skb) && pskb_may_pull(skb, length));
}

static inline __be16 packet_be16(const struct sk_buff *skb, u32 offset)
{
	return *(const __be16 *)(skb->data + offset);
}

static inline u32 packet_frames(const struct sk_buff *skb)
{
	const struct skb_shared_info *info = skb_shinfo(skb);

	if (!info->gso_size)
		return 1;
	if (info->gso_segs && !(info->gso_type & SKB_GSO_DODGY))
		return info->gso_segs;
	return clamp_t(u32, DIV_ROUND_UP(skb->len, info->gso_size), 1, U16_MAX);
}

/* Step over in-frame tags and PPPoE; returns the EtherType of what is left. */
static inline __be16 packet_unwrap(struct sk_buff *skb, struct packet *packet,
				   __be16 type)
{
	u8 *offset = &packet_cb(skb)->ip_offset;

	while (eth_type_vlan(type) && *offset < ETH_HLEN + 2 * VLAN_HLEN &&
	       packet_pull(skb, *offset + VLAN_HLEN)) {
		if (*offset == ETH_HLEN && !skb_vlan_tag_present(skb))
			packet->vlan = ntohs(packet_be16(skb, *offset)) &
				       VLAN_VID_MASK;
		*offset += VLAN_HLEN;
		type = packet_be16(skb, *offset - 2);
	}
	if (type != htons(ETH_P_PPP_SES) ||
	    !packet_pull(skb, *offset + PPPOE_SES_HLEN))
		return type;
	*offset += PPPOE_SES_HLEN;
	if (packet_be16(skb, *offset - 2) == htons(PPP_IP))
		return htons(ETH_P_IP);
	if (packet_be16(skb, *offset - 2) == htons(PPP_IPV6))
		return htons(ETH_P_IPV6);
	return type;
}

/* The Ethernet header has been pulled. */
static __always_inline struct packet packet_parse(struct sk_buff *skb)
{
	__be16 type = packet_be16(skb, ETH_HLEN - 2);
	struct packet_cb *cb = packet_cb(skb);
	struct packet packet = {};
	u8 protocol = 0;

	*cb = (struct packet_cb){ .frames = packet_frames(skb),
				  .ip_offset = ETH_HLEN };
	if (skb_vlan_tag_present(skb))
		packet.vlan = skb_vlan_tag_get_id(skb);
	if (type != htons(ETH_P_IP) && type != htons(ETH_P_IPV6))
		type = packet_unwrap(skb, &packet, type);

	if (type == htons(ETH_P_IP) &&
	    packet_pull(skb, cb->ip_offset + sizeof(struct iphdr))) {
		const struct iphdr *ip = packet_ip(skb);

		cb->ip_version = 4;
		packet.dsfield = ipv4_get_dsfield(ip);
		if (ip->ihl == 5 && !ip_is_fragment(ip))
			protocol = ip->protocol;
	} else if (type == htons(ETH_P_IPV6) &&
		   packet_pull(skb, cb->ip_offset + sizeof(struct ipv6hdr))) {
		const struct ipv6hdr *ip = packet_ip(skb);

		cb->ip_version = 6;
		packet.dsfield = ipv6_get_dsfield(ip);
		protocol = ip->nexthdr;
	}
	cb->l4s = (packet.dsfield & INET_ECN_MASK) == INET_ECN_ECT_1;
	cb->tcp = protocol == IPPROTO_TCP;
	packet.has_ports = protocol == IPPROTO_TCP || protocol == IPPROTO_UDP;
	return packet;
}

/* A multi-queue port has paid for a hash already; otherwise ours is cheaper. */
static __always_inline u32 packet_hash(struct sk_buff *skb,
				       struct packet packet, u32 seed)
{
	const struct ipv6hdr *ip6;
	const struct iphdr *ip;
	u32 ports;

	if (skb->l4_hash || skb->sw_hash || !packet.has_ports ||
	    !packet_pull(skb, packet_l4_offset(skb) + sizeof(ports)))
		return skb_get_hash(skb);
	memcpy(&ports, skb->data + packet_l4_offset(skb), sizeof(ports));
	ip = packet_ip(skb);
	if (packet_cb(skb)->ip_version == 4)
		return jhash_3words((__force u32)ip->saddr,
				    (__force u32)ip->daddr, ports,
				    seed + ip->protocol);
	ip6 = packet_ip(skb);
	return jhash_3words(ipv6_addr_hash(&ip6->saddr),
			    ipv6_addr_hash(&ip6->daddr), ports,
			    seed + ip6->nexthdr);
}

static inline enum tier packet_tier(struct packet packet)
{
	/* CS5, VOICE-ADMIT, EF, CS6 and CS7; LE and CS1. */
	const u64 voice = BIT_ULL(40) | BIT_ULL(44) | BIT_ULL(46) |
			  BIT_ULL(48) | BIT_ULL(56);
	const u64 background = BIT_ULL(1) | BIT_ULL(8);
	u64 dscp = BIT_ULL(packet.dsfield >> 2);

	if (likely(!(dscp & (voice | background))))
		return TIER_NORMAL;
	return dscp & voice ? TIER_VOICE : TIER_BACKGROUND;
}

/* Line bytes for @frames IP packets of @length each. */
static inline u32 line_charge(const struct uplink *line, u32 frames, u32 length)
{
	length = max_t(u32, length + line->overhead, line->mpu);
	if (line->framing == ROSTICK_FRAMING_ATM)
		length = DIV_ROUND_UP(length, 48) * 53;
	else if (line->framing == ROSTICK_FRAMING_PTM)
		length += DIV_ROUND_UP(length, 64);
	return frames * length;
}

static inline u32 packet_charge(const struct sk_buff *skb,
				const struct uplink *line)
{
	const struct packet_cb *cb = packet_cb(skb);
	u32 length = skb->len;

	/* pkt_len counts an aggregate's headers once for each of its frames. */
	if (cb->frames > 1)
		length = DIV_ROUND_UP(qdisc_pkt_len(skb), cb->frames);
	length -= min_t(u32, length, cb->ip_offset);
	return line_charge(line, cb->frames, length);
}

/* Set CE in the IP header at @offset. False if the sender would not notice. */
static inline bool packet_mark(struct sk_buff *skb, u32 offset, u8 ip_version)
{
	u32 size = ip_version == 4 ? sizeof(struct iphdr) :
				     sizeof(struct ipv6hdr);

	if (!ip_version || skb_shared(skb) ||
	    skb_ensure_writable(skb, offset + size))
		return false;
	if (ip_version == 4)
		return IP_ECN_set_ce((struct iphdr *)(skb->data + offset));
	return IP6_ECN_set_ce(skb, (struct ipv6hdr *)(skb->data + offset));
}

#endif
