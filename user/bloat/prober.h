/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Round-trip probes to several targets, driven from the caller's poll loop.
 * Nothing here blocks or keeps a timer: call prober_send() when a probe is due,
 * and prober_receive() until it returns false when prober_fd() is readable.
 * A probe has no timeout. A reply is reported once, however late it comes, and
 * what counts as lost is for the caller to say.
 */
#ifndef ROSTICK_BLOAT_PROBER_H
#define ROSTICK_BLOAT_PROBER_H

#include "bloat/endpoint.h"

#define PROBER_TARGETS_MAX 16

enum probe_kind {
	PROBE_ICMP, /* echo: an unprivileged socket if allowed, else a raw one */
	PROBE_TIMESTAMP, /* ICMP with the target's clock: IPv4, as root */
	PROBE_TCP, /* half a handshake with the target's port */
};

struct probe_reply {
	int target; /* as returned by prober_add() */
	uint32_t seq; /* counts the target's probes from 0 */
	double sent; /* by clock_now() */
	double rtt; /* seconds */
	double peer_clock; /* PROBE_TIMESTAMP: seconds since the target's midnight */
};

struct prober;

/* Returns NULL with the error set. */
struct prober *prober_new(const struct egress *egress);
void prober_free(struct prober *prober);

/* Returns the target's number, counted from 0, or -1 with the error set. */
int prober_add(struct prober *prober, const union endpoint *peer,
	       enum probe_kind kind);

/* "icmp", "icmp-raw" or "tcp" */
const char *prober_method(const struct prober *prober, int target);

int prober_fd(const struct prober *prober);

/* A probe that cannot be sent, as when there is no route, goes unanswered. */
void prober_send(struct prober *prober, int number);
bool prober_receive(struct prober *prober, struct probe_reply *reply);

#endif
