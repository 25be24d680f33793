// SPDX-License-Identifier: GPL-2.0
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <netinet/ip.h>
#include <netinet/tcp.h>
#include <string.h>

#include "frame.h"
#include "lib/checksum.h"
#include "noise.h"
#include "random.h"

#define SOCKET_BUFFER (64 << 20)

void frame_put(struct frame *frame, uint64_t value, size_t size)
{
	while (size--)
		frame->bytes[frame->size++] = value >> 8 * size;
}

void frame_put_zeros(struct frame *frame, size_t size)
{
	memset(frame->bytes + frame->size, 0, size);
	frame->size += size;
}

static void put_bytes(struct frame *frame, const void *bytes, size_t size)
{
	memcpy(frame->bytes + frame->size, bytes, size);
	frame->size += size;
}

static void set16(struct frame *frame, size_t offset, uint16_t value)
{
	frame->bytes[offset] = value >> 8;
	frame->bytes[offset + 1] = value;
}

void frame_begin(struct frame *frame, uint64_t to_mac, uint64_t from_mac)
{
	frame->offload = (struct virtio_net_hdr){ 0 };
	frame->size = 0;
	frame->pppoe = 0;
	frame_put(frame, to_mac, ETH_ALEN);
	frame_put(frame, from_mac, ETH_ALEN);
}

void frame_put_tag(struct frame *frame, uint16_t type, uint16_t vlan)
{
	frame_put(frame, type, 2);
	frame_put(frame, vlan, 2);
}

static void put_ipv4(struct frame *frame, const struct ip_fields *ip)
{
	frame_put(frame, 0x45 + ip->option_words, 1);
	frame_put(frame, ip->dsfield, 1);
	frame_put_zeros(frame, 6);
	frame_put(frame, IPDEFTTL, 1);
	frame_put(frame, ip->protocol, 1);
	frame_put_zeros(frame, 2);
	put_bytes(frame, ROUTER_IPV4, 3);
	frame_put(frame, ip->source, 1);
	put_bytes(frame, ROUTER_IPV4, 4);
	frame_put_zeros(frame, 4 * ip->option_words);
}

static void put_ipv6(struct frame *frame, const struct ip_fields *ip)
{
	frame_put(frame, 6 << 28 | ip->dsfield << 20, 4);
	frame_put_zeros(frame, 2);
	frame_put(frame, ip->option_words ? IPPROTO_DSTOPTS : ip->protocol, 1);
	frame_put(frame, IPDEFTTL, 1);
	put_bytes(frame, ROUTER_IPV6, 15);
	frame_put(frame, ip->source, 1);
	put_bytes(frame, ROUTER_IPV6, 16);
	if (!ip->option_words)
		return;
	frame_put(frame, ip->protocol, 1);
	frame_put(frame, ip->option_words - 1, 1);
	frame_put_zeros(frame, 8 * ip->option_words - 2);
}

void frame_put_ip(struct frame *frame, const struct ip_fields *ip)
{
	if (ip->pppoe) {
		frame_put(frame, ETH_P_PPP_SES, 2);
		frame->pppoe = frame->size;
		frame_put(frame, 0x110000010000, 6);
		frame_put(frame, ip->ipv6 ? 0x57 : 0x21, 2);
	} else {
		frame_put(frame, ip->ipv6 ? ETH_P_IPV6 : ETH_P_IP, 2);
	}
	frame->ip = frame->size;
	frame->ipv6 = ip->ipv6;
	frame->protocol = ip->protocol;
	if (ip->ipv6)
		put_ipv6(frame, ip);
	else
		put_ipv4(frame, ip);
	frame->transport = frame->size;
}

void frame_put_tcp(struct frame *frame, const struct tcp_fields *tcp)
{
	frame_put(frame, tcp->port, 2);
	frame_put(frame, 443, 2);
	frame_put(frame, tcp->seq, 4);
	frame_put(frame, tcp->ack, 4);
	frame_put(frame, (5 + tcp->option_words) << 12 | tcp->flags, 2);
	frame_put(frame, tcp->window, 2);
	frame_put_zeros(frame, 4);
	put_bytes(frame, tcp->options, 4 * tcp->option_words);
}

void frame_put_udp(struct frame *frame, uint16_t port)
{
	frame_put(frame, port, 2);
	frame_put(frame, 443, 2);
	frame_put_zeros(frame, 4);
}

static uint32_t sum(const struct frame *frame, size_t from, size_t to)
{
	return checksum_part(frame->bytes + from, to - from);
}

uint16_t frame_checksum(const struct frame *frame)
{
	const size_t addresses = frame->ip + (frame->ipv6 ? 8 : 12);

	return checksum_fold(
		sum(frame, addresses, addresses + (frame->ipv6 ? 32 : 8)) +
		frame->protocol + frame->size - frame->transport +
		sum(frame, frame->transport, frame->size));
}

void frame_end(struct frame *frame)
{
	const size_t length = frame->size - frame->ip;

	if (frame->pppoe)
		set16(frame, frame->pppoe + 4, length + 2);
	if (frame->ipv6) {
		set16(frame, frame->ip + 4, length - 40);
	} else {
		set16(frame, frame->ip + 2, length);
		set16(frame, frame->ip + 10,
		      checksum_fold(sum(frame, frame->ip, frame->transport)));
	}
	if (frame->protocol == IPPROTO_TCP) {
		set16(frame, frame->transport + 16, frame_checksum(frame));
	} else if (frame->protocol == IPPROTO_UDP) {
		set16(frame, frame->transport + 4,
		      frame->size - frame->transport);
		set16(frame, frame->transport + 6, frame_checksum(frame));
	}
}

void tcp_choose_odd_options(struct tcp_fields *tcp)
{
	tcp->option_words = below(TCP_OPTIONS_MAX / 4 + 1);
	fill_randomly(tcp->options, sizeof(tcp->options));
	for (size_t at = 0; at + 1 < sizeof(tcp->options);) {
		uint8_t *option = &tcp->options[at];

		option[0] = one_of(TCPOPT_NOP, TCPOPT_NOP, TCPOPT_MAXSEG,
				   TCPOPT_MAXSEG, TCPOPT_SACK, TCPOPT_TIMESTAMP,
				   TCPOPT_EOL, option[0]);
		option[1] = one_of(4, 4, 4, 10, 0, 1, 2, 3, option[1]);
		at += option[0] == TCPOPT_NOP || !option[1] ? 1 : option[1];
	}
}

int frame_socket(int ifindex, uint16_t protocol_to_receive)
{
	const struct sockaddr_ll address = {
		.sll_family = AF_PACKET,
		.sll_protocol = htons(protocol_to_receive),
		.sll_ifindex = ifindex,
	};
	const int fd = socket(AF_PACKET, SOCK_RAW | SOCK_NONBLOCK, 0);
	const int on = 1, room = SOCKET_BUFFER;

	if (fd < 0 ||
	    setsockopt(fd, SOL_PACKET, PACKET_VNET_HDR, &on, sizeof(on)) ||
	    setsockopt(fd, SOL_SOCKET, SO_SNDBUFFORCE, &room, sizeof(room)) ||
	    setsockopt(fd, SOL_SOCKET, SO_RCVBUFFORCE, &room, sizeof(room)) ||
	    bind(fd, (const struct sockaddr *)&address, sizeof(address)))
		err(1, "packet socket");
	return fd;
}

bool frame_send(int fd, const struct frame *frame)
{
	return send(fd, frame, sizeof(frame->offload) + frame->size, 0) > 0;
}
