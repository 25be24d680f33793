/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What client and server say to each other. Both run under one kernel, in
 * different network namespaces, so they share a byte order and a clock.
 */
#ifndef TRAFFIC_WIRE_H
#define TRAFFIC_WIRE_H

#include <netinet/in.h>

#include "lib/clock.h"

#define WIRE_MAGIC 0x74726166
#define MAX_FLOWS 1000
#define MAX_DATAGRAM 9000

/* A paced UDP stream, dealt over its flows a datagram at a time. */
struct stream_plan {
	int64_t start;
	struct span measured;
	int64_t rate; /* bit/s of IP packets */
	int32_t size; /* of one IP packet */
	int32_t flows;
};

enum request_kind {
	REQUEST_WHO, /* answered with a struct echo */
	REQUEST_DOWNLOAD,
	REQUEST_UPLOAD,
	REQUEST_STREAM_DOWN, /* answered with a UDP port */
	REQUEST_STREAM_UP, /* answered with a UDP port, at last a tally */
};

/* Opens every TCP connection. */
struct request {
	uint32_t magic;
	uint32_t kind;
	int32_t tos;
	char congestion[20];
	int64_t bytes; /* of a download */
	struct stream_plan stream;
};

/* The server fills in @source and sends it back. */
struct echo {
	uint32_t magic;
	uint32_t sequence;
	int32_t tos;
	struct in6_addr source;
};

#endif
