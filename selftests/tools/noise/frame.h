/* SPDX-License-Identifier: GPL-2.0 */
/* A frame, built from the outside in. */
#ifndef NOISE_FRAME_H
#define NOISE_FRAME_H

#include <linux/virtio_net.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FRAME_MAX 65000
#define TCP_OPTIONS_MAX 40

struct frame {
	/* A packet socket takes these two together. */
	struct virtio_net_hdr offload;
	uint8_t bytes[FRAME_MAX];
	size_t size;
	/* Offsets of the headers; 0 if there is none. */
	size_t pppoe, ip, transport;
	bool ipv6;
	uint8_t protocol;
};

struct ip_fields {
	bool ipv6, pppoe;
	uint8_t protocol, dsfield;
	uint8_t source; /* the address's last byte */
	size_t option_words;
};

struct tcp_fields {
	uint16_t port, flags, window;
	uint32_t seq, ack;
	uint8_t options[TCP_OPTIONS_MAX];
	size_t option_words;
};

/* Appends @size bytes, at most 8, in network order. */
void frame_put(struct frame *frame, uint64_t value, size_t size);
void frame_put_zeros(struct frame *frame, size_t size);

void frame_begin(struct frame *frame, uint64_t to_mac, uint64_t from_mac);
void frame_put_tag(struct frame *frame, uint16_t type, uint16_t vlan);
/* Addressed to the router. */
void frame_put_ip(struct frame *frame, const struct ip_fields *ip);
void frame_put_tcp(struct frame *frame, const struct tcp_fields *tcp);
void frame_put_udp(struct frame *frame, uint16_t port);
/* Fills in the lengths and checksums. */
void frame_end(struct frame *frame);

/* 0 if the TCP or UDP checksum is right. */
uint16_t frame_checksum(const struct frame *frame);

/* Options that are cut short, overlap, repeat and sit at odd offsets. */
void tcp_choose_odd_options(struct tcp_fields *tcp);

/* A socket that takes a frame's @offload and @bytes, and never waits. */
int frame_socket(int ifindex, uint16_t protocol_to_receive);
/* The kernel refuses the worst of frames, and the device may be down. */
bool frame_send(int fd, const struct frame *frame);

#endif
