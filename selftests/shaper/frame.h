/* SPDX-License-Identifier: GPL-2.0 */
/* Frames made to order, for rig.h to send. */
#ifndef ROSTICK_SELFTESTS_SHAPER_FRAME_H
#define ROSTICK_SELFTESTS_SHAPER_FRAME_H

#include <linux/if_ether.h>
#include <linux/ppp_defs.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "lib/checksum.h"

/* A test names only the fields that matter to it. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

#define MAX_FRAME 65600
/* How a MAC address begins: a host's, and that of its far end. */
#define HOST_PREFIX 0x02000001
#define FAR_PREFIX 0x02000002

/* The VLANs that frames arrive on. The rig passes each to its partner. */
enum {
	WAN = 10,
	SECOND_WAN = 11,
	LAN = 20,
	SECOND_LAN = 21,
	OFFICE = 30,
	ATTIC = 31,
};

struct segment {
	uint32_t seq, ack;
	uint16_t window;
	uint16_t flags; /* all twelve bits */
	uint8_t option_bytes;
	uint8_t options[40];
};

struct frame {
	uint16_t vlan;
	uint16_t host;
	uint16_t port;
	uint16_t length; /* of the IP packet; 0 for only the headers */
	uint8_t tos;
	uint8_t label; /* goes in the MAC of the host's far end */
	bool ipv6, pppoe;
	uint16_t mss; /* makes it an aggregate */
	const struct segment *tcp; /* or else it is UDP */
};

static inline uint8_t *put16(uint8_t *at, uint32_t value)
{
	at[0] = value >> 8;
	at[1] = value;
	return at + 2;
}

static inline uint8_t *put32(uint8_t *at, uint32_t value)
{
	return put16(put16(at, value >> 16), value);
}

static inline uint16_t get16(const uint8_t *at)
{
	return at[0] << 8 | at[1];
}

static inline uint32_t get32(const uint8_t *at)
{
	return (uint32_t)get16(at) << 16 | get16(at + 2);
}

static inline void host_mac(uint8_t *mac, uint16_t host)
{
	put16(put32(mac, HOST_PREFIX), host);
}

/* Offsets are in a frame whose tag has been taken off. */
static inline size_t frame_ip_offset(const struct frame *frame)
{
	return ETH_HLEN + (frame->pppoe ? 8 : 0);
}

static inline size_t frame_l4_offset(const struct frame *frame)
{
	return frame_ip_offset(frame) + (frame->ipv6 ? 40 : 20);
}

static inline size_t frame_headers(const struct frame *frame)
{
	return frame_l4_offset(frame) +
	       (frame->tcp ? 20 + frame->tcp->option_bytes : 8);
}

static inline uint8_t *put_link(uint8_t *at, const struct frame *frame,
				size_t length)
{
	bool down = frame->vlan < LAN;

	host_mac(at + (down ? 0 : ETH_ALEN), frame->host);
	put16(put32(at + (down ? ETH_ALEN : 0), FAR_PREFIX), frame->label);
	at = put16(put16(at + 2 * ETH_ALEN, ETH_P_8021Q), frame->vlan);
	if (!frame->pppoe)
		return put16(at, frame->ipv6 ? ETH_P_IPV6 : ETH_P_IP);
	at = put16(put32(put16(at, ETH_P_PPP_SES), 0x11000001), length + 2);
	return put16(at, frame->ipv6 ? PPP_IPV6 : PPP_IP);
}

/* Every host has the same address, as if behind NAT. */
static inline uint8_t *put_ip(uint8_t *ip, const struct frame *frame,
			      size_t length)
{
	uint8_t protocol = frame->tcp ? IPPROTO_TCP : IPPROTO_UDP;

	if (frame->ipv6) {
		put16(put32(ip, 6 << 28 | frame->tos << 20), length - 40);
		put16(ip + 6, protocol << 8 | 64);
		put32(ip + 8, 0x20010db8);
		put32(ip + 24, 0x20010db8);
		return put16(ip + 38, 1);
	}
	put16(put16(ip, 0x4500 | frame->tos), length);
	put32(ip + 6, 0x40004000 | protocol);
	put32(put32(ip + 12, 0xc6336402), 0xcb007102);
	put16(ip + 10, checksum(ip, 20));
	return ip + 20;
}

/* The checksum covers the header alone, which is enough to see it kept. */
static inline void put_tcp(uint8_t *th, const struct segment *tcp)
{
	size_t size = 20 + tcp->option_bytes;

	put32(put32(th + 4, tcp->seq), tcp->ack);
	put16(put16(th + 12, size / 4 << 12 | tcp->flags), tcp->window);
	memcpy(th + 20, tcp->options, tcp->option_bytes);
	put16(th + 16, checksum(th, size));
}

/* Returns the size, with the tag. */
static inline size_t frame_build(uint8_t *bytes, const struct frame *frame)
{
	size_t link = frame_ip_offset(frame);
	size_t length = frame->length ?: frame_headers(frame) - link;
	uint8_t *l4;

	memset(bytes, 0, link + 4 + length);
	l4 = put_ip(put_link(bytes, frame, length), frame, length);
	put16(put16(l4, 10000 + frame->port), 5001);
	if (frame->tcp)
		put_tcp(l4, frame->tcp);
	else
		put16(l4 + 4, link + length - frame_l4_offset(frame));
	return link + 4 + length;
}

static inline uint8_t frame_label(const uint8_t *bytes)
{
	return get16(bytes + (get32(bytes) == FAR_PREFIX ? 0 : ETH_ALEN) + 4);
}

static inline uint8_t frame_tos(const struct frame *frame, const uint8_t *bytes)
{
	return get16(bytes + frame_ip_offset(frame)) >> (frame->ipv6 ? 4 : 0);
}

#endif
